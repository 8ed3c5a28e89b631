// Iteration over the clauses that may match a call, under the logical update view.
#pragma once

#include <optional>

#include "engine/database/clause_table.hpp"

namespace resolvent {

// Iterates over a table as of the cursor's creation. It looks one clause ahead, so the last match
// leaves no choice point. Every call takes the same `args`: dereferenced, outside the heap, and
// bound as at the start. If `args` is null, it yields every clause. One thread uses a cursor.
class ClauseCursor {
 public:
  // The cursor's size in a choice point. A saved cursor keeps its table alive.
  static constexpr std::size_t kCells = 4;

  ClauseCursor(const ClauseTable& table, Heap& heap, const Cell* args);
  // `version` is the table's current version.
  ClauseCursor(const ClauseTable& table, TableVersion version);
  explicit ClauseCursor(std::span<const Cell, kCells> saved);
  void save(std::span<Cell, kCells> cells) const;
  // The encoding omits the index: a decoded cursor selects one at its next take().
  void save_position(Encoder& out);
  ClauseCursor(const ClauseTable& table, Decoder& in);

  bool at_end() const { return keyed_ == kNoRow && unkeyed_ == kNoRow; }
  // Returns the next candidate. Requires !at_end().
  ClauseRef take(Heap& heap, const Cell* args) { return take(&heap, args); }
  ClauseRef take() { return take(nullptr, nullptr); }
  // Keeps the second half of the remaining rows, and returns a cursor over the first half. Returns
  // nullopt if too few rows remain or they are not one contiguous range.
  std::optional<ClauseCursor> split();

 private:
  ClauseRef take(Heap* heap, const Cell* args);
  void select_table();
  void begin_phase(Heap* heap, const Cell* args);
  void advance_to_match(Heap* heap, const Cell* args);
  void reselect_index(Heap& heap, const Cell* args);
  bool precedes(Row first, Row second) const {
    return (first > second) == current_table_->rows_[std::max(first, second)].at_front;
  }
  Row& get_current_row();
  Row get_next_row(Row row) const {
    return index_ != nullptr ? index_->next(row) : current_table_->rows_[row].next;
  }

  const ClauseTable* top_;
  TableVersion version_;
  // Clause order is the asserta rows from the top table down to the base, then the other rows from
  // the base up. `phase_` is the position in that sequence of tables.
  std::uint32_t phase_ = 0;
  bool has_lost_index_ = false;
  const ClauseTable* current_table_ = nullptr;
  const ClauseIndex* index_ = nullptr;
  Row keyed_ = kNoRow;
  Row unkeyed_ = kNoRow;
};

// Calls `visit(ClauseRef)` on each clause, in order.
template <typename Visit>
void for_each_clause(const ClauseTable& table, Visit visit) {
  for (ClauseCursor cursor(table, table.version()); !cursor.at_end();) visit(cursor.take());
}

inline Cell make_table_handle(const ClauseTable* table) {
  return Cell{reinterpret_cast<std::uintptr_t>(table) << 8 |
              static_cast<std::uint64_t>(SymbolKind::Handle)};
}
inline const ClauseTable* get_handle_table(Cell handle) {
  return std::bit_cast<const ClauseTable*>(bits(handle) >> 8);
}

}  // namespace resolvent
