// The standard order of terms: variables, numbers, strings, atoms, compounds. Terminates on cyclic
// terms.
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent {

// How an integer and a float compare: by value and then float first, or every float first.
enum class NumberOrder : std::uint8_t { ByValue, Iso };

// Returns a negative value, zero or a positive value if `left` is less than, equal to or greater
// than `right`.
int compare_terms(Heap& heap, Cell left, Cell right, NumberOrder order = NumberOrder::ByValue);

// ==/2.
inline bool identical(Heap& heap, Cell left, Cell right) {
  left = heap.deref(left);
  right = heap.deref(right);
  if (left == right) return true;
  return tag_of(left) == tag_of(right) && (is_compound(left) || is_box(left)) &&
         compare_terms(heap, left, right) == 0;
}

}  // namespace resolvent
