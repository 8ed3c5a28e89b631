// One tabled call and its answers, in insertion order.
#pragma once

#include "engine/library/tabling/hash_index.hpp"

namespace resolvent {

// All records come from append_variant. An answer is identified by its position, and positions only
// increase until close(). A mode-directed table stores one answer per key. Used only by the query's
// thread.
class AnswerSet {
 public:
  using Position = std::uint32_t;

  explicit AnswerSet(MemoryAccount& account) : cells_(account), index_(account) {}

  // Must be the first operation on a new set.
  void set_call(RecordView call);
  RecordView call() const { return get_record(0); }
  bool empty() const { return begin() == end(); }
  std::size_t size_in_cells() const { return cells_.size(); }

  // Returns false if `answer` is a duplicate. Requires that no answer is pending for flush().
  bool add(Heap& heap, RecordView answer);
  // Like add(), but `answer` may stay pending until flush(). In a large table, cache misses
  // dominate the cost of an answer, and batching lets them overlap.
  void add_deferred(Heap& heap, RecordView answer);
  void flush(Heap& heap) {
    if (pending_cell_count_ != 0) flush_pending(heap);
  }
  // Returns the answer stored for `key`, or an empty view.
  RecordView find_by_key(Heap& heap, RecordView key);
  void put_by_key(Heap& heap, RecordView key, RecordView answer);

  Position begin() const { return get_next_position(0); }
  Position end() const { return cells_.size() - pending_cell_count_; }
  // Returns the position of the first answer at or after `position`, or end().
  Position skip_to_answer(Position position) const {
    while (position != end() && get_kind(position) != Kind::Answer)
      position = get_next_position(position);
    return position;
  }
  // Returns the answer at `position`, and advances `position` past it.
  RecordView consume(Position& position) {
    const RecordView answer = get_record(position);
    position = get_next_position(position);
    consumed_end_ = std::max(consumed_end_, position);
    return answer;
  }

  // Frees everything except the call and the answers. Call it after flush(), when no more answers
  // will be added.
  void close();
  // Returns the number of cells that close() must scan.
  std::size_t get_close_cost() const { return has_keys() ? size_in_cells() : 0; }
  void drop_answers();

  RecordView cells() const { return cells_; }

 private:
  friend class TableSpaceCodec;

  // Each entry is a header (a small integer with the kind and the record's size) followed by the
  // record. A key immediately precedes its answer.
  enum class Kind : std::uint8_t { Answer, Key, Superseded, Call };
  static constexpr int kKindBits = 2;

  Kind get_kind(Position position) const {
    return static_cast<Kind>(small_int_value(cells_[position]) & ((1 << kKindBits) - 1));
  }
  RecordView get_record(Position position) const {
    return {cells_.data() + position + 1,
            static_cast<std::size_t>(small_int_value(cells_[position]) >> kKindBits)};
  }
  Position get_next_position(Position position) const {
    return position + 1 + get_record(position).size();
  }
  void set_header(Position position, Kind kind, std::size_t size);
  void reserve(std::size_t cells);
  void append(Kind kind, RecordView record);
  // Returns the position of an answer or a key, or 0. If `index_` contains it, sets `slot` to its
  // entry.
  Position find(Heap& heap, RecordView record, std::uint32_t hash, Kind kind, std::uint32_t*& slot);
  void build_index(Heap& heap, Kind kind);
  void flush_pending(Heap& heap);
  // Returns true if the set has entries other than the call and answers.
  bool has_keys() const { return !empty() && get_kind(begin()) != Kind::Answer; }

  Buffer<Cell> cells_;
  // Empty while the entries are few enough to scan.
  HashIndex index_;
  // No answer at or after this position has been consumed, so those may be overwritten.
  Position consumed_end_ = 0;
  // The number of cells, at the end of `cells_`, of answers not yet checked for duplicates.
  Position pending_cell_count_ = 0;
};

}  // namespace resolvent
