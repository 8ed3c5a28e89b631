#include "engine/machine/findall_stack.hpp"

namespace resolvent {

void Bags::add(Heap& heap, Cell term) {
  cells_.push_back(term);
  if (!is_pointer(term)) return;
  const std::size_t start = cells_.size();
  append_record(heap, {&term, 1}, cells_, Attributes::Keep);
  cells_[start - 1] = pointer_to(cells_.size() - start, Tag::Ref);
}

Cell Bags::close(Heap& heap, Cell tail) {
  const Cell list = take(heap, tail);
  open_.pop_back();
  return list;
}

Cell Bags::take(Heap& heap, Cell tail) {
  const std::size_t start = open_.back().start;
  const std::size_t list = heap.allocate(1);
  std::size_t tail_index = list;
  heap[tail_index] = tail;
  for (std::size_t index = start; index < cells_.size();) {
    Cell item = cells_[index++];
    if (is_pointer(item)) {
      const std::size_t size = index_of(item);
      item = heap[load_record(heap, {&cells_[index], size})];
      index += size;
    }
    heap.spend(1);
    const Cell pair = heap.make_pair(item, tail);
    heap[std::exchange(tail_index, index_of(pair) + 1)] = pair;
  }
  cells_.truncate(start);
  return heap[list];
}

void Bags::drop_from(std::size_t choice) {
  while (!open_.empty() && open_.back().choice >= choice) cells_.truncate(open_.pop_back().start);
}

void Bags::continue_from(const Bags& previous, std::size_t choice) {
  for (const Open& bag : previous.open_) {
    if (bag.choice < choice) open_.push_back({0, bag.choice});
  }
  partial_count_ = open_.size();
}

// Only the innermost partial bag can have new items in this branch, so the parts are concatenated.
void Bags::inherit(Bags& previous) {
  const std::size_t shift = previous.cells_.size();
  previous.cells_.append(cells_);
  std::swap(cells_, previous.cells_);
  for (std::size_t level = 0; level < open_.size(); ++level) {
    open_[level].start =
        level < partial_count_ ? previous.open_[level].start : open_[level].start + shift;
  }
  partial_count_ = 0;
}

}  // namespace resolvent
