// Layer transactions.
#include "engine/database/layer.hpp"
#include "engine/term/scoped_limit_override.hpp"

namespace resolvent {

void Layer::begin() { undo_log_ = std::make_unique<UndoLog>(settings_, functions_); }

void Layer::commit() { undo_log_.reset(); }

void Layer::roll_back() {
  for (UndoLog::Entry& saved : undo_log_->get_entries()) {
    replace_clauses(*saved.predicate, nullptr);
    if (saved.definition.clauses && saved.definition.owns_clauses) {
      // Rollback must not fail, even if the transaction ran out of memory or time.
      const Overdraft overdraft(account_);
      Pace no_deadline;
      saved.definition.clauses =
          saved.definition.clauses->copy(saved.version, account_, no_deadline);
      saved.definition.clauses->set_owner(*saved.predicate);
    }
    saved.predicate->definition_ = std::move(saved.definition);
    mark_redefined(*saved.predicate);
  }
  settings_ = std::move(undo_log_->settings);
  functions_ = std::move(undo_log_->functions);
  is_relinked_ = false;
  code_changed_at_ = ++changes_;
  code_cache_.invalidate_all(predicates_);
  ++revision_;
  commit();
}

}  // namespace resolvent
