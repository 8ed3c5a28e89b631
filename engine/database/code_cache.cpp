#include "engine/database/code_cache.hpp"

#include "engine/compiler/code.hpp"

namespace resolvent {

CodeCache::CodeCache(MemoryAccount& account) : charge_(account) {}

CodeCache::~CodeCache() = default;

void CodeCache::invalidate(Predicate& predicate) {
  reset_deferred_call_count(predicate);
  for (Site* site : {&predicate.entry_, &predicate.tabled_start_}) {
    site->resume.store(&kStub<Op::Prepare>, std::memory_order_relaxed);
    site->native.store(nullptr, std::memory_order_relaxed);
    site->heat.store(0, std::memory_order_relaxed);
  }
  if (predicate.properties().is_wrapped()) {
    predicate.entry_.resume.store(&kStub<Op::EnterTabled>, std::memory_order_relaxed);
  }
  if (!predicate.code_) return;
  // The retired machine code would otherwise call itself instead of its replacement.
  for (const Site& site : predicate.code_->sites) site.native = site.native_retry = nullptr;
  retired_code_.push_back(std::move(predicate.code_));
}

void CodeCache::invalidate_all(const PredicateTable& predicates) {
  if (!std::exchange(has_code_, false)) return;
  for (const auto& [functor, predicate] : predicates) invalidate(*predicate);
}

const PrimitiveSite& CodeCache::add_primitive_site(const Predicate& predicate,
                                                   std::shared_ptr<const Primitive> primitive,
                                                   PrimitiveTraits traits) {
  charge_.add(sizeof(PrimitiveSite));
  PrimitiveSite& site = *primitive_sites_.emplace_back(std::make_unique<PrimitiveSite>());
  site.resume.store(&kStub<Op::RetryPrimitive>, std::memory_order_relaxed);
  site.predicate = &predicate;
  site.kind = SiteKind::Retry;
  site.arguments = predicate.arity() + traits.state_cells;
  site.primitive = std::move(primitive);
  site.traits = traits;
  return site;
}

void CodeCache::release_retired(const std::function<bool(const void*)>& in_use) {
  std::erase_if(retired_tables_, [&](const auto& table) { return !in_use(table.get()); });
  std::erase_if(retired_code_, [&](const auto& code) { return !in_use(code.get()); });
}

void CodeCache::for_each_symbol(const std::function<void(Cell)>& visit) const {
  for (const auto& table : retired_tables_) table->for_each_own_cell(visit);
  for (const auto& code : retired_code_) {
    static_cast<const ClauseTable*>(code->origin.get())->for_each_own_cell(visit);
  }
}

}  // namespace resolvent
