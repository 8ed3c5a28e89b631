#include "engine/library/tabling/answer_set.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kMaxScannedCells = 32;
constexpr std::size_t kMaxPendingCells = 96;

bool are_records_equal(RecordView left, RecordView right) {
  if (left.size() != right.size()) return false;
  // Records are too short for memcmp to be faster.
  return std::mismatch(left.begin(), left.end(), right.begin()).first == left.end();
}

}  // namespace

void AnswerSet::set_header(Position position, Kind kind, std::size_t size) {
  cells_[position] =
      small_int(static_cast<std::int64_t>(size << kKindBits | static_cast<std::size_t>(kind)));
}

void AnswerSet::reserve(std::size_t cells) {
  if (cells_.size() + cells >= HashIndex::kNone) throw LimitReached{Limit::Memory};
  cells_.reserve(cells_.size() + cells);
}

void AnswerSet::append(Kind kind, RecordView record) {
  reserve(1 + record.size());
  const Position position = cells_.size();
  std::ranges::copy(record, cells_.extend(1 + record.size()) + 1);
  set_header(position, kind, record.size());
}

void AnswerSet::set_call(RecordView call) { append(Kind::Call, call); }

AnswerSet::Position AnswerSet::find(Heap& heap, RecordView record, std::uint32_t hash, Kind kind,
                                    std::uint32_t*& slot) {
  if (index_.empty() && end() - begin() > kMaxScannedCells) build_index(heap, kind);
  if (!index_.empty()) {
    slot = index_.find(heap, hash, [&](Position position) {
      heap.spend(record.size());
      return are_records_equal(get_record(position), record);
    });
    return slot != nullptr ? *slot : 0;
  }
  for (Position position = begin(); position != end(); position = get_next_position(position)) {
    if (get_kind(position) == kind && are_records_equal(get_record(position), record))
      return position;
  }
  return 0;
}

void AnswerSet::build_index(Heap& heap, Kind kind) {
  HashIndex index(cells_.account());
  for (Position position = begin(); position != end(); position = get_next_position(position)) {
    heap.spend(get_next_position(position) - position);
    if (get_kind(position) == kind) index.add(heap, hash_record(get_record(position)), position);
  }
  index_ = std::move(index);
}

void AnswerSet::add_deferred(Heap& heap, RecordView answer) {
  if (!index_.is_large()) {
    add(heap, answer);
    return;
  }
  index_.prefetch(hash_record(answer));
  append(Kind::Answer, answer);
  pending_cell_count_ += 1 + answer.size();
  if (pending_cell_count_ > kMaxPendingCells) flush_pending(heap);
}

void AnswerSet::flush_pending(Heap& heap) {
  const Position pending_end = cells_.size();
  for (Position position = end(); position != pending_end; position = get_next_position(position)) {
    index_.find(heap, hash_record(get_record(position)), [this](Position candidate) {
      __builtin_prefetch(&cells_[candidate]);
      return true;
    });
  }
  // Compacts the pending answers, dropping duplicates. If a limit is reached, the remaining ones
  // are lost.
  Position position = end();
  cells_.truncate(position);
  pending_cell_count_ = 0;
  while (position != pending_end) {
    const RecordView answer = get_record(position);
    const std::uint32_t hash = hash_record(answer);
    std::uint32_t* slot = nullptr;
    if (find(heap, answer, hash, Kind::Answer, slot) == 0) {
      index_.add(heap, hash, end());
      std::memmove(cells_.extend(1 + answer.size()), &cells_[position],
                   (1 + answer.size()) * kCellBytes);
    }
    position += 1 + answer.size();
  }
}

bool AnswerSet::add(Heap& heap, RecordView answer) {
  const std::uint32_t hash = hash_record(answer);
  std::uint32_t* slot = nullptr;
  if (find(heap, answer, hash, Kind::Answer, slot) != 0) return false;
  reserve(1 + answer.size());
  if (!index_.empty()) index_.add(heap, hash, end());
  append(Kind::Answer, answer);
  return true;
}

RecordView AnswerSet::find_by_key(Heap& heap, RecordView key) {
  std::uint32_t* slot = nullptr;
  const Position found = find(heap, key, hash_record(key), Kind::Key, slot);
  return found != 0 ? get_record(get_next_position(found)) : RecordView{};
}

void AnswerSet::put_by_key(Heap& heap, RecordView key, RecordView answer) {
  const std::uint32_t hash = hash_record(key);
  std::uint32_t* slot = nullptr;
  const Position found = find(heap, key, hash, Kind::Key, slot);
  const Position old_answer = get_next_position(found);
  if (found != 0 && old_answer >= consumed_end_ && get_record(old_answer).size() == answer.size()) {
    std::ranges::copy(answer, &cells_[old_answer + 1]);
    return;
  }
  reserve(2 + key.size() + answer.size());
  if (found != 0) {
    for (const Position position : {found, old_answer})
      set_header(position, Kind::Superseded, get_record(position).size());
  }
  if (slot != nullptr) {
    *slot = end();
  } else if (!index_.empty()) {
    index_.add(heap, hash, end());
  }
  append(Kind::Key, key);
  append(Kind::Answer, answer);
}

void AnswerSet::close() {
  if (!index_.empty()) index_.clear();
  Position destination = has_keys() ? begin() : end();
  for (Position position = destination; position != end();) {
    const Position next = get_next_position(position);
    if (get_kind(position) == Kind::Answer) {
      if (destination != position)
        std::copy(cells_.data() + position, cells_.data() + next, cells_.data() + destination);
      destination += next - position;
    }
    position = next;
  }
  cells_.truncate(destination);
  if (cells_.capacity() > destination + kMaxScannedCells) cells_.shrink();
}

void AnswerSet::drop_answers() {
  cells_.truncate(begin());
  consumed_end_ = pending_cell_count_ = 0;
  close();
}

}  // namespace resolvent
