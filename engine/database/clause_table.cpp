#include "engine/database/clause_table.hpp"

#include <boost/container/small_vector.hpp>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/errors.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/unify.hpp"

namespace resolvent {

std::uint32_t ClauseRef::line() const { return table->rows_[row].line; }

std::uint64_t ClauseRef::serial() const { return table->serial_of(row); }

bool ClauseRef::is_fact() const { return table->rows_[row].is_fact; }

RecordView ClauseRef::record() const {
  const bool is_last_row = row + 1 == table->rows_.size();
  return {table->get_row_cells(row),
          is_last_row ? table->cells_.end() : table->get_row_cells(row + 1)};
}

Cell ClauseRef::resolve(Heap& heap, std::span<const Cell> args) const {
  if (table->rows_[row].is_flat) {
    const Cell* constant = table->get_row_cells(row);
    for (const Cell arg : args) {
      const Cell value = heap.deref(arg);
      if (is_var(value)) {
        heap.bind(value, *constant);
      } else if (value != *constant) {
        return kNoCell;
      }
      ++constant;
    }
    return "true"_atom;
  }
  std::size_t root = load_record(heap, record());
  for (const Cell arg : args) {
    if (!unify(heap, heap[root++], arg)) return kNoCell;
  }
  return is_fact() ? "true"_atom : heap[root];
}

Cell ClauseRef::load(Heap& heap, Cell functor) const {
  const std::size_t roots = load_record(heap, record());
  const std::size_t arity = table->arity_;
  const Cell head = arity == 0 ? functor_name(functor) : heap.make_skeleton(functor);
  for (std::size_t i = 0; i < arity; ++i) heap[Heap::args_of(head) + i] = heap[roots + i];
  return heap.make(":-"_atom, {head, is_fact() ? "true"_atom : heap[roots + arity]});
}

ClauseTable::ClauseTable(std::size_t arity, MemoryAccount& account, std::uint64_t serial)
    : arity_(arity),
      cells_(account),
      rows_(account),
      charge_(account),
      serials_(account),
      first_serial_(serial),
      unsaved_erasures_(account) {
  charge_.set(sizeof(ClauseTable));
}

ClauseTable::ClauseTable(std::shared_ptr<const ClauseTable> base, MemoryAccount& account)
    : ClauseTable(base->arity_, account, base->next_serial()) {
  live_ = base->live_;
  has_rules_ = base->has_rules_;
  depth_ = base->depth_ + 1;
  base_ = std::move(base);
}

void ClauseTable::add(Heap& heap, Cell head, Cell body, Position position, std::uint32_t line) {
  const bool is_fact = body == "true"_atom;
  boost::container::small_vector<Cell, 16> roots;
  for (std::size_t i = 0; i < arity_; ++i) roots.push_back(heap.arg(head, i));
  if (!is_fact) roots.push_back(body);

  rows_.reserve(rows_.size() + 1);
  for (std::size_t i = 0; i < index_count_; ++i) {
    indexes_[i]->reserve(rows_.size() + 1, heap.pace());
  }
  const std::size_t start = cells_.size();
  if (rows_.size() + 1 >= kNoRow || start > std::numeric_limits<std::uint32_t>::max()) {
    throw LimitReached{Limit::Memory};
  }
  const bool has_shared_subterms = append_record(heap, {roots.data(), roots.size()}, cells_);
  if (has_shared_subterms) {
    const std::size_t end = cells_.size();
    cells_.truncate(start);
    if (!is_acyclic(heap, heap.make_pair(head, body))) {
      throw representation_error(heap, "acyclic_term");
    }
    cells_.truncate(end);
  }
  link(start, is_fact, position, line);
}

std::size_t ClauseTable::number_of(ClauseRef clause) const {
  std::size_t number = 0;
  for (const ClauseTable* table = this; table != nullptr; table = table->base_.get()) {
    if (table->erasure_count_ != 0) return 0;
    if (!table->rows_.empty() && table->rows_[table->order_.first].at_front) return 0;
    if (number != 0) number += table->rows_.size();
    if (table == clause.table) number = clause.row + 1;
  }
  return number;
}

void ClauseTable::link(std::size_t start, bool is_fact, Position position, std::uint32_t line) {
  const auto row = static_cast<Row>(rows_.size());
  rows_.push_back(
      {.start = static_cast<std::uint32_t>(start),
       .line = line,
       .erased = kAlive,
       .at_front = position == Position::First,
       .is_fact = is_fact,
       .is_flat = is_fact && std::none_of(cells_.begin() + start, cells_.end(), is_pointer)});
  order_.insert(row, position, [this](Row link) -> Row& { return rows_[link].next; });
  for (std::size_t i = 0; i < index_count_; ++i) {
    ClauseIndex& index = *indexes_[i];
    index.add(row, key_of(get_row_cells(row), get_row_cells(row), index.arguments()), position);
  }
  has_rules_ = has_rules_ || !is_fact;
  ++live_;
}

bool ClauseTable::is_hidden(ClauseRef clause, std::uint32_t erasures) const {
  for (const ClauseTable* table = this; table != clause.table; table = table->base_.get()) {
    if (table->hidden_.empty()) continue;
    const auto found = table->hidden_.find(make_row_key(clause));
    if (found != table->hidden_.end() && (table != this || found->second < erasures)) return true;
  }
  return false;
}

ClauseRef ClauseTable::find_serial(std::uint64_t serial) const {
  for (const ClauseTable* table = this; table != nullptr; table = table->base_.get()) {
    if (serial >= table->next_serial()) break;
    const Buffer<std::uint64_t>& copied = table->serials_;
    if (serial >= table->first_serial_) {
      return {table, static_cast<Row>(serial - table->first_serial_ + copied.size())};
    }
    const auto* found = std::lower_bound(copied.begin(), copied.end(), serial);
    if (found != copied.end() && *found == serial) {
      return {table, static_cast<Row>(found - copied.begin())};
    }
  }
  return {};
}

ClauseRef ClauseTable::find(std::uint64_t serial) const {
  const ClauseRef clause = find_serial(serial);
  return clause && is_visible(clause, version()) ? clause : ClauseRef{};
}

void ClauseTable::erase(ClauseRef clause, Pace& pace) {
  if (clause.table != this) clause = find_serial(clause.table->serial_of(clause.row));
  if (!clause || !is_visible(clause, version())) return;
  if (clause.table != this) afford_entry(pace, hidden_);
  if (is_tracking_changes()) unsaved_erasures_.reserve(unsaved_erasures_.size() + 1);
  mark_erased(clause);
  if (is_tracking_changes()) unsaved_erasures_.push_back(make_row_key(clause));
}

void ClauseTable::mark_erased(ClauseRef clause) {
  constexpr std::size_t kBytesPerHiddenRow = 48;
  if (clause.table == this) {
    rows_[clause.row].erased = erasure_count_;
    skip_erased_heads(clause.row);
  } else {
    charge_.add(kBytesPerHiddenRow);
    hidden_.emplace(make_row_key(clause), erasure_count_);
  }
  ++erasure_count_;
  --live_;
}

// Open cursors store their own position, so erased rows can be unlinked from the chain heads.
void ClauseTable::skip_erased_heads(Row row) {
  const auto is_erased = [this](Row candidate) {
    return candidate != kNoRow && rows_[candidate].erased != kAlive;
  };
  while (is_erased(order_.first)) order_.first = rows_[order_.first].next;
  for (std::size_t i = 0; i < index_count_; ++i) {
    ClauseIndex& index = *indexes_[i];
    Row& first =
        index.chain(key_of(get_row_cells(row), get_row_cells(row), index.arguments())).first;
    while (is_erased(first)) first = index.next(first);
  }
}

bool ClauseTable::wants_compaction() const {
  constexpr std::size_t kSlackRows = 64;
  constexpr std::size_t kCopyCost = 16;  // of copying one row, measured in skipped rows
  return erasure_count_ > live_ + kSlackRows ||
         skipped_row_count_.load(std::memory_order_relaxed) > kCopyCost * (live_ + kSlackRows);
}

std::span<Cell> ClauseTable::add_copy(ClauseRef clause) {
  const RowInfo& info = clause.table->rows_[clause.row];
  const std::size_t start = cells_.size();
  cells_.append(clause.record());
  serials_.push_back(clause.serial());
  link(start, info.is_fact, info.at_front ? Position::First : Position::Last, info.line);
  return {cells_.begin() + start, cells_.end()};
}

// Adding the rows in insertion order, each with its original Position, preserves clause order.
std::shared_ptr<ClauseTable> ClauseTable::copy(TableVersion version, MemoryAccount& account,
                                               Pace& pace) const {
  auto result = std::make_shared<ClauseTable>(arity_, account, next_serial());
  for (std::uint32_t depth = 0; depth <= depth_; ++depth) {
    const ClauseTable* table = this;
    while (table->depth_ != depth) table = table->base_.get();
    for (Row row = 0; row < table->rows_.size(); ++row) {
      const std::size_t cells =
          is_visible({table, row}, version) ? result->add_copy({table, row}).size() : 0;
      if (pace.spend(1 + cells)) pace.check();
    }
  }
  return result;
}

void ClauseTable::shrink() {
  cells_.shrink();
  rows_.shrink();
  serials_.shrink();
}

}  // namespace resolvent
