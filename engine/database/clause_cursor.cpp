#include "engine/database/clause_cursor.hpp"

#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

constexpr int kHalfBits = 29;
// Marks a saved cursor whose index must be looked up again. No real index has this argument set.
constexpr ArgumentSet kLostIndex = kDeepKeys;

Cell pack(std::uint32_t high, std::uint32_t low) {
  return small_int(std::int64_t{high} << kHalfBits | low);
}
std::uint32_t high_half(Cell cell) { return small_int_value(cell) >> kHalfBits; }
std::uint32_t low_half(Cell cell) { return small_int_value(cell) & kNoRow; }

// Returns false only if the principal functors rule out a match.
bool may_match(const Heap& heap, const Cell* args, const Cell* record, std::size_t arity) {
  for (std::size_t i = 0; i < arity; ++i) {
    const Cell arg = args[i];
    const Cell head_arg = record[i];
    if (is_var(arg) || is_var(head_arg)) continue;
    if (tag_of(arg) != tag_of(head_arg) || (!is_pointer(arg) && arg != head_arg)) return false;
    if (is_struct(arg) && heap[index_of(arg)] != record[index_of(head_arg)]) return false;
  }
  return true;
}

}  // namespace

ClauseCursor::ClauseCursor(const ClauseTable& table, Heap& heap, const Cell* args)
    : top_(&table), version_(table.version()) {
  begin_phase(&heap, args);
  advance_to_match(&heap, args);
}

ClauseCursor::ClauseCursor(const ClauseTable& table, TableVersion version)
    : top_(&table), version_(version) {
  begin_phase(nullptr, nullptr);
  advance_to_match(nullptr, nullptr);
}

ClauseCursor::ClauseCursor(std::span<const Cell, kCells> saved)
    : top_(get_handle_table(saved[0])),
      version_{high_half(saved[1]), low_half(saved[1])},
      phase_(high_half(saved[2])),
      keyed_(high_half(saved[3])),
      unkeyed_(low_half(saved[3])) {
  select_table();
  if (low_half(saved[2]) == 0) return;
  index_ = current_table_->find_index(low_half(saved[2]));
  has_lost_index_ = index_ == nullptr;
}

void ClauseCursor::save(std::span<Cell, kCells> cells) const {
  cells[0] = make_table_handle(top_);
  cells[1] = pack(version_.rows, version_.erasures);
  cells[2] = pack(phase_, index_ != nullptr ? index_->arguments()
                          : has_lost_index_ ? kLostIndex
                                            : 0);
  cells[3] = pack(keyed_, unkeyed_);
}

void ClauseCursor::save_position(Encoder& out) {
  for (const std::uint32_t number : {version_.rows, version_.erasures, phase_, get_current_row()}) {
    out.write_varint(number);
  }
  out.write_bool(index_ != nullptr || has_lost_index_);
}

ClauseCursor::ClauseCursor(const ClauseTable& table, Decoder& in)
    : top_(&table),
      version_{static_cast<Row>(in.read_varint(table.version().rows)),
               static_cast<std::uint32_t>(in.read_varint(table.version().erasures))},
      phase_(in.read_varint(std::uint64_t{2} * table.depth_)),
      keyed_(in.read_varint(kNoRow)) {
  has_lost_index_ = in.read_bool();
  select_table();
  validate(at_end() || keyed_ < current_table_->rows_.size(), "a cursor is outside its table");
}

// An index's chains may skip rows that were erased after the cursor was created. If any row was
// erased, the cursor scans all rows instead, which yields the same clauses.
void ClauseCursor::reselect_index(Heap& heap, const Cell* args) {
  has_lost_index_ = false;
  if (current_table_ == top_ && top_->erasure_count_ != version_.erasures) return;
  const Row current_row = keyed_;
  begin_phase(&heap, args);
  const auto key_of = [&](const Cell* cells, const Cell* roots) {
    return ClauseTable::key_of(cells, roots, index_->arguments());
  };
  if (index_ == nullptr ||
      key_of(current_table_->get_row_cells(current_row),
             current_table_->get_row_cells(current_row)) == key_of(&heap[0], args)) {
    keyed_ = current_row;
  }
  for (Row* row : {&keyed_, &unkeyed_}) {
    for (; *row != kNoRow && *row != current_row && precedes(*row, current_row);
         *row = get_next_row(*row)) {
      heap.spend(1);
    }
  }
  // The index may exclude `current_row`. The cursor then scans, and that candidate fails to unify.
  if (keyed_ != current_row && unkeyed_ != current_row) {
    index_ = nullptr;
    keyed_ = current_row;
    unkeyed_ = kNoRow;
  }
}

ClauseRef ClauseCursor::take(Heap* heap, const Cell* args) {
  if (has_lost_index_ && args != nullptr) [[unlikely]] {
    reselect_index(*heap, args);
  }
  Row& row = get_current_row();
  const ClauseRef clause{current_table_, row};
  row = get_next_row(row);
  advance_to_match(heap, args);
  return clause;
}

std::optional<ClauseCursor> ClauseCursor::split() {
  constexpr Row kMinRowCount = 32;
  if (top_->depth_ != 0 || index_ != nullptr || has_lost_index_ || at_end() ||
      top_->rows_[keyed_].at_front || version_.rows - keyed_ < kMinRowCount) {
    return std::nullopt;
  }
  Row middle = keyed_ + (version_.rows - keyed_) / 2;
  while (middle < version_.rows && top_->rows_[middle].at_front) ++middle;
  ClauseCursor later = *this;
  later.keyed_ = middle < version_.rows ? middle : kNoRow;
  later.advance_to_match(nullptr, nullptr);
  if (later.at_end()) return std::nullopt;
  version_.rows = middle;
  return std::exchange(*this, later);
}

void ClauseCursor::select_table() {
  const std::uint32_t depth = phase_ > top_->depth_ ? phase_ - top_->depth_ : top_->depth_ - phase_;
  for (current_table_ = top_; current_table_->depth_ != depth;)
    current_table_ = current_table_->base_.get();
}

void ClauseCursor::begin_phase(Heap* heap, const Cell* args) {
  select_table();
  index_ = args != nullptr ? current_table_->choose_index(*heap, args) : nullptr;
  if (index_ != nullptr) {
    keyed_ = index_->first(ClauseTable::key_of(&(*heap)[0], args, index_->arguments(), heap));
    unkeyed_ = index_->first_unkeyed();
  } else {
    keyed_ = current_table_->order_.first;
    unkeyed_ = kNoRow;
  }
}

// Returns `keyed_` or `unkeyed_`, whichever comes first in clause order.
Row& ClauseCursor::get_current_row() {
  if (unkeyed_ == kNoRow) return keyed_;
  if (keyed_ == kNoRow) return unkeyed_;
  return precedes(keyed_, unkeyed_) ? keyed_ : unkeyed_;
}

// Advances until get_current_row() is a candidate, or to the end.
void ClauseCursor::advance_to_match(Heap* heap, const Cell* args) {
  const std::uint32_t bottom_phase = top_->depth_;
  std::size_t erased_count = 0;
  for (;;) {
    Row& row = get_current_row();
    if (row == kNoRow || (phase_ < bottom_phase && !current_table_->rows_[row].at_front)) {
      keyed_ = unkeyed_ = kNoRow;
      if (phase_ == 2 * bottom_phase) break;
      ++phase_;
      begin_phase(heap, args);
      continue;
    }
    const ClauseTable::RowInfo& info = current_table_->rows_[row];
    if (current_table_ == top_ && row >= version_.rows && !info.at_front) {
      row = kNoRow;  // the remaining rows of this chain are also newer than `version_`
      continue;
    }
    if (!top_->is_visible({current_table_, row}, version_)) {
      ++erased_count;
    } else if ((phase_ <= bottom_phase || !info.at_front) &&
               (args == nullptr ||
                may_match(*heap, args, current_table_->get_row_cells(row), top_->arity_))) {
      break;
    }
    if (heap != nullptr) heap->spend(1);
    row = get_next_row(row);
  }
  if (erased_count != 0)
    top_->skipped_row_count_.fetch_add(erased_count, std::memory_order_relaxed);
}

}  // namespace resolvent
