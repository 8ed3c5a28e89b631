// Lockstep traversal of two terms, for unification, comparison and variant checks.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>

#include "engine/term/heap.hpp"

namespace resolvent {

// Yields pairs of corresponding subterms, left to right. A traversal that has visited more
// arguments than the heap has cells has found sharing or a cycle; from then on it enters no pair
// twice, and so terminates.
class TermPairIterator {
 public:
  explicit TermPairIterator(Heap& heap)
      : heap_(heap), stack_(heap), remaining_budget_(heap.top()) {}

  // Schedules the arguments of two compounds that have the same functor.
  void enter(Cell left, Cell right, std::size_t arity) {
    if (arity > remaining_budget_) [[unlikely]] {
      if (!merge_classes(left, right)) return;
    } else {
      remaining_budget_ -= arity;
    }
    heap_.spend(arity);
    if (remaining_arguments_ != 0) {
      stack_.push(Cell{left_index_});
      stack_.push(Cell{right_index_});
      stack_.push(Cell{remaining_arguments_});
    }
    left_index_ = Heap::args_of(left);
    right_index_ = Heap::args_of(right);
    remaining_arguments_ = arity;
  }

  // Stores the next pair, dereferenced, in `left` and `right`. Returns false at the end.
  bool next(Cell& left, Cell& right) {
    if (remaining_arguments_ == 0) {
      if (stack_.empty()) return false;
      remaining_arguments_ = bits(stack_.pop());
      right_index_ = bits(stack_.pop());
      left_index_ = bits(stack_.pop());
    }
    --remaining_arguments_;
    left = heap_.deref(heap_[left_index_++]);
    right = heap_.deref(heap_[right_index_++]);
    return true;
  }

 private:
  // Compounds that are assumed equal, as a union-find forest.
  struct UnionFind {
    boost::unordered_flat_map<Cell, Cell> parent;
    Charge charge;
  };

  // Merges the equivalence classes of two compounds. Returns false if they were already in one
  // class.
  bool merge_classes(Cell left, Cell right);

  Heap& heap_;
  WorkStack stack_;
  // The number of arguments that may still be visited without cycle detection.
  std::size_t remaining_budget_;
  std::size_t left_index_ = 0;
  std::size_t right_index_ = 0;
  std::size_t remaining_arguments_ = 0;
  std::unique_ptr<UnionFind> union_find_;
};

}  // namespace resolvent
