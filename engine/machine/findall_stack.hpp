// The solutions that each open findall/3 has collected.
#pragma once

#include "engine/term/record.hpp"

namespace resolvent {

class Decoder;
class Encoder;

// A stack of bags, one per open findall/3. Only the innermost bag is added to or closed. Owned by a
// Machine, and used on its thread.
class Bags {
 public:
  explicit Bags(MemoryAccount& account) : cells_(account), open_(account) {}

  // `choice` is the newest choice point.
  void open(std::size_t choice) { open_.push_back({cells_.size(), choice}); }
  void add(Heap& heap, Cell term);
  // Returns the list of the innermost bag's items, ending in `tail`.
  Cell close(Heap& heap, Cell tail);
  // Discards the bags opened at or above `choice`, after an exception has unwound their calls.
  void drop_from(std::size_t choice);
  // The innermost bag's item, if it has exactly one and that is an immediate cell; otherwise null.
  Cell* only_item() { return cells_.size() == open_.back().start + 1 ? &cells_.back() : nullptr; }
  // As close(), but the bag stays open.
  Cell take(Heap& heap, Cell tail);

  // In a parallel search, a branch starts with its own empty part of each bag that was open at its
  // choice point. Such a bag is partial until inherit() prepends the earlier branches' parts.
  void continue_from(const Bags& previous, std::size_t choice);
  bool is_partial() const { return partial_count_ != 0 && partial_count_ == open_.size(); }
  void inherit(Bags& previous);

  bool empty() const { return cells_.empty(); }
  void shrink() { cells_.shrink(); }
  void save(Encoder& out) const;
  void restore(Decoder& in);

  template <typename Visit>
  void for_each_own_cell(const Visit& visit) const {
    for_each_cell(RecordView(cells_), visit);
  }

 private:
  struct Open {
    std::size_t start;
    std::size_t choice;
  };

  // Each item is an immediate cell, or a size tagged Ref followed by a record of that size.
  Buffer<Cell> cells_;
  Buffer<Open> open_;
  std::size_t partial_count_ = 0;
};

}  // namespace resolvent
