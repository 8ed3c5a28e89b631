#include "engine/term/term_pair_iterator.hpp"

#include "engine/term/deadline_guards.hpp"

namespace resolvent {

bool TermPairIterator::merge_classes(Cell left, Cell right) {
  constexpr std::size_t kBytesPerEntry = 48;
  constexpr std::size_t kUnitsPerEntry = 16;
  remaining_budget_ = 0;
  if (!union_find_)
    union_find_ = std::make_unique<UnionFind>(UnionFind{{}, Charge(heap_.account())});
  auto& parent = union_find_->parent;
  const auto find_root = [&parent](Cell member) {
    Cell root = member;
    for (auto link = parent.find(root); link != parent.end(); link = parent.find(root))
      root = link->second;
    while (member != root) member = std::exchange(parent[member], root);
    return root;
  };
  heap_.spend(kUnitsPerEntry);
  left = find_root(left);
  right = find_root(right);
  if (left == right) return false;
  union_find_->charge.add(kBytesPerEntry);
  afford_entry(heap_.pace(), parent);
  parent.emplace(left, right);
  return true;
}

}  // namespace resolvent
