// Parsing of clause and predicate indicator terms. Call these on the thread that owns `heap`.
#pragma once

#include "engine/machine/request.hpp"

namespace resolvent {

// Returns `term`, dereferenced and without Module: qualifiers. There is one namespace, so modules
// are ignored.
Cell strip_module(Heap& heap, Cell term);

// Returns a goal in the internal module, which only library code can call.
inline Cell make_internal_goal(Heap& heap, std::string_view name,
                               std::initializer_list<Cell> args) {
  return heap.make(":"_atom, {kInternalModule, heap.make(name, args)});
}

// Returns `term` without module qualifiers. Throws the ISO errors unless it is callable.
Cell read_head(Heap& heap, Cell term);

struct ClauseParts {
  Cell head;
  Cell body;
};

// `clause` is Head :- Body, or a fact. The returned head is callable.
ClauseParts split_clause(Heap& heap, Cell clause);

// The functor of Name/Arity or Name//Arity; throws the ISO errors.
Cell read_indicator(Heap& heap, Cell term);

// Returns the functors of the indicators in `term`, a declaration's list or conjunction.
Buffer<Cell> read_indicators(Heap& heap, Cell term);

// The atom, or the compound term with a new variable for each argument.
inline Cell most_general_goal(Heap& heap, Cell functor) {
  return functor_arity(functor) == 0 ? functor_name(functor) : heap.make_skeleton(functor);
}

// permission_error(modify, static_procedure, Name/Arity).
PrologError static_procedure_error(Heap& heap, Cell functor);

// Returns the predicate if the user's program defines it, and otherwise null.
inline const Predicate* find_users_predicate(const Layer& layer, Cell functor) {
  const Predicate* predicate = layer.find(functor);
  const bool is_user_defined =
      predicate != nullptr && predicate->properties().protection == Protection::User;
  return is_user_defined ? predicate : nullptr;
}

// Throws unless the program may add or remove clauses of `functor` at run time. `predicate` is its
// current definition, or null.
void check_modifiable(const Layer& layer, Heap& heap, Cell functor, const Predicate* predicate);

// Succeeds once for each of `candidates` that unifies with `pattern`, and leaves no choice point
// after the last. For lazy primitives only.
Outcome each_match(Request& request, Cell pattern, std::span<const Cell> candidates);

// Calls the clauses of a tabled or det predicate. A predicate that has only that declaration is
// treated as undefined.
Outcome call_defined_clauses(Request& request, Cell goal);

}  // namespace resolvent
