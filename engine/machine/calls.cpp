// All calls other than direct calls between compiled clauses.
#include "engine/compiler/body.hpp"
#include "engine/compiler/code.hpp"
#include "engine/database/literal_constants.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

// Work charged per primitive call, so that the clock is read every few hundred calls even if a
// primitive reports no work.
constexpr std::size_t kUnitsPerPrimitive = 32;

constexpr Cell kQualified = functor(":"_atom, 2);

// Strips Module: prefixes from `goal`. The innermost prefix determines `scope`.
[[gnu::noinline]] Cell strip_module_prefixes(Heap& heap, Cell goal, Scope& scope) {
  for (std::size_t depth = 0; heap.has_functor(goal, kQualified); goal = heap.arg(goal, 1)) {
    heap.spend(1);
    if (++depth > heap.top()) throw type_error(heap, "acyclic_term", goal);
    const Cell module = heap.arg(goal, 0);
    if (!is_atom(module)) throw expected(heap, "module", module);
    scope = scope_in_module(module, heap.atom_text(module));
  }
  return goal;
}

Cell strip_modules(Heap& heap, Cell goal, Scope& scope) {
  return heap.has_functor(goal, kQualified) ? strip_module_prefixes(heap, goal, scope) : goal;
}

// Whether a lazy primitive's `state` refers to a term that is newer than `mark`.
bool references_new_term(std::span<const Cell> state, const Heap::Mark& mark) {
  return std::ranges::any_of(
      state, [&](Cell cell) { return is_pointer(cell) && index_of(cell) >= mark.top; });
}

}  // namespace

const Site* Machine::look_up(Cell functor, Scope scope) {
  const Layer& layer = host_.layer();
  const Predicate* predicate = layer.find(functor, scope);
  if (scope != Scope::User && (predicate == nullptr || predicate->properties().dynamic)) {
    predicate = layer.find(functor);
  }
  if (predicate == nullptr) {
    note_read(functor);
    return call_handler(functor, "$unknown"_atom);
  }
  if (scope == Scope::User && !is_traced_) {
    workspace_->names[Workspace::get_cache_slot(functor)] = {functor, &predicate->entry()};
  }
  return &predicate->entry();
}

const Site* Machine::call_handler(Cell functor, Cell handler) {
  registers_[0] = heap_.make(functor_name(functor), {registers_, functor_arity(functor)});
  return built_in(resolvent::functor(handler, 1));
}

const Site* Machine::start_clauses(Cell goal) {
  const Predicate* predicate = host_.layer().find(heap_.functor_of(goal));
  if (predicate == nullptr) return &kFailSite;
  if (is_compound(goal)) {
    Stacks::copy_registers(&heap_[Heap::args_of(goal)], registers_, predicate->arity());
  }
  return &predicate->start();
}

const Site* Machine::meta_call(std::size_t arity) {
  Scope scope = Scope::User;
  Cell goal = strip_modules(heap_, heap_.deref(registers_[0]), scope);
  if (!is_callable(goal)) throw expected(heap_, "callable", goal);
  const std::size_t goal_arity = heap_.arity_of(goal);
  const std::size_t extra_count = arity - 1;
  if (goal_arity + extra_count > kMaxPredicateArity)
    throw representation_error(heap_, "max_procedure_arity");
  const Cell name = functor(heap_.name_of(goal), goal_arity + extra_count);
  if (goal_arity == 0) {
    Stacks::copy_registers(registers_ + 1, registers_, extra_count);
  } else {
    volatile Cell* registers = registers_;  // too few cells to justify memmove
    for (std::size_t i = extra_count; i-- > 0;) registers[goal_arity + i] = registers[1 + i];
    Stacks::copy_registers(&heap_[Heap::args_of(goal)], registers_, goal_arity);
  }
  if (!is_connective(name) && name != kQualified) [[likely]] {
    return scope == Scope::User ? find_cached_entry(name) : look_up(name, scope);
  }
  if (extra_count != 0) goal = heap_.make(functor_name(name), {registers_[0], registers_[1]});
  const Body body = prepare_body(heap_, goal);
  if (scope == Scope::User && is_tracing()) return trace_goal(body.goal);
  return run_body(body.goal, make_barrier(body.cuts ? stacks_.choice : 0, scope));
}

// Control constructs are clauses of the built-in library, which call run_body() for their subgoals.
const Site* Machine::run_body(Cell goal, Cell barrier) {
  barrier = heap_.deref(barrier);
  Scope scope = barrier_scope(barrier);
  goal = strip_modules(heap_, heap_.deref(goal), scope);
  if (!is_callable(goal)) throw expected(heap_, "callable", goal);
  barrier = make_barrier(barrier_choice(barrier), scope);
  const auto call_construct = [&](Cell name, std::initializer_list<Cell> parts) {
    std::ranges::copy(parts, registers_);
    registers_[parts.size()] = barrier;
    return built_in(functor(name, parts.size() + 1));
  };
  const auto call_conditional = [&](Cell arrow, Cell else_branch) {
    return call_construct(heap_.name_of(arrow) == "->"_atom ? "$if"_atom : "$soft_if"_atom,
                          {heap_.arg(arrow, 0), heap_.arg(arrow, 1), else_branch});
  };
  const Cell name = heap_.functor_of(goal);
  switch (name) {
    case functor("true"_atom, 0): return stacks_.continuation;
    case functor("!"_atom, 0): return call_construct("$cut"_atom, {});
    case functor(","_atom, 2):
      return call_construct("$and"_atom, {heap_.arg(goal, 0), heap_.arg(goal, 1)});
    case functor("->"_atom, 2):
    case functor("*->"_atom, 2): return call_conditional(goal, "fail"_atom);
    case functor("|"_atom, 2):
    case functor(";"_atom, 2): {
      const Cell left = heap_.arg(goal, 0);
      if (heap_.has_functor(left, functor("->"_atom, 2)) ||
          heap_.has_functor(left, functor("*->"_atom, 2))) {
        return call_conditional(left, heap_.arg(goal, 1));
      }
      return call_construct("$or"_atom, {left, heap_.arg(goal, 1)});
    }
    default: break;
  }
  const std::size_t arity = functor_arity(name);
  if (arity > kMaxPredicateArity) throw representation_error(heap_, "max_procedure_arity");
  if (arity != 0) Stacks::copy_registers(&heap_[Heap::args_of(goal)], registers_, arity);
  return scope == Scope::User && !is_traced_ ? find_cached_entry(name) : look_up(name, scope);
}

ClauseCursor Machine::open_table(const Predicate& predicate) {
  if (predicate.properties().dynamic) note_read(predicate.functor());
  for (Cell& arg : std::span(registers_, predicate.arity())) arg = heap_.deref(arg);
  return {*predicate.clauses(), heap_, registers_};
}

const Site* Machine::next_clause(const Predicate& predicate, ClauseCursor cursor) {
  if (cursor.at_end()) return &kFailSite;
  const std::size_t barrier = stacks_.choice;
  const ClauseRef clause = cursor.take(heap_, registers_);
  if (!cursor.at_end()) {
    cursor.save(get_cursor_registers(predicate));
    push_choice(predicate.retry(), heap_.top(), HeapInternals::trail(heap_).size());
  }
  // A clause without a line was asserted, and so may hold text in place of a constant.
  const Cell body = has_text_constants_ && !clause.is_fact() && clause.line() != 0
                        ? resolve_with_marks(predicate, clause)
                        : clause.resolve(heap_, {registers_, predicate.arity()});
  if (body == kNoCell) return &kFailSite;
  if (body == "true"_atom) return stacks_.continuation;
  if (predicate.scope() == Scope::User)
    return run_rule(predicate, clause, body, make_barrier(barrier));
  return run_body(body, make_barrier(barrier, predicate.scope()));
}

Cell Machine::resolve_with_marks(const Predicate& predicate, ClauseRef clause) {
  const Cell rule = clause.load(heap_, predicate.functor());
  const Cell body = mark_literal_constants(heap_, host_.layer(), heap_.arg(rule, 1));
  for (std::size_t i = 0; i < predicate.arity(); ++i) {
    if (!unify(heap_, heap_.arg(heap_.arg(rule, 0), i), registers_[i])) return kNoCell;
  }
  return body;
}

const Site* Machine::retry_from(const Predicate& predicate, const ClauseCursor& cursor) {
  cursor.save(get_cursor_registers(predicate));
  return &predicate.retry();
}

// A head or guard has woken a goal, which needs a real choice point. So the clause is rerun from
// the clause table, which pushes one.
const Site* Machine::rerun_clause(const Site& site) {
  heap_.undo({mark_heap_top_, mark_trail_top_, stacks_.choice_at(stacks_.choice).heap_top});
  for (Cell& arg : std::span(registers_, site.predicate->arity())) arg = heap_.deref(arg);
  const auto& table = *static_cast<const ClauseTable*>(site.code->origin.get());
  ClauseCursor cursor(table, table.version());
  for (std::uint32_t skipped = 0; skipped < site.clause; ++skipped) cursor.take();
  return next_clause(*site.predicate, cursor);
}

const Site* Machine::call_primitive(const Primitive& primitive, Cell* args, std::size_t arity) {
  if (stacks_.floor != 0 && primitive.purity != Purity::Pure) return join(*site_, 0);
  culprit_ = primitive.functor;
  heap_.spend(kUnitsPerPrimitive);
  Request request(*this, heap_, host_, primitive, args, arity);
  switch (primitive.run(request)) {
    case Outcome::Yes: return &kSucceededSite;
    case Outcome::No: return &kFailSite;
    case Outcome::Raise: return raise(request.term_);
    case Outcome::Yield:
      if (bags_.is_partial()) return join(*site_, stacks_.floor);
      [[fallthrough]];
    default: throw permission_error(heap_, "suspend", "primitive", heap_.make_indicator(culprit_));
  }
}

const Site* Machine::enter_primitive(const Site& entry) {
  const PrimitiveSite& site = *entry.predicate->primitive_site();
  if (!site.traits.lazy) {
    const Site* next = call_primitive(*site.primitive, registers_, entry.arguments);
    return next == &kSucceededSite ? stacks_.continuation : next;
  }
  std::fill(registers_ + entry.arguments, registers_ + site.arguments, kNil);
  return run_lazy(site, true);
}

// As with a compiled clause, the choice point is pushed only after the primitive returns.
const Site* Machine::run_lazy(const PrimitiveSite& site, bool first_call) {
  const Primitive& primitive = *site.primitive;
  if (stacks_.floor != 0 && primitive.purity != Purity::Pure) return join(*site_, 0);
  culprit_ = primitive.functor;
  heap_.spend(kUnitsPerPrimitive);
  Request request(*this, heap_, host_, primitive, registers_, site.predicate->arity());
  request.is_first_call_ = first_call;
  const Heap::Mark mark = heap_.mark();
  const Outcome outcome = primitive.run(request);
  if (outcome == Outcome::YesAndMore) {
    push_choice(site, references_new_term(request.state(), mark) ? heap_.top() : mark.top,
                mark.trail);
    return stacks_.continuation;
  }
  if (outcome == Outcome::NoButMore) {
    references_new_term(request.state(), mark) ? heap_.unbind(mark) : heap_.undo(mark);
    --fuel_;
    return &site;
  }
  commit(mark.trail);
  switch (outcome) {
    case Outcome::Yes: return stacks_.continuation;
    case Outcome::Raise: return raise(request.term_);
    case Outcome::Call: registers_[0] = request.term_; return built_in(functor("call"_atom, 1));
    case Outcome::CallClauses: return start_clauses(request.term_);
    case Outcome::CallAndReturn: return interrupt(site, "call"_atom, request.term_);
    case Outcome::Yield: limit_fuel(-1); return &site;
    case Outcome::Wait: term_ = request.term_; return stop(Stop::Waiting, &site);
    case Outcome::Halt: term_ = request.term_; return stop(Stop::Halted, &kFailSite);
    default: return &kFailSite;
  }
}

const Site* Machine::interrupt(const Site& site, Cell name, Cell argument) {
  if (!site.has_frame) stacks_.push_frame(sizeof(FrameHeader));
  std::size_t count = 0;
  for_each_register(site, [&](Operand) { ++count; });
  stacks_.continuation = &site;
  stacks_.push_frame(sizeof(FrameHeader) + count * kCellBytes);
  count = 0;
  for_each_register(site, [&](Operand operand) {
    stacks_.slot(stacks_.frame, get_slot_operand(count++)) = registers_[operand / kCellBytes];
  });
  stacks_.continuation = &kResumeSite;
  registers_[0] = argument;
  return built_in(functor(name, 1));
}

const Site* Machine::resume() {
  const Site* site = stacks_.header(stacks_.frame).continuation;
  std::size_t count = 0;
  for_each_register(*site, [&](Operand operand) {
    registers_[operand / kCellBytes] = stacks_.slot(stacks_.frame, get_slot_operand(count++));
  });
  stacks_.pop_frame();
  if (!site->has_frame) stacks_.pop_frame();
  return site;
}

}  // namespace resolvent
