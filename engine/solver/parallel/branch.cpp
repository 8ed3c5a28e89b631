#include "engine/solver/parallel/branch.hpp"

namespace resolvent {

void Answers::add(Heap& heap) {
  const Cell query = heap.root(Root::Query);
  Buffer<Cell>& record = heap.scratch();
  record.clear();
  append_record(heap, {&query, 1}, record);
  cells_.reserve(cells_.size() + record.size() + 1);
  cells_.push_back(pointer_to(record.size(), Tag::Ref));
  cells_.append(record);
}

void Answers::append_from(Answers& later) {
  if (empty()) {
    std::swap(*this, later);
  } else {
    cells_.append(later.cells());
  }
  later.cells_.clear();
  later.next_ = 0;
}

Cell Answers::pop(Heap& heap) {
  const std::size_t size = index_of(cells_[next_]);
  const std::size_t root = load_record(heap, cells().subspan(1, size));
  next_ += size + 1;
  return heap[root];
}

Branch::Branch(Host& query, Symbols& symbols)
    : query_(query),
      machine(*this, symbols, query.layer().account()),
      found(query.layer().account()),
      answers(query.layer().account()) {}

void Branch::run(const Slice& slice, std::size_t max_bytes) {
  while ((stop = machine.run(slice)) == Stop::Solution) {
    try {
      found.add(machine.heap());
    } catch (const LimitReached&) {
      return;  // the solution is reported when this becomes the only branch
    }
    stop = Stop::Paused;
    if (found.bytes() >= max_bytes || Clock::now() >= slice.pause_at) return;
  }
  if (stop == Stop::Exhausted) machine.shrink();
}

// Random numbers must be generated in sequential order, so only the leftmost branch may do so.
std::uint64_t Branch::random_bits() {
  if (!is_leftmost) throw LimitReached{Limit::Cancelled};
  return query_.random_bits();
}

}  // namespace resolvent
