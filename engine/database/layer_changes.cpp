// Tracks which predicates of a session's layer have changed since it was last saved.
#include "engine/database/layer.hpp"

namespace resolvent {

void Layer::mark_changes_saved() {
  predicates_.mark_changes_saved();
  for (DataStore& store : settings_.stores) store.mark_saved();
}

void Layer::compact_for_snapshot(const std::function<bool(const Predicate&)>& may_compact) {
  // Compaction discards a table's indexes, so it must remove enough rows to justify the rebuild.
  constexpr std::size_t kMaxLiveRowsPerErasure = 4;
  if (undo_log_) return;
  for (const auto& [functor, predicate] : predicates_) {
    const ClauseTable* table = predicate->clauses();
    if (table == nullptr || !predicate->definition_.owns_clauses || table->base() != nullptr ||
        !predicate->properties().dynamic) {
      continue;
    }
    const std::size_t erasure_count = table->version().erasures;
    if (erasure_count == 0 || table->size() > kMaxLiveRowsPerErasure * erasure_count ||
        !may_compact(*predicate)) {
      continue;
    }
    Pace no_deadline;
    predicates_.mark_changed(*predicate);
    replace_clauses(*predicate, table->copy(table->version(), account_, no_deadline));
  }
}

}  // namespace resolvent
