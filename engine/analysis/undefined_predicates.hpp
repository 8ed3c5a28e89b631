// Finds calls to undefined predicates. `program` is frozen, so any thread may call these.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace resolvent {

class Layer;

struct UndefinedCall {
  // The location of the calling clause. `source` is empty if unknown.
  std::string source;
  std::size_t line = 0;
  std::string name;
  std::string message;

  auto operator<=>(const UndefinedCall&) const = default;
};

// Returns the calls sorted by location. A predicate that any clause asserts or declares is treated
// as defined.
std::vector<UndefinedCall> find_undefined_calls(std::shared_ptr<const Layer> program);

// The name and arity of each undefined predicate that the rules call, and of each predicate that
// they assert or declare when they run.
std::set<std::pair<std::string, std::size_t>> find_undefined_callees(
    std::shared_ptr<const Layer> program);

}  // namespace resolvent
