#include "engine/database/predicate_table.hpp"

namespace resolvent {

Predicate& PredicateTable::find_or_add(Cell functor, const Layer& layer) {
  constexpr std::size_t kTableEntryBytes = 32;
  if (Predicate* predicate = find(functor)) return *predicate;
  charge_.add(sizeof(Predicate) + kTableEntryBytes);
  return *predicates_.emplace(functor, std::make_unique<Predicate>(functor, layer)).first->second;
}

void PredicateTable::start_change_tracking() {
  is_tracking_changes_ = true;
  for (const auto& [functor, predicate] : predicates_) mark_saved(*predicate);
  changed_.clear();
}

void PredicateTable::mark_changes_saved() {
  for (Predicate* predicate : changed_) mark_saved(*predicate);
  changed_.clear();
}

void PredicateTable::mark_saved(Predicate& predicate) {
  predicate.has_unsaved_changes_ = false;
  const Predicate::Definition& definition = predicate.definition_;
  if (definition.clauses && definition.owns_clauses) definition.clauses->mark_saved();
}

}  // namespace resolvent
