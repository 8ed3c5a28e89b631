#include "engine/database/layer.hpp"

#include "engine/database/library_scope.hpp"

namespace resolvent {
namespace {

// A lower layer's table of at most this many rows is copied on its first change; a larger one gets
// a delta.
constexpr std::size_t kMaxCopiedRows = 16;

bool is_built_in(const Predicate& predicate) { return predicate.scope() != Scope::User; }

}  // namespace

Layer::Layer(MemoryAccount* budget)
    : account_(MemoryAccount::kUnlimited, budget),
      built_in_(this),
      symbols_(account_),
      predicates_(account_),
      code_cache_(account_) {
  settings_.operators = std::make_shared<const Operators>(Operators::standard(symbols_));
}

Layer::Layer(std::shared_ptr<const Layer> parent, MemoryAccount* budget)
    : parent_(std::move(parent)),
      account_(MemoryAccount::kUnlimited, budget),
      built_in_(parent_->built_in_),
      symbols_(parent_->symbols_, account_),
      settings_(parent_->settings_),
      predicates_(account_),
      code_cache_(account_),
      is_open_(true) {}

Layer::~Layer() = default;

const Layer* Layer::get_ancestor(std::size_t depth) const {
  const Layer* layer = this;
  for (; depth > 0 && layer != nullptr; --depth) layer = layer->parent_.get();
  return layer;
}

std::size_t Layer::get_ancestor_depth(const Layer& lower) const {
  std::size_t depth = 0;
  for (const Layer* layer = this; layer != &lower; layer = layer->parent_.get()) ++depth;
  return depth;
}

const Predicate* Layer::find(Cell functor, Scope scope) const {
  for (const Layer* layer = this; scope == Scope::User && layer != built_in_;
       layer = layer->parent_.get()) {
    const Predicate* predicate = layer->find_here(functor);
    if (predicate == nullptr) continue;
    if (predicate->is_defined()) return predicate;
    if (predicate->definition_.abolished) break;
  }
  const Predicate* predicate = built_in_->find_here(functor);
  if (predicate == nullptr || !predicate->is_defined()) return nullptr;
  // The library's own dynamic predicates are changed, and so called, through the session.
  const Properties& properties = predicate->properties();
  const bool hidden = properties.protection == Protection::Internal && !properties.dynamic;
  return hidden && scope != Scope::Internal ? nullptr : predicate;
}

const Function* Layer::find_function(Cell functor) const {
  for (const Layer* layer = this; layer != nullptr; layer = layer->parent_.get()) {
    const auto found = layer->functions_.find(functor);
    if (found != layer->functions_.end() && (found->second || layer == built_in_)) {
      return found->second.get();
    }
    if (found != layer->functions_.end()) return built_in_->find_function(functor);
  }
  return nullptr;
}

void Layer::for_each_predicate(const std::function<void(const Predicate&)>& visit) const {
  built_in_->predicates_.supply_all();
  for (const Layer* layer = this; layer != nullptr; layer = layer->parent_.get()) {
    for (const auto& [functor, predicate] : layer->predicates_) {
      if (find(functor) == predicate.get()) visit(*predicate);
    }
  }
}

void Layer::for_each_own_predicate(const std::function<void(const Predicate&)>& visit) const {
  for (const auto& [functor, predicate] : predicates_) visit(*predicate);
}

Predicate& Layer::adopt(Cell functor, const Predicate* lower) {
  Predicate& predicate = predicates_.find_or_add(functor, *this);
  record_before_change(predicate);
  if (lower != nullptr && !is_built_in(*lower)) {
    predicate.definition_ = lower->definition_;
    predicate.definition_.owns_clauses = false;
  }
  mark_redefined(predicate);
  return predicate;
}

// Returns this layer's own predicate for `functor`, adopting it if needed, and records a change.
Predicate& Layer::begin_predicate_change(Cell functor) {
  if (Predicate* local = predicates_.find(functor); local != nullptr && local->is_defined()) {
    record_before_change(*local);
    record_change(*local, local);
    return *local;
  }
  const Predicate* lower = parent_ ? find(functor) : nullptr;
  Predicate& predicate = adopt(functor, lower);
  record_change(predicate, lower);
  if (lower != nullptr && is_bound_early(*lower)) relink();
  return predicate;
}

void Layer::record_change(Predicate& predicate, const Predicate* before) {
  predicate.changed_at_ = ++changes_;
  if (before != nullptr && !before->properties().dynamic) code_changed_at_ = changes_;
}

std::uint64_t Layer::changed_at(Cell functor) const {
  const Predicate* predicate = find_here(functor);
  return predicate != nullptr ? predicate->changed_at_ : 0;
}

// Early-bound calls do not see a predicate that hides their target. So this layer adopts each
// static predicate of the lower layers; the copy shares the clauses and is recompiled at its next
// call.
void Layer::relink() {
  if (!is_relinked_) {
    for (const Layer* layer = parent_.get(); layer != built_in_; layer = layer->parent_.get()) {
      for (const auto& [functor, lower] : layer->predicates_) {
        if (find(functor) == lower.get() && is_bound_early(*lower)) adopt(functor, lower.get());
      }
    }
    is_relinked_ = true;
  }
  code_cache_.invalidate_all(predicates_);
}

void Layer::declare(Cell functor, const Properties& properties) {
  Predicate& predicate = begin_predicate_change(functor);
  if (predicate.primitive() != nullptr) code_cache_.invalidate_all(predicates_);
  if (predicate.clauses() == nullptr) reset_clauses(predicate);
  predicate.definition_.primitive = nullptr;
  predicate.definition_.properties = properties;
  mark_redefined(predicate);
}

ClauseTable& Layer::get_writable_clauses(Predicate& predicate, Pace& pace) {
  std::shared_ptr<ClauseTable>& clauses = predicate.definition_.clauses;
  if (!clauses) {
    reset_clauses(predicate);
    // Only a built-in dynamic predicate is changed without having been declared here.
    predicate.definition_.properties.dynamic = true;
  } else if (!predicate.definition_.owns_clauses && clauses->stored_rows() > kMaxCopiedRows) {
    replace_clauses(predicate, std::make_shared<ClauseTable>(clauses, account_));
  } else if (!predicate.definition_.owns_clauses || clauses->wants_compaction()) {
    replace_clauses(predicate, clauses->copy(clauses->version(), account_, pace));
  }
  if (!predicate.properties().dynamic) code_cache_.invalidate(predicate);
  return *clauses;
}

void Layer::replace_clauses(Predicate& predicate, std::shared_ptr<ClauseTable> clauses) {
  Predicate::Definition& definition = predicate.definition_;
  if (definition.clauses) {
    predicate.next_serial_ = std::max(predicate.next_serial_, definition.clauses->next_serial());
    if (definition.owns_clauses) code_cache_.retire_table(definition.clauses);
  }
  if (clauses) {
    clauses->set_owner(predicate);
    clauses->raise_next_serial(min_serial_);
  }
  ++predicate.generation_;
  ++replacement_count_;
  definition.clauses = std::move(clauses);
  definition.owns_clauses = true;
}

void Layer::add_clause(Heap& heap, Cell head, Cell body, Position position, std::uint32_t line) {
  if (!parent_) qualify_library_goals(heap, body);
  get_writable_clauses(begin_predicate_change(heap.functor_of(head)), heap.pace())
      .add(heap, head, body, position, line);
}

void Layer::erase_clause(Cell functor, ClauseRef clause, Pace& pace) {
  const Predicate* predicate = find(functor);
  if (predicate == nullptr || predicate->clauses() == nullptr) return;
  get_writable_clauses(begin_predicate_change(functor), pace).erase(clause, pace);
}

void Layer::clear_clauses(Cell functor) { reset_clauses(begin_predicate_change(functor)); }

void Layer::set_clauses(Cell functor, std::shared_ptr<ClauseTable> clauses) {
  Predicate& predicate = begin_predicate_change(functor);
  replace_clauses(predicate, std::move(clauses));
  code_cache_.invalidate(predicate);
}

void Layer::reset_clauses(Predicate& predicate) {
  const std::uint64_t serial =
      std::max(predicate.next_serial_,
               predicate.clauses() != nullptr ? predicate.clauses()->next_serial() : 0);
  replace_clauses(predicate, std::make_shared<ClauseTable>(predicate.arity(), account_, serial));
  code_cache_.invalidate(predicate);
}

void Layer::abolish(Cell functor) {
  Predicate& predicate = begin_predicate_change(functor);
  if (predicate.primitive() != nullptr) code_cache_.invalidate_all(predicates_);
  replace_clauses(predicate, nullptr);
  predicate.definition_ = {.abolished = true};
  mark_redefined(predicate);
}

void Layer::define_primitive(Cell functor, std::shared_ptr<const Primitive> primitive,
                             PrimitiveTraits traits, Protection protection) {
  Predicate& predicate = begin_predicate_change(functor);
  const PrimitiveSite& site =
      code_cache_.add_primitive_site(predicate, std::move(primitive), traits);
  replace_clauses(predicate, nullptr);
  predicate.definition_ = {.properties = {.protection = protection}, .primitive = &site};
  mark_redefined(predicate);
  // No built-in code can have been compiled against an earlier definition.
  if (parent_) code_cache_.invalidate_all(predicates_);
}

void Layer::define_function(Cell functor, std::shared_ptr<const Function> function) {
  if (parent_ && built_in_->find_function(functor) != nullptr) relink();
  functions_[functor] = std::move(function);
  code_changed_at_ = ++changes_;
  ++revision_;
}

void Layer::mark_redefined(Predicate& predicate) {
  ++revision_;
  code_cache_.invalidate(predicate);
}

void Layer::freeze() {
  is_open_ = false;
  predicates_.stop_change_tracking();
  for (DataStore& store : settings_.stores) store.stop_change_tracking();
  account_.set_limit(MemoryAccount::kUnlimited);
  code_cache_.invalidate_all(predicates_);
  Pace no_deadline;
  for (const auto& [functor, predicate] : predicates_) {
    Predicate::Definition& definition = predicate->definition_;
    // A nonzero `name_` marks a restored layer. Higher layers refer to its row numbers, so it is
    // not compacted.
    if (definition.clauses && definition.owns_clauses && name_ == 0) {
      get_writable_clauses(*predicate, no_deadline).shrink();
    }
    predicate->deferred_call_count_ = 0;
  }
  code_cache_.release_retired([](const void*) { return false; });
}

void Layer::for_each_symbol(const std::function<void(Cell)>& visit) const {
  settings_.for_each_symbol(visit);
  for (const auto& [functor, predicate] : predicates_) {
    visit(functor);
    predicate->definition_.for_each_symbol(visit);
  }
  for (const auto& [functor, function] : functions_) visit(functor);
  code_cache_.for_each_symbol(visit);
  if (undo_log_) undo_log_->for_each_symbol(visit);
}

}  // namespace resolvent
