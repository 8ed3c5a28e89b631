// Predicates as containers of rows, and which of them may take rows.
#pragma once

#include <optional>
#include <string>

namespace resolvent {

class ClauseTable;
class Layer;
class Predicate;

// A predicate indicator that does not depend on an atom table.
struct Relation {
  std::string name;
  std::size_t arity = 0;

  // Name/Arity, with the name quoted unless it is alphanumeric.
  std::string to_string() const;
  // Whether a term with this functor is read as a rule or a directive, and never as a fact.
  bool is_clause_syntax() const;
  auto operator<=>(const Relation&) const = default;
};

// The program's own predicate, or null.
const Predicate* find_relation(const Layer& layer, const Relation& relation);
// Zero if the program does not define `relation`.
std::size_t count_clauses(const Layer& layer, const Relation& relation);
bool has_user_rules(const Layer& layer);

// Why `relation` cannot take rows, and which declaration would allow them; nullopt if it can.
std::optional<std::string> find_conflict(const Layer& layer, const Relation& relation);

}  // namespace resolvent
