#include "engine/database/clause_rebase.hpp"

#include <map>

#include "engine/database/clause_cursor.hpp"

namespace resolvent {
namespace {

using ClauseCells = std::vector<Cell>;

ClauseCells translate_clause_cells(ClauseRef clause, const SymbolTranslator& translator) {
  ClauseCells cells(std::from_range, clause.record());
  translator.translate_record(cells);
  return cells;
}

ClauseRef find_by_serial(const ClauseTable& table, std::uint64_t serial, const ClauseCells& cells) {
  const ClauseRef found = table.find(serial);
  return found && std::ranges::equal(found.record(), cells) ? found : ClauseRef{};
}

// Calls `visit` on each clause whose record is `cells`, in order, until it returns false.
template <typename Visit>
void for_each_equal_clause(const ClauseTable& table, const ClauseCells& cells, Heap& heap,
                           Visit visit) {
  const Heap::Mark mark = heap.mark();
  const std::size_t root = load_record(heap, cells);
  std::vector<Cell> args(table.arity());
  for (std::size_t i = 0; i < args.size(); ++i) args[i] = heap.deref(heap[root + i]);
  for (ClauseCursor cursor(table, heap, args.data()); !cursor.at_end();) {
    heap.spend(1 + cells.size());
    const ClauseRef clause = cursor.take(heap, args.data());
    if (std::ranges::equal(clause.record(), cells) && !visit(clause)) break;
  }
  heap.undo(mark);
}

// Erases from `result` one equal clause for each clause of `origin` that `table` has erased.
void erase_equal_clauses(ClauseTable& result, const ClauseTable& table, const ClauseTable& origin,
                         const SymbolTranslator& translator, Heap& heap) {
  constexpr std::size_t kBytesPerMapEntry = 96;
  std::map<ClauseCells, std::size_t> pending_counts;
  Charge charge(heap.account());
  table.for_each_erased_clause(origin, heap.pace(), [&](ClauseRef clause) {
    ClauseCells cells = translate_clause_cells(clause, translator);
    if (const ClauseRef same = find_by_serial(result, clause.serial(), cells)) {
      result.erase(same, heap.pace());
      return;
    }
    charge.add(kBytesPerMapEntry + cells.size() * kCellBytes);
    ++pending_counts[std::move(cells)];
  });
  for (auto& [cells, count] : pending_counts) {
    for_each_equal_clause(result, cells, heap, [&](ClauseRef clause) {
      result.erase(clause, heap.pace());
      return --count != 0;
    });
  }
}

}  // namespace

void ClauseTable::for_each_erased_clause(const ClauseTable& origin, Pace& pace,
                                         const std::function<void(ClauseRef)>& visit) const {
  if (base_.get() != &origin) {
    for_each_clause(origin, [&](ClauseRef clause) {
      if (pace.spend(1)) pace.check();
      if (!find(clause.serial())) visit(clause);
    });
    return;
  }
  for (const auto& [key, erasure] : hidden_) {
    const ClauseTable* table = &origin;
    while (table->depth_ != key >> 32) table = table->base_.get();
    visit({table, static_cast<Row>(key)});
  }
}

void ClauseTable::copy_own_clauses(const ClauseTable& source, std::uint64_t first_source_serial,
                                   const std::function<void(std::span<Cell>)>& translate) {
  std::optional<std::uint64_t> serial_offset;
  for (Row row = 0; row < source.rows_.size(); ++row) {
    const std::uint64_t serial = source.serial_of(row);
    if (serial < first_source_serial || source.rows_[row].erased != kAlive) continue;
    if (!serial_offset) serial_offset = first_serial_ - std::min(serial, first_serial_);
    translate(add_copy({&source, row}));
    serials_[serials_.size() - 1] += *serial_offset;
  }
  raise_next_serial(source.next_serial() + serial_offset.value_or(0));
}

ClauseRef find_equal_clause(const ClauseTable& table, ClauseRef clause,
                            const SymbolTranslator& translator, Heap& heap) {
  const ClauseCells cells = translate_clause_cells(clause, translator);
  ClauseRef found = find_by_serial(table, clause.serial(), cells);
  if (found) return found;
  for_each_equal_clause(table, cells, heap, [&](ClauseRef equal) {
    found = equal;
    return false;
  });
  return found;
}

bool has_inherited_clauses(const ClauseTable& table, const ClauseTable& origin) {
  for (ClauseCursor cursor(table, table.version()); !cursor.at_end();) {
    if (cursor.take().serial() < origin.next_serial()) return true;
  }
  return false;
}

std::shared_ptr<ClauseTable> rebase_clauses(const ClauseTable& table, const ClauseTable* origin,
                                            std::shared_ptr<const ClauseTable> target,
                                            std::uint64_t min_serial,
                                            const SymbolTranslator& translator, Heap& heap) {
  // A cleared table of a predicate that is the same in both programs needs no comparison.
  if (origin != nullptr && target.get() == origin && !has_inherited_clauses(table, *origin)) {
    target = nullptr;
  }
  auto result = target ? std::make_shared<ClauseTable>(std::move(target), heap.account())
                       : std::make_shared<ClauseTable>(table.arity(), heap.account(), 0);
  result->raise_next_serial(min_serial);
  if (origin != nullptr && result->size() != 0) {
    erase_equal_clauses(*result, table, *origin, translator, heap);
  }
  if (result->wants_compaction()) {
    result = result->copy(result->version(), heap.account(), heap.pace());
  }
  result->copy_own_clauses(table, origin != nullptr ? origin->next_serial() : 0,
                           [&](std::span<Cell> cells) { translator.translate_record(cells); });
  return result;
}

}  // namespace resolvent
