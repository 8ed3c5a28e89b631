// The definitions that a predicate was compiled against, so that identical code can be regenerated.
#pragma once

#include <vector>

#include "engine/database/predicate.hpp"

namespace resolvent {

// The resolution of one goal's functor.
struct Link {
  Cell functor;
  Scope scope;
  // Null if the functor is looked up at each call.
  const Predicate* predicate = nullptr;
  // Set if the predicate is a deterministic primitive.
  const PrimitiveSite* primitive = nullptr;
  bool expanded = false;

  bool operator==(const Link&) const = default;
};

struct FunctionLink {
  Cell functor;
  // Whether the built-in function is applied directly.
  bool is_bound;

  bool operator==(const FunctionLink&) const = default;
};

// Only an open layer stores this with its code. A functor that is not listed is resolved in the
// layer's current state.
struct Linkage {
  TableVersion version;
  bool optimise_last_calls = true;
  std::vector<Link> links;
  std::vector<FunctionLink> functions;

  bool operator==(const Linkage&) const = default;
};

}  // namespace resolvent
