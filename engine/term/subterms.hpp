// Traversal of one term, which may be deep, shared or cyclic.
#pragma once

#include "engine/term/bitmap.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// Yields a term's subterms, dereferenced, depth first and left to right. A shared compound is
// yielded at least once, but not once per path: the traversal is linear in the heap's size.
class Subterms {
 public:
  Subterms(Heap& heap, Cell term) : heap_(heap), stack_(heap), entered_(heap.account()) {
    stack_.push(term);
  }

  // Returns kNoCell at the end.
  Cell next() {
    if (stack_.empty()) return kNoCell;
    const Cell term = heap_.deref(stack_.pop());
    if (is_compound(term)) enter(term);
    return term;
  }
  // Schedules `term`, such as a variable's attributes, to be visited next.
  void add(Cell term) { stack_.push(term); }

 private:
  void enter(Cell compound);

  Heap& heap_;
  WorkStack stack_;
  std::size_t visited_ = 0;
  Bitmap entered_;  // a bit per heap cell, used only in long traversals
};

bool is_ground(Heap& heap, Cell term);
bool occurs_in(Heap& heap, Cell var, Cell term);
bool is_acyclic(Heap& heap, Cell term);
// The distinct variables, in order of first occurrence.
Buffer<Cell> term_variables(Heap& heap, Cell term);

// A list's length, and what follows its last pair: [] for a proper list, a variable for a partial
// one, and a pair for a cyclic one.
struct ListShape {
  std::size_t length;
  Cell end;
};
ListShape list_shape(Heap& heap, Cell list);

}  // namespace resolvent
