// Turning a term into the body of a clause or of call/1 (ISO 7.6.2).
#pragma once

#include "engine/compiler/site.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

struct Body {
  // With call/1 around each variable in a goal or module position, and with $/0 translated.
  Cell goal;
  // Whether `goal` contains a cut that would cut the clause.
  bool cuts;
};

// Wraps a constant that appears literally in an expression in the source; see
// literal_constants.hpp.
inline constexpr Cell kLiteralConstant = functor("$constant"_atom, 1);

// Whether both arguments of the functor `name` are goals that are transparent to cut.
constexpr bool is_connective(Cell name) {
  return name == functor(","_atom, 2) || name == functor(";"_atom, 2) ||
         name == functor("|"_atom, 2) || name == functor("->"_atom, 2) ||
         name == functor("*->"_atom, 2);
}

// The scope in which Module:Goal resolves its predicate. `name` is the text of the atom `module`.
Scope scope_in_module(Cell module, std::string_view name);

// Throws a type error if any goal in `term` is not callable.
Body prepare_body(Heap& heap, Cell term);

// The body as it is stored in a clause of `predicate`, which is a functor. Unless `iso` is set,
// `(A, B), C` becomes `A, B, C`, as in SWI-Prolog.
Cell prepare_clause_body(Heap& heap, Cell predicate, Cell term, bool iso);

}  // namespace resolvent
