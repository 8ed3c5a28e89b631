#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {
namespace {

// Without this limit, X #> Y, Y #> X, X #> 0 would raise the bounds indefinitely.
constexpr std::uint8_t kMaxInfiniteChanges = 8;
// After this many changes, control returns to the machine for pauses, garbage collection and
// alarms.
constexpr std::size_t kMaxChangesPerRun = 8192;
constexpr Cell kLastInQueue = "true"_atom;

bool propagate(Store& store, Propagator self) {
  switch (self.kind()) {
    case Kind::Differ: return propagate_differ(store, self);
    case Kind::Offset: return propagate_offset(store, self);
    case Kind::Linear: return propagate_linear(store, self);
    case Kind::ReifiedLinear: return propagate_reified_linear(store, self);
    case Kind::SumBlock: return propagate_sum_block(store, self);
    case Kind::Function: return propagate_function(store, self);
    case Kind::Connective: return propagate_connective(store, self);
    case Kind::ReifiedMembership: return propagate_reified_membership(store, self);
    case Kind::AllDifferent: return propagate_all_different(store, self);
    case Kind::Disjunctive: return propagate_disjunctive(store, self);
    case Kind::Element: return propagate_element(store, self);
    case Kind::Lexicographic: return propagate_lexicographic(store, self);
    case Kind::Order: return propagate_order(store, self);
    case Kind::Table: return propagate_table(store, self);
    case Kind::AllDistinct: return propagate_all_distinct(store, self);
    case Kind::Cardinality: return propagate_cardinality(store, self);
    case Kind::Circuit: return propagate_circuit(store, self);
    case Kind::Cumulative: return propagate_cumulative(store, self);
  }
  return false;
}

}  // namespace

Cell Store::constrain(Cell var) {
  const Cell state = Variable::make_state(heap_);
  put_attribute(heap_, var, kDomainKey, state);
  return state;
}

Cell Store::new_variable() {
  const Cell var = heap_.new_attvar(kNil);
  constrain(var);
  return var;
}

void Store::check_integer(Cell term) const {
  if (!heap_.is_integer(term)) throw type_error(heap_, "integer", term);
}

bool Store::narrow(Cell term, Range allowed) {
  term = heap_.deref(term);
  if (!is_var(term)) return allowed.contains(value(term));
  const Variable state = variable(term);
  Range range = state.range();
  const bool raises_low = range.low < allowed.low;
  const bool lowers_high = allowed.high < range.high;
  if (!raises_low && !lowers_high) return true;
  range = range & allowed;
  if (range.empty()) return false;
  if (state.may_have_holes()) {
    if (raises_low) range.low = state.next_member(range.low);
    if (range.empty()) return false;
    if (lowers_high && !range.is_singleton()) range.high = state.previous_member(range.high);
  }
  if (range.is_singleton() && !range.is_finite()) return false;
  if (!range.is_singleton()) state.set_range(range);
  on_domain_changed(term, state, range, Event::Bounds);
  return true;
}

bool Store::remove(Cell term, Bound member) {
  term = heap_.deref(term);
  if (!is_var(term)) return value(term) != member;
  const Variable state = variable(term);
  const Range range = state.range();
  if (!range.contains(member)) return true;
  if (member == range.low) return narrow(term, {member + 1, range.high});
  if (member == range.high) return narrow(term, {range.low, member - 1});
  if (state.remove_value(member)) on_domain_changed(term, state, range, Event::Domain);
  return true;
}

bool Store::remove_range(Cell term, Range values) {
  term = heap_.deref(term);
  if (!is_var(term)) return !values.contains(value(term));
  const Variable state = variable(term);
  const Range range = state.range();
  values = values & range;
  if (values.empty()) return true;
  if (values.low == range.low) return values.high != range.high && at_least(term, values.high + 1);
  if (values.high == range.high) return at_most(term, values.low - 1);
  if (state.add_hole(values)) on_domain_changed(term, state, range, Event::Domain);
  return true;
}

bool Store::restrict(Cell term, const Domain& allowed) {
  if (allowed.range_count() == 1) return narrow(term, allowed.hull());
  term = heap_.deref(term);
  if (is_var(term) && variable(term).has_many_holes(allowed.range_count())) {
    return std::ranges::all_of(allowed.complement(),
                               [&](Range values) { return remove_range(term, values); });
  }
  const Domain before = domain(term);
  const Domain after = before & allowed;
  if (after.empty()) return false;
  if (after == before) return true;
  term = heap_.deref(term);
  const Variable state = variable(term);
  state.set_domain(after);
  on_domain_changed(term, state, after.hull(),
                    after.hull() == before.hull() ? Event::Domain : Event::Bounds);
  return true;
}

bool Store::equate(Cell left, Cell right) {
  left = heap_.deref(left);
  right = heap_.deref(right);
  if (!is_var(left)) return fix(right, value(left));
  if (!is_var(right)) return fix(left, value(right));
  variable(left);
  variable(right = heap_.deref(right));
  left = heap_.deref(left);
  right = heap_.deref(right);
  if (left == right) return true;
  if (left < right) std::swap(left, right);
  const Variable state = variable(left);
  bind(left, right);
  return transfer(state, right);
}

bool Store::transfer(Variable from, Cell term) {
  wake(from, Event::Value);
  term = heap_.deref(term);
  if (!is_var(term)) return from.contains(value(term));
  const Variable state = variable(term);
  // A propagator that watches both variables is in the lists of both.
  for (const Event event : kEvents) {
    from.for_each_watcher(event, [&](Cell watcher) {
      if (Propagator(heap_, watcher).status() == Propagator::kAlive) {
        state.add_watcher(event, watcher);
      }
    });
  }
  return restrict(term, from.domain());
}

void Store::bind(Cell var, Cell term) {
  var = heap_.deref(var);
  remove_attribute(heap_, var, kDomainKey);
  heap_.bind(var, term);
}

void Store::on_domain_changed(Cell var, Variable state, Range range, Event event) {
  if (range.is_singleton()) {
    bind(var, range.low.cell());
    event = Event::Value;
  }
  if (range.is_finite()) {
    ++finite_change_count_;
  } else {
    if (!infinite_change_counts_) infinite_change_counts_.emplace();
    std::uint8_t& count = (*infinite_change_counts_)[heap_.deref(var)];
    if (count == kMaxInfiniteChanges) return;
    ++count;
  }
  wake(state, event);
}

void Store::wake(Variable state, Event event) {
  for (const Event watched : kEvents) {
    if (watched < event || state.watchers(watched) == kNil) continue;
    state.for_each_watcher(watched, [this](Cell watcher) { schedule(watcher); });
  }
}

Cell Store::make_propagator(Kind kind, std::span<const Cell> args) {
  const std::size_t arity = Propagator::kHeader + args.size();
  if (arity > kMaxArity) throw representation_error(heap_, "max_arity");
  heap_.spend(arity);
  const std::size_t index = heap_.allocate(1 + arity);
  Cell* cell = std::ranges::copy(
                   std::array{functor("p"_atom, arity), small_int(static_cast<std::int64_t>(kind)),
                              Propagator::kAlive, kNil},
                   &heap_[index])
                   .out;
  for (const Cell arg : args) *cell++ = heap_.deref(arg);
  return pointer_to(index, Tag::Struct);
}

void Store::post(Kind kind, Event event, std::span<const Cell> args, std::size_t first_watched) {
  const Cell propagator = make_propagator(kind, args);
  for (const Cell arg : args.subspan(first_watched)) add_watcher(arg, event, propagator);
  schedule(propagator);
}

void Store::schedule(Cell propagator) {
  const Propagator view(heap_, propagator);
  if (view.next() != kNil || view.status() != Propagator::kAlive) return;
  Queue& queue = queues_[view.kind() >= Kind::Table ? 1 : 0];
  view.next() = kLastInQueue;
  (queue.first == kNoCell ? queue.first : Propagator(heap_, queue.last).next()) = propagator;
  queue.last = propagator;
}

Cell Store::dequeue() {
  Queue& queue = queues_[queues_[0].first == kNoCell ? 1 : 0];
  if (queue.first == kNoCell) return kNoCell;
  const Cell next = std::exchange(Propagator(heap_, queue.first).next(), kNil);
  return std::exchange(queue.first, next == kLastInQueue ? kNoCell : next);
}

Cell Store::run() {
  while (finite_change_count_ < kMaxChangesPerRun) {
    const Cell next = dequeue();
    if (next == kNoCell) return kNil;
    const Propagator self(heap_, next);
    heap_.spend(self.size());
    if (self.status() == Propagator::kAlive && !propagate(*this, self)) return kNoCell;
  }
  WorkStack pending(heap_);
  for (Cell next = dequeue(); next != kNoCell; next = dequeue()) pending.push(next);
  return heap_.make_list(pending.cells());
}

Outcome Store::finish(bool is_consistent) {
  const Cell pending = is_consistent ? run() : kNoCell;
  if (pending == kNoCell) return Outcome::No;
  if (pending != kNil) wake_later(heap_, kPropagationKey, pending);
  return Outcome::Yes;
}

}  // namespace resolvent::fd
