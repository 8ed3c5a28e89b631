// Compiles a predicate at its first call, against the layer that holds it.
#include <map>

#include "engine/compiler/compile.hpp"
#include "engine/database/clause_cursor.hpp"
#include "engine/database/layer.hpp"
#include "engine/database/linkage.hpp"
#include "engine/database/literal_constants.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// Above these limits, a predicate runs from its table, whose indexes are cheaper to build than
// code.
constexpr std::size_t kMaxCompiledFacts = 200;
constexpr std::size_t kMaxCompiledClauses = 2000;
constexpr std::size_t kMaxCompiledCells = 100'000;
// A predicate with at most this many clauses is recompiled at its first call after a change.
constexpr std::size_t kMaxEagerlyRecompiledClauses = 8;

bool is_worth_compiling(const Predicate& predicate) {
  if (predicate.properties().uncompiled) return false;
  const ClauseTable& clauses = *predicate.clauses();
  return !predicate.properties().dynamic && clauses.stored_cells() <= kMaxCompiledCells &&
         clauses.size() <= (clauses.has_rules() ? kMaxCompiledClauses : kMaxCompiledFacts);
}

std::vector<SourceClause> load_clauses(const Layer& layer, Cell functor, ClauseCursor cursor,
                                       Heap& heap) {
  std::vector<SourceClause> clauses;
  while (!cursor.at_end()) {
    const ClauseRef clause = cursor.take();
    const Cell term = clause.load(heap, functor);
    Cell body = heap.arg(term, 1);
    if (clause.line() != 0 && is_struct(body)) body = mark_literal_constants(heap, layer, body);
    clauses.push_back({heap.arg(term, 0), body, clause.line()});
  }
  return clauses;
}

Link resolve_link(const Layer& layer, Cell functor, Scope scope) {
  const Predicate* predicate = layer.find(functor, scope);
  if (predicate == nullptr || predicate->properties().dynamic) return {functor, scope};
  // Library code binds a user-scope goal early only if no program can redefine it.
  const bool is_fixed = layer.parent() ? is_bound_early(*predicate)
                                       : predicate->properties().protection == Protection::Iso;
  if (scope == Scope::User && !is_fixed) return {functor, scope};
  const PrimitiveSite* site = predicate->primitive_site();
  return {functor, scope, predicate, site != nullptr && !site->traits.lazy ? site : nullptr,
          predicate->properties().expanded};
}

FunctionLink resolve_function_link(const Layer& layer, Cell functor) {
  return {functor, layer.find_function(functor) == layer.built_in().find_function(functor)};
}

// Whether code compiled with `linkage` behaves as newly compiled code of `predicate` would.
bool is_valid_linkage(const Predicate& predicate, const Linkage& linkage) {
  const Layer& layer = predicate.layer();
  const auto is_valid_link = [&](const Link& link) {
    return link.predicate == nullptr || link == resolve_link(layer, link.functor, link.scope);
  };
  const auto is_valid_function_link = [&](FunctionLink link) {
    return link == resolve_function_link(layer, link.functor);
  };
  return !predicate.properties().dynamic && linkage.version == predicate.clauses()->version() &&
         linkage.optimise_last_calls == layer.settings().flags.last_call_optimization &&
         std::ranges::all_of(linkage.links, is_valid_link) &&
         std::ranges::all_of(linkage.functions, is_valid_function_link);
}

// Resolves functors from `linkage`; on a miss, resolves them in `layer` and adds the link.
class LayerLinker : public Linker {
 public:
  LayerLinker(const Layer& layer, Linkage& linkage) : layer_(layer), linkage_(linkage) {
    for (std::size_t index = 0; index < linkage.links.size(); ++index) {
      link_indexes_.emplace(std::pair(linkage.links[index].functor, linkage.links[index].scope),
                            index);
    }
  }

  Callee callee(Cell functor, Scope scope) const override {
    const auto [entry, is_new] = link_indexes_.try_emplace({functor, scope}, linkage_.links.size());
    if (is_new) linkage_.links.push_back(resolve_link(layer_, functor, scope));
    const Link& link = linkage_.links[entry->second];
    if (link.predicate == nullptr) return {};
    Callee result{.entry = &link.predicate->entry(),
                  .built_in = link.predicate->scope() != Scope::User,
                  .expanded = link.expanded};
    if (link.primitive != nullptr) {
      result.primitive = link.primitive->primitive.get();
      result.has_effects = link.primitive->traits.has_effects;
    }
    return result;
  }

  const Function* function(Cell functor) const override {
    const Function* built_in = layer_.built_in().find_function(functor);
    if (built_in == nullptr) return nullptr;
    std::vector<FunctionLink>& links = linkage_.functions;
    auto link = std::ranges::find(links, functor, &FunctionLink::functor);
    if (link == links.end()) link = links.insert(link, resolve_function_link(layer_, functor));
    return link->is_bound ? built_in : nullptr;
  }

  std::vector<SourceClause> clauses(Cell functor, Heap& heap) const override {
    const ClauseTable& table = *layer_.find(functor, Scope::Internal)->clauses();
    return load_clauses(layer_, functor, {table, table.version()}, heap);
  }

 private:
  const Layer& layer_;
  Linkage& linkage_;
  mutable std::map<std::pair<Cell, Scope>, std::size_t> link_indexes_;
};

std::unique_ptr<Code> compile_clauses(const Predicate& predicate,
                                      std::shared_ptr<const ClauseTable> clauses, Linkage linkage,
                                      Heap& heap) {
  const Layer& layer = predicate.layer();
  Heap scratch(heap.symbols(), layer.account());
  scratch.pace().begin(heap.pace().slice());
  // A cursor cannot start at an earlier version: its chain skips the rows erased since.
  const bool has_later_erasures = linkage.version.erasures != clauses->version().erasures;
  const std::shared_ptr<const ClauseTable> visible =
      has_later_erasures ? clauses->copy(linkage.version, layer.account(), scratch.pace())
                         : clauses;
  const TableVersion version = has_later_erasures ? visible->version() : linkage.version;
  const Unit unit{&predicate, predicate.functor(), predicate.scope(), linkage.optimise_last_calls,
                  load_clauses(layer, predicate.functor(), {*visible, version}, scratch)};
  std::unique_ptr<Code> code = compile(unit, LayerLinker(layer, linkage), scratch);
  if (!code) return nullptr;
  code->origin = std::move(clauses);
  if (layer.is_open()) {
    code->charge.add(sizeof(Linkage) + linkage.links.capacity() * sizeof(Link));
    code->linkage = std::make_shared<const Linkage>(std::move(linkage));
  }
  return code;
}

}  // namespace

void CodeCache::publish(const Predicate& predicate, std::unique_ptr<Code> code) const {
  predicate.code_ = std::move(code);
  has_code_ = true;
  predicate.get_writable_start().resume.store(predicate.code_->words.data(),
                                              std::memory_order_release);
}

// Compiling after every added clause would take quadratic time. So a predicate that changes after
// it was called is recompiled only after a number of calls proportional to its size.
void CodeCache::reset_deferred_call_count(Predicate& predicate) {
  const bool was_called =
      predicate.deferred_call_count_ > 0 || predicate.start().resume != &kStub<Op::Prepare>;
  if (!was_called) return;
  const ClauseTable* clauses = predicate.clauses();
  const bool is_large = clauses != nullptr && clauses->size() > kMaxEagerlyRecompiledClauses;
  predicate.deferred_call_count_ =
      is_large ? static_cast<std::ptrdiff_t>(clauses->size() + clauses->stored_cells()) : 0;
}

bool CodeCache::defer_compilation(const Predicate& predicate) {
  std::atomic<std::ptrdiff_t>& count = predicate.deferred_call_count_;
  if (count.load(std::memory_order_relaxed) <= 0 || !is_worth_compiling(predicate)) return false;
  return count.fetch_sub(1, std::memory_order_relaxed) > 1;
}

void CodeCache::prepare(const Predicate& predicate, Heap& heap) {
  const Layer& layer = predicate.layer();
  const auto lock = lock_in_time(layer.get_code_cache().compile_mutex_, heap.pace());
  if (predicate.get_writable_start().resume.load(std::memory_order_relaxed) != &kStub<Op::Prepare>)
    return;
  const Word* entry = &kStub<Op::EnterTable>;
  if (predicate.primitive() != nullptr) {
    entry = &kStub<Op::EnterPrimitive>;
  } else if (predicate.clauses() == nullptr) {
    entry = &kStub<Op::Undefined>;
  } else if (is_worth_compiling(predicate)) {
    heap.spend(predicate.clauses()->stored_cells());
    Linkage linkage{predicate.clauses()->version(), layer.settings().flags.last_call_optimization};
    auto code = compile_clauses(predicate, predicate.shared_clauses(), std::move(linkage), heap);
    if (code) return layer.get_code_cache().publish(predicate, std::move(code));
  }
  predicate.get_writable_start().resume.store(entry, std::memory_order_release);
}

Linkage CodeCache::get_changeable_linkage(const Code& code) {
  Linkage linkage = *static_cast<const Linkage*>(code.linkage.get());
  std::erase_if(linkage.links, [](const Link& link) {
    return link.scope != Scope::User ||
           (link.predicate != nullptr &&
            link.predicate->properties().protection == Protection::Iso);
  });
  return linkage;
}

const Code* CodeCache::restore_code(const Predicate& predicate,
                                    std::shared_ptr<const ClauseTable> clauses,
                                    const Linkage& linkage, bool was_current, Heap& heap) {
  const auto is_same_code = [&](const std::unique_ptr<Code>& code) {
    return code && code->origin == clauses && !code->sites.empty() &&
           code->sites.front().predicate == &predicate && get_changeable_linkage(*code) == linkage;
  };
  if (is_same_code(predicate.code_)) return predicate.code();
  const auto retired = std::ranges::find_if(retired_code_, is_same_code);
  if (retired != retired_code_.end()) return retired->get();

  const bool is_current = was_current && predicate.code() == nullptr &&
                          predicate.clauses() == clauses.get() &&
                          is_valid_linkage(predicate, linkage);
  std::unique_ptr<Code> code = compile_clauses(predicate, std::move(clauses), linkage, heap);
  const Code* compiled = code.get();
  if (code && is_current) {
    publish(predicate, std::move(code));
  } else if (code) {
    retired_code_.push_back(std::move(code));
  }
  return compiled;
}

}  // namespace resolvent
