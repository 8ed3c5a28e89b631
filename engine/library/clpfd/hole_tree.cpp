#include "engine/library/clpfd/hole_tree.hpp"

namespace resolvent::fd {

HoleTree HoleTree::from_domain(const Domain& domain) {
  HoleTree tree(domain.hull().low.heap(), kNil);
  tree.heap_.spend(domain.range_count());
  tree.root_ = tree.build_subtree(domain, 0, domain.range_count() - 1);
  return tree;
}

Cell HoleTree::make_node(Range hole, Cell left, Cell right) const {
  const Bound value_count = get_value_count(left) + get_value_count(right) + hole.count_values();
  const std::int64_t height = 1 + std::max(get_height(left), get_height(right));
  return heap_.make("h"_atom, {hole.low.cell(), hole.high.cell(), left, right, value_count.cell(),
                               small_int(height)});
}

// The holes between the ranges at the indexes `first` to `last`.
Cell HoleTree::build_subtree(const Domain& domain, std::size_t first, std::size_t last) const {
  if (first == last) return kNil;
  const std::size_t middle = (first + last) / 2;
  const Cell left = build_subtree(domain, first, middle);
  const Cell right = build_subtree(domain, middle + 1, last);
  const auto before = domain.begin() + static_cast<std::ptrdiff_t>(middle);
  return make_node({before[0].high + 1, before[1].low - 1}, left, right);
}

std::optional<Range> HoleTree::find_hole(Bound value) const {
  for (Cell node = root_; node != kNil;) {
    if (value < get_end(node, 0)) {
      node = get_child(node, 0);
    } else if (value > get_end(node, 1)) {
      node = get_child(node, 1);
    } else {
      return get_hole(node);
    }
  }
  return std::nullopt;
}

Bound HoleTree::count_values_below(Bound member) const {
  Bound count = member.with(0);
  for (Cell node = root_; node != kNil;) {
    if (member < get_end(node, 0)) {
      node = get_child(node, 0);
    } else {
      count = count + get_value_count(node);
      node = get_child(node, 1);
      count = count - get_value_count(node);
    }
  }
  return count;
}

Domain HoleTree::subtract_from(Range range) const {
  Domain result(heap_);
  subtract_subtree(root_, range, result);
  result.add(range);
  return result;
}

// Moves the values below each of the subtree's holes from `remaining` to `result`.
void HoleTree::subtract_subtree(Cell node, Range& remaining, Domain& result) const {
  for (; node != kNil; node = get_child(node, 1)) {
    const Range hole = get_hole(node);
    if (hole.low < remaining.low) continue;
    subtract_subtree(get_child(node, 0), remaining, result);
    if (hole.low > remaining.high) return;
    result.add({remaining.low, hole.low - 1});
    remaining.low = hole.high + 1;
  }
}

// The usual case of add_hole(), on machine words. Returns false, with nothing changed, if `hole`
// overlaps or is adjacent to another, or if a number on its path is large.
bool HoleTree::try_insert_leaf(Range hole) {
  constexpr std::int64_t kMaxHeight = 64;
  const Bound below = hole.low - 1;
  const Bound above = hole.high + 1;
  if (root_ == kNil || !below.is_small() || !above.is_small() || get_height() > kMaxHeight) {
    return false;
  }
  const std::int64_t added_count = above.small() - below.small() - 1;
  const Bound old_count = get_value_count(root_);
  if (!old_count.is_small() || !fits_small_int(old_count.small() + added_count)) return false;

  // Small integers are ordered as their tagged words are.
  const auto get_word = [](Cell cell) { return static_cast<std::int64_t>(bits(cell)); };
  const std::int64_t below_word = get_word(below.cell());
  const std::int64_t above_word = get_word(above.cell());
  // The heap index of each ancestor's functor.
  std::array<std::size_t, kMaxHeight> path;
  std::size_t depth = 0;
  const Cell* fields = &heap_[1];
  const Cell* child = &root_;
  while (*child != kNil) {
    const std::size_t index = path[depth++] = index_of(*child);
    const Cell* node = fields + index;
    if (get_word(node[kEnds + 1]) < below_word && is_small_int(node[kEnds + 1])) {
      child = node + kChildren + 1;
    } else if (get_word(node[kEnds]) > above_word && is_small_int(node[kEnds])) {
      child = node + kChildren;
    } else {
      return false;
    }
  }

  const auto child_index = static_cast<std::size_t>(child - &heap_[0]);
  const Cell leaf = heap_.make("h"_atom, {hole.low.cell(), hole.high.cell(), kNil, kNil,
                                          small_int(added_count), small_int(1)});
  heap_.assign(child_index, leaf);
  const std::span<const std::size_t> ancestors(path.data(), depth);
  const std::uint64_t increment = bits(small_int(added_count)) - bits(small_int(0));
  const std::size_t boundary = HeapInternals::boundary(heap_);
  Cell* counts = &heap_[1 + kValueCount];
  for (const std::size_t index : ancestors) {
    const Cell count{bits(counts[index]) + increment};
    if (index >= boundary) {
      counts[index] = count;
    } else {
      heap_.assign(index + 1 + kValueCount, count);
    }
  }
  restore_balance(ancestors, leaf);
  return true;
}

// `subtree` has grown by one level. The counts of its ancestors, whose heap indexes are in
// `ancestors` from the root down, are up to date.
void HoleTree::restore_balance(std::span<const std::size_t> ancestors, Cell subtree) {
  std::int64_t height = get_height(subtree);
  for (std::size_t depth = ancestors.size(); depth-- > 0;) {
    const Cell parent = pointer_to(ancestors[depth], Tag::Struct);
    if (height < get_height(parent)) return;
    const std::size_t side = get_child(parent, 0) == subtree ? 0 : 1;
    if (height <= get_height(get_child(parent, 1 - side)) + 1) {
      set_field(parent, kHeight, small_int(++height));
      subtree = parent;
      continue;
    }
    subtree = rotate_from(parent, side);
    height = get_height(subtree);
    if (depth == 0) {
      root_ = subtree;
    } else {
      const std::size_t children = ancestors[depth - 1] + 1 + kChildren;
      heap_.assign(children + (heap_[children] == parent ? 0 : 1), subtree);
    }
  }
}

bool HoleTree::add_hole(Range hole) {
  if (try_insert_leaf(hole)) return true;
  struct Edge {
    Cell parent;
    std::size_t side;
  };
  constexpr std::size_t kInlineDepth = 32;
  AccountedVector<Edge, kInlineDepth> path(heap_);
  const Bound below = hole.low - 1;
  const Bound above = hole.high + 1;
  Cell node = root_;
  while (node != kNil) {
    const std::size_t side = get_end(node, 1) < below ? 1 : 0;
    if (side == 0 && get_end(node, 0) <= above) break;
    path.push({node, side});
    node = get_child(node, side);
  }
  const Bound old_count = get_value_count(node);
  node = node == kNil ? make_node(hole, kNil, kNil) : merge_hole(node, hole);
  const Bound added_count = get_value_count(node) - old_count;
  if (added_count == 0) return false;

  // Above the first subtree that keeps its height, only the counts change.
  for (bool has_new_height = true; !path.empty();) {
    set_field(path.back().parent, kChildren + path.back().side, node);
    if (!has_new_height) break;
    const Cell parent = path.pop().parent;
    const std::int64_t old_height = get_height(parent);
    node = rebalance_node(parent);
    has_new_height = get_height(node) != old_height;
  }
  if (path.empty()) root_ = node;
  for (const Edge& edge : path) {
    const std::size_t index = index_of(edge.parent) + 1 + kValueCount;
    heap_.assign(index, (Bound(heap_, heap_[index]) + added_count).cell());
  }
  return true;
}

// `hole` overlaps or is adjacent to that of `node`, and to none outside its subtree.
Cell HoleTree::merge_hole(Cell node, Range hole) const {
  const Range old = get_hole(node);
  if (old.low <= hole.low && hole.high <= old.high) return node;
  hole = {std::min(hole.low, old.low), std::max(hole.high, old.high)};
  if (hole.low < old.low) set_field(node, kChildren, absorb_holes(get_child(node, 0), 0, hole));
  if (hole.high > old.high) {
    set_field(node, kChildren + 1, absorb_holes(get_child(node, 1), 1, hole));
  }
  set_field(node, kEnds, hole.low.cell());
  set_field(node, kEnds + 1, hole.high.cell());
  return rebalance_node(node);
}

// Removes the holes that overlap or are adjacent to `hole`, and extends `hole` over them. `node` is
// a subtree on the given side of the node that `hole` is merged into. Removal may leave sibling
// heights more than one apart, but never makes the tree higher.
Cell HoleTree::absorb_holes(Cell node, std::size_t side, Range& hole) const {
  const std::size_t inner = 1 - side;
  for (; node != kNil; node = get_child(node, side)) {
    const Range other = get_hole(node);
    if (side == 0 ? other.high + 1 < hole.low : other.low - 1 > hole.high) {
      const Cell old_child = get_child(node, inner);
      const Bound old_count = get_value_count(old_child);
      const Cell child = absorb_holes(old_child, side, hole);
      if (get_value_count(child) == old_count) return node;
      set_field(node, kChildren + inner, child);
      return rebalance_node(node);
    }
    hole = {std::min(hole.low, other.low), std::max(hole.high, other.high)};
  }
  return kNil;
}

void HoleTree::update_summary(Cell node) const {
  const Cell left = get_child(node, 0);
  const Cell right = get_child(node, 1);
  const Bound count =
      get_value_count(left) + get_value_count(right) + get_hole(node).count_values();
  set_field(node, kValueCount, count.cell());
  set_field(node, kHeight, small_int(1 + std::max(get_height(left), get_height(right))));
}

// Makes the child on `side` the root of the subtree, whose counts are up to date.
[[gnu::always_inline]] inline Cell HoleTree::rotate_up(Cell node, std::size_t side) const {
  const Cell child = get_child(node, side);
  const Cell inner = get_child(child, 1 - side);
  const Cell total_count = get_field(node, kValueCount);
  const Bound count = Bound(heap_, total_count) - get_value_count(child) + get_value_count(inner);
  const std::int64_t height =
      1 + std::max(get_height(inner), get_height(get_child(node, 1 - side)));
  const std::int64_t root_height = 1 + std::max(height, get_height(get_child(child, side)));
  set_field(node, kChildren + side, inner);
  set_field(node, kValueCount, count.cell());
  set_field(node, kHeight, small_int(height));
  set_field(child, kChildren + 1 - side, node);
  set_field(child, kValueCount, total_count);
  set_field(child, kHeight, small_int(root_height));
  return child;
}

// The AVL rotations for a subtree that is too high on `side`, and whose counts are up to date.
Cell HoleTree::rotate_from(Cell node, std::size_t side) const {
  const Cell child = get_child(node, side);
  if (get_height(get_child(child, 1 - side)) > get_height(get_child(child, side))) {
    set_field(node, kChildren + side, rotate_up(child, 1 - side));
  }
  return rotate_up(node, side);
}

// After a change to the hole or the children of `node`.
Cell HoleTree::rebalance_node(Cell node) const {
  update_summary(node);
  const std::int64_t balance = get_height(get_child(node, 1)) - get_height(get_child(node, 0));
  return std::abs(balance) <= 1 ? node : rotate_from(node, balance > 0 ? 1 : 0);
}

}  // namespace resolvent::fd
