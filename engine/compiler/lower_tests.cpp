#include "engine/compiler/body.hpp"
#include "engine/compiler/lowering.hpp"

namespace resolvent {
namespace {

constexpr Op get_binary_op(Cell name) {
  switch (name) {
    case functor("+"_atom, 2): return Op::Add;
    case functor("-"_atom, 2): return Op::Subtract;
    case functor("*"_atom, 2): return Op::Multiply;
    case functor("/"_atom, 2): return Op::Divide;
    case functor("//"_atom, 2): return Op::IntDivide;
    case functor("mod"_atom, 2): return Op::Modulo;
    case functor("/\\"_atom, 2): return Op::BitAnd;
    case functor("\\/"_atom, 2): return Op::BitOr;
    case functor("<<"_atom, 2): return Op::ShiftLeft;
    case functor(">>"_atom, 2): return Op::ShiftRight;
    default: return Op::Apply;
  }
}

}  // namespace

const PathFacts::KnownFunctor* Lowering::find_known_functor(Cell term) {
  return is_var(term) ? path_.facts->find(get_location(term).reg) : nullptr;
}

void Lowering::test_type(const Goal& goal) {
  const Cell term = heap_.arg(goal.term, 0);
  if (const PathFacts::KnownFunctor* known_functor = find_known_functor(term)) {
    if ((get_key_type(known_functor->key) & goal.set) == 0) emit_fail();
    return;
  }
  emit(
      {.op = Op::HasType, .uses = {load_value(term)}, .labels = {fail_label_}, .number = goal.set});
}

void Lowering::test_identical(const Goal& goal) {
  Cell left = heap_.arg(goal.term, 0);
  Cell right = heap_.arg(goal.term, 1);
  if (!is_pointer(left)) std::swap(left, right);
  const bool expects_identical = goal.set != 0;
  if (is_pointer(right)) {
    const Regs operands{load_value(left), load_value(right)};
    emit({.op = Op::Identical, .uses = operands, .labels = {fail_label_}, .number = goal.set});
  } else if (const PathFacts::KnownFunctor* known_functor = find_known_functor(left)) {
    if ((known_functor->key == right) != expects_identical) emit_fail();
  } else {
    emit({.op = expects_identical ? Op::IsConst : Op::IsNotConst,
          .uses = {load_value(left)},
          .labels = {fail_label_},
          .cell = right});
  }
}

void Lowering::test_unifiable(const Goal& goal, bool keep) {
  const Reg unified = ir_.new_temporary();
  const Regs operands{load_value(heap_.arg(goal.term, 0)), load_value(heap_.arg(goal.term, 1))};
  emit({.op = Op::TryUnify, .defs = {unified}, .uses = operands, .number = keep ? 1 : 0});
  emit({.op = Op::IsConst,
        .uses = {unified},
        .labels = {fail_label_},
        .cell = keep ? "true"_atom : "false"_atom});
}

void Lowering::test_term_order(const Goal& goal) {
  const Reg order = ir_.new_temporary();
  const Regs operands{load_value(heap_.arg(goal.term, 0)), load_value(heap_.arg(goal.term, 1))};
  emit({.op = Op::Order, .defs = {order}, .uses = operands});
  const bool strict = (goal.set & kEqual) == 0;
  const bool less = (goal.set & kLess) != 0;
  emit({.op = strict ? Op::IsConst : Op::IsNotConst,
        .uses = {order},
        .labels = {fail_label_},
        .cell = strict == less ? "<"_atom : ">"_atom});
}

void Lowering::test_comparison(const Goal& goal) {
  Cell left = heap_.arg(goal.term, 0);
  Cell right = heap_.arg(goal.term, 1);
  const auto make_comparand = [this](Cell term) {
    return is_var(term) ? Comparand{.reg = get_location(term).reg} : Comparand{.constant = term};
  };
  const OrderSet possible = path_.facts->orders(make_comparand(left), make_comparand(right));
  if ((possible & ~goal.set) == 0) return;
  if ((possible & goal.set) == 0) return emit_fail();

  OrderSet orders = goal.set;
  if (is_small_int(left)) {
    std::swap(left, right);
    orders = swap_order_operands(orders);
  }
  Instruction test{
      .op = Op::CompareInt, .uses = {lower_operand(left, 0)}, .cell = right, .number = orders};
  if (!is_small_int(right)) {
    test.op = Op::Compare;
    test.uses.push_back(lower_operand(right, 0));
  }
  test.labels = {fail_label_};
  emit(std::move(test));
}

void Lowering::emit_with_result(Cell result, Instruction instruction) {
  const Reg reg =
      is_first_occurrence(result) ? define_variable(get_variable(result)) : ir_.new_temporary();
  instruction.defs = {reg};
  emit(std::move(instruction));
  match(reg, result);
}

void Lowering::lower_is(const Goal& goal) {
  const Cell result = heap_.arg(goal.term, 0);
  const Cell expression = heap_.arg(goal.term, 1);
  if (heap_.is_number(expression)) return unify(result, expression);
  emit_with_result(result, lower_operation(expression, 0));
}

Reg Lowering::lower_operand(Cell expression, std::size_t depth) {
  if (!is_callable(expression)) return load_value(expression);
  Instruction instruction = lower_operation(expression, depth + 1);
  instruction.defs = {ir_.new_temporary()};
  return emit(std::move(instruction)).defs[0];
}

Instruction Lowering::lower_operation(Cell expression, std::size_t depth) {
  // A constant whose function is known at compile time never reaches the evaluator, and needs no
  // wrapper.
  if (heap_.has_functor(expression, kLiteralConstant) && depth < kMaxNesting) {
    const Cell name = heap_.arg(expression, 0);
    if (is_atom(name) && compilation_.linker.function(functor(name, 0)) != nullptr) {
      expression = name;
    }
  }
  const Function* function = is_callable(expression) && depth < kMaxNesting
                                 ? compilation_.linker.function(heap_.functor_of(expression))
                                 : nullptr;
  if (function == nullptr) return {.op = Op::Evaluate, .uses = {load_value(expression)}};

  Instruction result{.op = get_binary_op(heap_.functor_of(expression)), .address = function};
  std::size_t operand_count = heap_.arity_of(expression);
  if ((result.op == Op::Add || result.op == Op::Subtract) &&
      is_small_int(heap_.arg(expression, 1))) {
    const std::int64_t increment = small_int_value(heap_.arg(expression, 1));
    // X - 0 keeps the sign of a zero, which X + 0 does not.
    if (increment > 0) {
      result = {.op = Op::AddInt,
                .cell = small_int(result.op == Op::Add ? increment : -increment),
                .address = compilation_.linker.function(functor("+"_atom, 2))};
      operand_count = 1;
    }
  }
  for (std::size_t i = 0; i < operand_count; ++i) {
    result.uses.push_back(lower_operand(heap_.arg(expression, i), depth));
  }
  return result;
}

}  // namespace resolvent
