// The slow paths of instructions. Both tiers call these.
#include "engine/machine/evaluate.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/compare.hpp"
#include "engine/term/numbers.hpp"

namespace resolvent {
namespace {

constexpr Cell get_comparison_name(OrderSet orders) {
  switch (orders) {
    case kLess: return "<"_atom;
    case kGreater: return ">"_atom;
    case kEqual: return "=:="_atom;
    case kLess | kEqual: return "=<"_atom;
    case kGreater | kEqual: return ">="_atom;
    default: return "=\\="_atom;
  }
}

}  // namespace

Cell Machine::evaluate_term(Cell expression) {
  culprit_ = functor("is"_atom, 2);
  return evaluate(heap_, host_, expression);
}

Cell Machine::calculate(const Function& function, std::span<Cell> operands, const Site*& handler) {
  for (Cell& operand : operands) operand = evaluate_term(operand);
  Cell ball = kNoCell;
  const Cell result = apply_function(heap_, host_, function, operands, ball);
  if (result == kNoCell) handler = raise(ball);
  return result;
}

bool Machine::compare_values(Cell left, Cell right, OrderSet orders) {
  culprit_ = functor(get_comparison_name(orders), 2);
  left = evaluate(heap_, host_, left);
  right = evaluate(heap_, host_, right);
  if (is_box(left)) heap_.spend(box_cells(heap_[index_of(left)]));
  const std::partial_ordering order = compare_numbers(heap_, left, right);
  if (order == std::partial_ordering::unordered) return (orders & kUnordered) != 0;
  if (std::is_eq(order)) return (orders & kEqual) != 0;
  return (orders & (std::is_lt(order) ? kLess : kGreater)) != 0;
}

Cell Machine::order_terms(Cell left, Cell right) {
  const bool iso = host_.layer().settings().flags.iso();
  return get_order_atom(
      compare_terms(heap_, left, right, iso ? NumberOrder::Iso : NumberOrder::ByValue), 0);
}

const Site* Machine::test_unifiable(const Site& site, Cell left, Cell right, bool keep,
                                    Cell& result) {
  const Heap::Mark mark = heap_.mark();
  const bool unified = unify(heap_, left, right);
  const bool has_wakeups = unified && heap_.has_wakeups();
  if (unified && keep && !has_wakeups) {
    commit(mark.trail);
  } else {
    heap_.undo(mark);
  }
  result = unified ? "true"_atom : "false"_atom;
  if (!has_wakeups) return nullptr;
  result = heap_.new_var();
  const Cell goal = heap_.make(keep ? "$try_unify"_atom : "$can_unify"_atom, {left, right, result});
  return interrupt(site, "call"_atom, heap_.make(":"_atom, {kInternalModule, goal}));
}

}  // namespace resolvent
