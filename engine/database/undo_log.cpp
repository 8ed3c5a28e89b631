#include "engine/database/undo_log.hpp"

namespace resolvent {

UndoLog::~UndoLog() {
  for (const Entry& entry : entries_) entry.predicate->has_undo_entry_ = false;
}

void UndoLog::record(Predicate& predicate) {
  if (has_entry(predicate)) return;
  const ClauseTable* clauses = predicate.clauses();
  add_entry({&predicate, predicate.definition_,
             clauses != nullptr ? clauses->version() : TableVersion{}});
}

void UndoLog::add_entry(Entry entry) {
  entries_.push_back(std::move(entry));
  entries_.back().predicate->has_undo_entry_ = true;
}

void UndoLog::for_each_symbol(const std::function<void(Cell)>& visit) const {
  settings.for_each_symbol(visit);
  for (const Entry& entry : entries_) entry.definition.for_each_symbol(visit);
}

}  // namespace resolvent
