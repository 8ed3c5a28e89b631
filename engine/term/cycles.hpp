// Finite forms of cyclic terms.
#pragma once

#include <vector>

#include "engine/term/heap.hpp"

namespace resolvent {

// Returns a copy of `term`, with the same variables, in which a new variable replaces each compound
// that contains itself. Appends Variable = Term to `equations` for each replacement.
Cell cut_cycles(Heap& heap, Cell term, std::vector<Cell>& equations);

// Returns `term` if it is acyclic, and otherwise @(Term, Equations).
Cell finite_term(Heap& heap, Cell term);

}  // namespace resolvent
