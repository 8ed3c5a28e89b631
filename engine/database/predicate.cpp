#include "engine/database/predicate.hpp"

#include "engine/compiler/code.hpp"
#include "engine/database/clause_cursor.hpp"
#include "engine/database/layer.hpp"

namespace resolvent {

Predicate::Predicate(Cell functor, const Layer& layer) : functor_(functor), layer_(&layer) {
  for (Site* site : {&entry_, &tabled_start_}) {
    site->resume.store(&kStub<Op::Prepare>, std::memory_order_relaxed);
    site->kind = SiteKind::Entry;
    site->arguments = arity();
    site->predicate = this;
  }
  retry_.resume.store(&kStub<Op::RetryTable>, std::memory_order_relaxed);
  retry_.kind = SiteKind::Retry;
  retry_.arguments = arity() + ClauseCursor::kCells;
  retry_.predicate = this;
}

Predicate::~Predicate() = default;

Scope Predicate::scope() const { return layer_->parent() ? Scope::User : Scope::Internal; }

}  // namespace resolvent
