// Unification. It terminates on cyclic terms. A failure may leave bindings for backtracking to
// undo.
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent {

bool unify(Heap& heap, Cell left, Cell right, OccursCheck check);

// Uses heap.occurs_check().
inline bool unify(Heap& heap, Cell left, Cell right) {
  left = heap.deref(left);
  if (tag_of(left) == Tag::Ref && is_atomic(right)) {
    heap.bind(left, right);
    return true;
  }
  return left == right || unify(heap, left, right, heap.occurs_check());
}

// Undoes all its bindings if it fails.
bool try_unify(Heap& heap, Cell left, Cell right);

// Undoes all its bindings, and wakes no goal.
bool can_unify(Heap& heap, Cell left, Cell right);

// Whether two boxes hold the same number or string.
inline bool boxes_equal(const Cell* left, const Cell* right) {
  return *left == *right && std::equal(left, left + box_cells(*left), right);
}

}  // namespace resolvent
