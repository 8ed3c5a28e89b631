// Finding, replacing and freeing tables.
#include "engine/library/tabling/tables.hpp"

namespace resolvent {

Tables::Tables(const Layer& layer, const DataStore& durable_data)
    : reservation_(layer.account()),
      index_(layer.account()),
      free_(layer.account()),
      retired_(layer.account()),
      tracker_(layer, durable_data),
      variables_(layer.account()),
      stack_(layer.account()),
      generators_(layer.account()),
      components_(layer.account()),
      consumers_(layer.account()),
      consumer_cells_(layer.account()),
      consumer_frames_(layer.account()) {
  reservation_.set(sizeof(Tables));
}

void Tables::note_read(Cell functor, Heap& heap, const Layer& layer) {
  sync_generators(heap);
  components_.back().reads |= tracker_.add_dependency(functor, heap, layer);
}

std::uint32_t* Tables::find(RecordView call, std::uint32_t hash, Heap& heap) {
  return index_.find(heap, hash, [&](Id id) {
    heap.spend(call.size());
    return std::ranges::equal(answers(id).call(), call);
  });
}

// A table that changes what it reads, such as a call counter, would always be stale. It therefore
// stays valid until the outermost tabled call completes.
bool Tables::is_stale(const Table& table) const {
  if (table.status != Status::Complete) return false;
  const bool is_from_current_call =
      !stack_.empty() && table.start_time > tables_[stack_[0]].start_time;
  const ReadSet reads = is_from_current_call ? table.reads & ~table.unstable_reads : table.reads;
  return tracker_.get_changes_since(table.start_time, reads) != 0;
}

Tables::Id Tables::find_or_create_table(RecordView call, Heap& heap, const Layer& layer,
                                        const Stacks& stacks) {
  poll_changes(heap, layer);
  const std::uint32_t hash = hash_record(call);
  std::uint32_t* existing = find(call, hash, heap);
  if (existing == nullptr) {
    const Id new_table = make_table(call);
    index_.add(heap, hash, new_table);
    return new_table;
  }
  if (is_stale(tables_[*existing])) {
    retire(std::exchange(*existing, make_table(call)));
    free_retired(heap, stacks);
  } else if (!components_.empty()) {
    // An incomplete table's reads are recorded in its component, which may not be merged with the
    // caller's.
    const Table& table = tables_[*existing];
    if (table.status == Status::EarlyComplete) merge_down_to(table.position);
    components_.back().reads |= table.reads;
  }
  return *existing;
}

Tables::Id Tables::find_current_table(RecordView call, Heap& heap, const Layer& layer) {
  poll_changes(heap, layer);
  const std::uint32_t* existing = find(call, hash_record(call), heap);
  return existing != nullptr && is_current(tables_[*existing]) ? *existing : kNone;
}

Buffer<Tables::Id> Tables::get_current_tables(Heap& heap, const Layer& layer) {
  poll_changes(heap, layer);
  const Bitmap is_indexed = get_indexed_tables(heap);
  Buffer<Id> found(reservation_.account());
  for (Id table = 0; table < tables_.size(); ++table) {
    heap.spend(1);
    if (is_indexed.test(table) && is_current(tables_[table])) found.push_back(table);
  }
  return found;
}

Bitmap Tables::get_indexed_tables(Heap& heap) const {
  Bitmap is_indexed(reservation_.account(), tables_.size());
  index_.for_each([&](Id table) {
    heap.spend(1);
    is_indexed.test_and_set(table);
  });
  return is_indexed;
}

Tables::Id Tables::make_table(RecordView call) {
  AnswerSet answers(reservation_.account());
  answers.set_call(call);
  if (!free_.empty()) {
    tables_[free_.back()].answers = std::move(answers);
    return free_.pop_back();
  }
  if (tables_.size() == kNone) throw LimitReached{Limit::Memory};
  reservation_.add(sizeof(Table));
  tables_.push_back({std::move(answers)});
  return tables_.size() - 1;
}

void Tables::retire(Id table) {
  retired_.push_back(table);
  retired_cells_ += answers(table).size_in_cells() + sizeof(Table) / kCellBytes;
}

// Frees the retired tables that have no reader, once their size justifies scanning the choice
// points.
void Tables::free_retired(Heap& heap, const Stacks& stacks) {
  constexpr std::size_t kUnitsPerTable = 16;
  if (retired_cells_ < stacks.choice / kCellBytes) return;
  Buffer<Id> tables_in_use(reservation_.account());
  for (std::size_t end = stacks.choice; end > Stacks::kLastChoice; end = stacks.below(end)) {
    heap.spend(1);
    const Choice& choice = stacks.choice_at(end);
    const Predicate* predicate = stacks.alternative_at(end)->predicate;
    if (predicate == nullptr || predicate->functor() != kReader) continue;
    if (predicate->scope() == Scope::User) continue;
    tables_in_use.push_back(small_int_value(choice.registers()[choice.saved - 1]));
  }
  std::ranges::sort(tables_in_use);
  for (std::size_t index = retired_.size(); index-- > 0;) {
    heap.spend(kUnitsPerTable);
    const Id table = retired_[index];
    if (std::ranges::binary_search(tables_in_use, table)) continue;
    free_.push_back(table);
    tables_[table] = {AnswerSet(reservation_.account())};
    retired_[index] = retired_.back();
    retired_.pop_back();
  }
  retired_cells_ = 0;
}

void Tables::abolish_all(Heap& heap, const Stacks& stacks) {
  tracker_.mark_changed(DependencyTracker::kCode);
  if (!stack_.empty()) return;
  // Retires the tables in memory order. Reserves first, so that the loop cannot throw.
  const Bitmap is_indexed = get_indexed_tables(heap);
  retired_.reserve(retired_.size() + index_.size());
  afford_cells(heap, 2 * tables_.size());
  for (Id table = 0; table < tables_.size(); ++table) {
    if (is_indexed.test(table)) retire(table);
  }
  index_.clear();
  free_retired(heap, stacks);
  if (free_.size() == tables_.size()) {
    tables_.clear();
    free_.clear();
    free_.shrink();
    retired_.shrink();
    reservation_.set(sizeof(Tables));
  }
}

void Tables::trace_roots(const std::function<void(Cell)>& symbol,
                         const std::function<void(const void*)>& address) const {
  for (const Table& table : tables_) for_each_cell(table.answers.cells(), std::cref(symbol));
  tracker_.for_each_symbol(std::cref(symbol));
  for_each_cell(RecordView(consumer_cells_), std::cref(symbol));
  for (const SavedFrame& frame : consumer_frames_) {
    if (frame.site->code != nullptr) address(frame.site->code);
  }
}

}  // namespace resolvent
