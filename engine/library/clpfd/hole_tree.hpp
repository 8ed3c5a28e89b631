// The values that are missing from a wide domain, as a balanced search tree on the heap.
#pragma once

#include <optional>

#include "engine/library/clpfd/domain.hpp"

namespace resolvent::fd {

// A view of [] or h(Low, High, Left, Right, ValueCount, Height). Each node is one finite hole, and
// no two holes overlap or are adjacent. ValueCount and Height describe the node's subtree. Nodes
// are changed in place through the trail, so one tree belongs to one variable.
class HoleTree {
 public:
  HoleTree(Heap& heap, Cell root) : heap_(heap), root_(root) {}
  // The holes between the ranges of `domain`, which is not empty.
  static HoleTree from_domain(const Domain& domain);

  Cell get_root() const { return root_; }
  std::int64_t get_height() const { return get_height(root_); }
  // The hole that contains `value`.
  std::optional<Range> find_hole(Bound value) const;
  // The number of values in holes below `member`, which is in no hole.
  Bound count_values_below(Bound member) const;
  // The values of `range` that are in no hole. Neither end of `range` is in one.
  Domain subtract_from(Range range) const;

  // Returns false if every value of `hole` was already missing. The root may change.
  bool add_hole(Range hole);

 private:
  // The two ends and the two children are selected by a side: 0 is low or left, 1 is high or right.
  enum Field : std::uint8_t { kEnds = 0, kChildren = 2, kValueCount = 4, kHeight };

  Cell get_field(Cell node, std::size_t field) const { return heap_[index_of(node) + 1 + field]; }
  [[gnu::always_inline]] void set_field(Cell node, std::size_t field, Cell value) const {
    const std::size_t index = index_of(node) + 1 + field;
    if (index >= HeapInternals::boundary(heap_)) {
      heap_[index] = value;
    } else if (heap_[index] != value) {
      heap_.assign(index, value);
    }
  }
  Bound get_end(Cell node, std::size_t side) const {
    return {heap_, get_field(node, kEnds + side)};
  }
  Range get_hole(Cell node) const { return {get_end(node, 0), get_end(node, 1)}; }
  Cell get_child(Cell node, std::size_t side) const { return get_field(node, kChildren + side); }
  Bound get_value_count(Cell node) const {
    return {heap_, node == kNil ? small_int(0) : get_field(node, kValueCount)};
  }
  std::int64_t get_height(Cell node) const {
    return node == kNil ? 0 : small_int_value(get_field(node, kHeight));
  }

  bool try_insert_leaf(Range hole);
  void restore_balance(std::span<const std::size_t> ancestors, Cell subtree);

  // Those that take a subtree and return a Cell return its new root. They recurse to its height.
  Cell make_node(Range hole, Cell left, Cell right) const;
  Cell build_subtree(const Domain& domain, std::size_t first, std::size_t last) const;
  void subtract_subtree(Cell node, Range& remaining, Domain& result) const;
  Cell merge_hole(Cell node, Range hole) const;
  Cell absorb_holes(Cell node, std::size_t side, Range& hole) const;
  void update_summary(Cell node) const;
  Cell rotate_up(Cell node, std::size_t side) const;
  Cell rotate_from(Cell node, std::size_t side) const;
  Cell rebalance_node(Cell node) const;

  Heap& heap_;
  Cell root_;
};

}  // namespace resolvent::fd
