#include "engine/library/clpfd/residuals.hpp"

#include "engine/library/clpfd/expressions.hpp"
#include "engine/library/clpfd/functions.hpp"
#include "engine/library/clpfd/long_sum.hpp"

namespace resolvent::fd {
namespace {

bool is_residual(Propagator self) {
  if (self.status() == Propagator::kEntailed) return false;
  switch (self.kind()) {
    case Kind::Differ: return is_var(self[0]) && is_var(self[1]);
    case Kind::Order: return is_var(self.data());
    default: return self.kind() < Kind::AllDifferent || self.goal() != kNil;
  }
}

// Puts the addends with the same sign as the first on the left, and the other addends and the
// constant on the right.
Cell make_comparison_goal(Heap& heap, Comparison comparison) {
  auto& [relation, sum] = comparison;
  std::string_view name = relation == Relation::Equal ? "#=" : "#\\=";
  const bool is_flipped = !sum.addends.empty() && sum.addends[0].factor < 0;
  if (relation == Relation::AtMost) {
    const bool is_strict = sum.constant == 1 && sum.addends.size() > 1;
    if (is_strict) sum.constant = sum.constant - 1;
    name = is_strict ? (is_flipped ? "#>" : "#<") : (is_flipped ? "#>=" : "#=<");
  }
  if (is_flipped) sum.negate();
  Cell left = kNoCell;
  Cell right = kNoCell;
  for (const auto [factor, var] : sum.addends) {
    const Cell term = abs(factor) == 1 ? var : heap.make("*"_atom, {abs(factor).cell(), var});
    Cell& side = factor > 0 ? left : right;
    side = side == kNoCell ? term : heap.make("+"_atom, {side, term});
  }
  if (right == kNoCell) {
    right = (-sum.constant).cell();
  } else if (sum.constant != 0) {
    right = heap.make(sum.constant < 0 ? "+"_atom : "-"_atom, {right, abs(sum.constant).cell()});
  }
  return heap.make(name, {left == kNoCell ? small_int(0) : left, right});
}

Cell make_reified_goal(Heap& heap, Cell formula, Cell truth) {
  return truth == small_int(1) ? formula : heap.make("#<==>", {formula, truth});
}

Cell make_function_goal(Heap& heap, const Application& a) {
  const Cell expression = a.expression(heap);
  const Cell equation = heap.make("#=", {expression, a.result});
  if (a.defined == small_int(1)) return equation;
  const Cell has_value =
      make_reified_goal(heap, heap.make("#=", {expression, expression}), a.defined);
  const Cell otherwise = heap.make("#\\/", {a.defined, heap.make("#=", {a.result, small_int(0)})});
  return heap.make(
      "#/\\",
      {heap.make("#/\\", {has_value, make_reified_goal(heap, equation, a.defined)}), otherwise});
}

Cell make_residual_goal(Store& store, Propagator self) {
  Heap& heap = store.heap();
  switch (self.kind()) {
    case Kind::Differ:
    case Kind::Offset:
    case Kind::Linear: return make_comparison_goal(heap, read_propagator_comparison(store, self));
    case Kind::ReifiedLinear:
      return make_reified_goal(heap,
                               make_comparison_goal(heap, read_propagator_comparison(store, self)),
                               get_truth(self));
    case Kind::Function: return make_function_goal(heap, Application(self));
    case Kind::Connective:
      return make_reified_goal(heap, make_connective_formula(heap, self), self[3]);
    case Kind::ReifiedMembership: {
      const Cell domain = Domain::read(heap, self[1]).term();
      return make_reified_goal(heap, heap.make("in", {self[0], domain}), self[2]);
    }
    default: return self.goal();
  }
}

}  // namespace

std::int64_t get_degree(Heap& heap, Variable variable) {
  std::int64_t count = 0;
  for (const Event event : kEvents) {
    variable.for_each_watcher(
        event, [&](Cell watcher) { count += is_residual(get_constraint(heap, watcher)) ? 1 : 0; });
  }
  return count;
}

Cell make_residual_goals(Store& store, Cell var, Cell tail) {
  Heap& heap = store.heap();
  const Variable variable = store.variable(var);
  const Domain domain = variable.domain();
  const bool is_domain_redundant =
      domain == Domain(Range::all(heap)) && get_degree(heap, variable) != 0;
  for (const Event event : kEvents) {
    variable.for_each_watcher(event, [&](Cell watcher) {
      const Propagator self = get_constraint(heap, watcher);
      if (self.status() == Propagator::kReported || !is_residual(self)) return;
      self.set_status(Propagator::kReported);
      tail = heap.make_pair(make_residual_goal(store, self), tail);
    });
  }
  return is_domain_redundant ? tail : heap.make_pair(heap.make("in", {var, domain.term()}), tail);
}

}  // namespace resolvent::fd
