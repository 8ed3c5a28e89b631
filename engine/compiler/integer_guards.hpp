// Two goals of the built-in library that are expanded at compile time, according to their argument.
// They let a constraint on integers run as plain arithmetic.
//
//   '$integral'(Expression)  is/2 would give an integer, from integers, with no error
//   '$assignable'(Term)      the term is written as a variable, and is unbound
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent {

// Returns the tests that replace `goal`, or kNoCell for any other goal. '$integral'/1 is
// conservative: it fails for a variable bound to an expression, or for an unsupported operation.
Cell expand_integer_guard(Heap& heap, Cell goal);

}  // namespace resolvent
