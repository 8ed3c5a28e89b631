// Measuring and building lists directly on the heap, with no intermediate buffer.
#pragma once

#include "engine/term/deadline_guards.hpp"
#include "engine/term/errors.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {

// Throws unless `list`, which must be dereferenced, is a proper list.
inline std::size_t get_proper_list_length(Heap& heap, Cell list) {
  const auto [length, end] = list_shape(heap, list);
  if (end != kNil) throw expected(heap, "list", is_var(end) ? end : list);
  return length;
}

// Returns the list of make_item(0) to make_item(length - 1), ending in `tail`. `make_item` is
// called in index order and may allocate; it returns kNoCell for a new variable.
template <typename MakeItem>
Cell build_list(Heap& heap, std::size_t length, MakeItem make_item, Cell tail = kNil) {
  if (length == 0) return tail;
  heap.reserve(2 * length);
  const std::size_t first = heap.top();
  // Initialise all cells before calling `make_item`, which may throw.
  in_steps(heap, length, [&heap](std::size_t from, std::size_t to) {
    const std::size_t start = heap.allocate(2 * (to - from));
    for (std::size_t index = start, end = heap.top(); index != end; index += 2) {
      heap[index] = pointer_to(index, Tag::Ref);
      heap[index + 1] = pointer_to(index + 2, Tag::List);
    }
  });
  heap[heap.top() - 1] = tail;
  in_steps(heap, length, [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) {
      if (const Cell cell = make_item(i); cell != kNoCell) heap[first + 2 * i] = cell;
    }
  });
  return pointer_to(first, Tag::List);
}

}  // namespace resolvent
