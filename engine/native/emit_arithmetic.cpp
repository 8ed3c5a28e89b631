// The arithmetic fast paths: those of machine/evaluate.hpp, plus min, max, abs and negation.
#include "engine/machine/evaluate.hpp"
#include "engine/native/translator.hpp"

namespace resolvent {
namespace {

using x86::CondCode;
using x86::rax;
using x86::rcx;
using x86::rdx;

constexpr int kIntTag = static_cast<int>(Tag::Int);

// The condition under which a comparison of integers fails.
CondCode get_failure_condition(OrderSet orders) {
  switch (orders & ~kUnordered) {
    case kLess: return CondCode::kGE;
    case kGreater: return CondCode::kLE;
    case kEqual: return CondCode::kNE;
    case kLess | kEqual: return CondCode::kG;
    case kGreater | kEqual: return CondCode::kL;
    default: return CondCode::kE;
  }
}

bool has_float_path(const Decoded& instruction) {
  return instruction.op == Op::Add || instruction.op == Op::Subtract ||
         instruction.op == Op::Multiply || instruction.op == Op::Divide ||
         instruction.op == Op::Compare;
}

}  // namespace

void Translator::emit_with_fallback(const Decoded& instruction,
                                    const std::function<void(const AsmLabel&)>& emit_integer_path) {
  if (speculate_ && !instruction.site->wide.load(std::memory_order_relaxed)) {
    return emit_integer_path(get_deopt_label());
  }
  const AsmLabel done = asm_.newLabel();
  const AsmLabel slow = emit_cold_step(done);
  TypeState result_state = type_state_;
  if (has_float_path(instruction)) {
    const AsmLabel not_float = asm_.emit_cold_path([&] {
      emit_integer_path(slow);
      asm_.jmp(done);
    });
    type_state_ = result_state;
    emit_float_operation(instruction, not_float);
  } else {
    emit_integer_path(slow);
  }
  asm_.bind(done);
  type_state_ = std::move(result_state);
  for (const Operand def : instruction.defs) type_state_.define(def);
}

Translator::Operands Translator::load_small_integers(const Decoded& instruction,
                                                     const AsmLabel& fallback) {
  Operands operands{emit_tag_check(instruction.uses[0], Tag::Int, rax, fallback), rcx};
  const Cell right =
      instruction.uses.size() == 1 ? instruction.cell : type_state_[instruction.uses[1]].constant;
  constexpr std::int64_t kImmediateLimit = std::int64_t{1} << 27;
  if (is_small_int(right) && std::abs(small_int_value(right)) < kImmediateLimit) {
    operands.constant = small_int_value(right);
  } else if (instruction.uses.size() == 1) {
    asm_.mov(rcx, bits(right));
  } else {
    operands.right = emit_tag_check(instruction.uses[1], Tag::Int, rcx, fallback);
  }
  return operands;
}

// The result is computed in rdx, so that an overflow leaves the operands unchanged.
void Translator::emit_integer_operation(const Decoded& instruction, const AsmLabel& fallback) {
  const auto [left, right, constant] = load_small_integers(instruction, fallback);
  const auto load_right_cell = [&, right = right, constant = constant] {
    if (constant) asm_.mov(right, bits(small_int(*constant)));
    return right;
  };
  const bool is_addition = instruction.op == Op::Add || instruction.op == Op::AddInt;
  if (constant && (is_addition || instruction.op == Op::Subtract)) {
    asm_.mov(rdx, left);
    asm_.add(rdx, (is_addition ? *constant : -*constant) * int{kCellBytes});
    asm_.jo(fallback);
    return write(instruction.defs[0], rdx, {Tag::Int});
  }
  asm_.lea(rdx, x86::ptr(left, -kIntTag));
  switch (instruction.op) {
    case Op::BitAnd: asm_.and_(rdx, load_right_cell()); break;
    case Op::BitOr: asm_.or_(rdx, load_right_cell()); break;
    case Op::Subtract:
      asm_.lea(rcx, x86::ptr(right, -kIntTag));
      asm_.sub(rdx, rcx);
      asm_.jo(fallback);
      break;
    case Op::Multiply:
      if (constant) {
        asm_.imul(rdx, rdx, *constant);
      } else {
        asm_.mov(rcx, right);
        asm_.sar(rcx, 3);
        asm_.imul(rdx, rcx);
      }
      asm_.jo(fallback);
      break;
    case Op::ShiftLeft:
    case Op::ShiftRight:
      asm_.mov(rcx, load_right_cell());
      asm_.sar(rcx, 3);
      asm_.cmp(rcx, 62);
      asm_.ja(fallback);
      if (instruction.op == Op::ShiftRight) {
        asm_.sar(rdx, x86::cl);
        asm_.and_(rdx, -8);
      } else {
        asm_.mov(x86::eax, 1);
        asm_.shl(rax, x86::cl);
        asm_.imul(rdx, rax);
        asm_.jo(fallback);
      }
      break;
    default: asm_.add(rdx, right); asm_.jo(fallback);
  }
  if (!is_addition) asm_.or_(rdx, kIntTag);
  write(instruction.defs[0], rdx, {Tag::Int});
}

void Translator::emit_integer_division(const Decoded& instruction, const AsmLabel& fallback) {
  const auto [left, right, constant] = load_small_integers(instruction, fallback);
  const bool modulo = instruction.op == Op::Modulo;
  if (modulo && constant > 0 && std::has_single_bit(static_cast<unsigned>(*constant))) {
    asm_.mov(rdx, left);
    asm_.and_(rdx, *constant * int{kCellBytes} - 1);
    return write(instruction.defs[0], rdx, {Tag::Int});
  }
  if (constant) {
    asm_.mov(rcx, *constant);
  } else {
    asm_.mov(rcx, right);
    asm_.sar(rcx, 3);
  }
  asm_.test(rcx, rcx);
  asm_.jle(fallback);
  asm_.mov(rax, left);
  asm_.sar(rax, 3);
  asm_.cqo();
  asm_.idiv(rcx);
  if (modulo) {
    asm_.mov(rax, rdx);
    asm_.add(rdx, rcx);
    asm_.test(rax, rax);
    asm_.cmovs(rax, rdx);
  }
  asm_.lea(rdx, x86::ptr(std::uint64_t{kIntTag}, rax, 3));
  write(instruction.defs[0], rdx, {Tag::Int});
}

bool Translator::emit_integer_function(const Decoded& instruction) {
  const Cell name = static_cast<const Function*>(instruction.address)->functor;
  const bool is_min = name == functor("min"_atom, 2);
  const bool is_abs = name == functor("abs"_atom, 1);
  if (is_min || name == functor("max"_atom, 2)) {
    emit_with_fallback(instruction, [&](const AsmLabel& fallback) {
      const x86::Gp left = emit_tag_check(instruction.uses[0], Tag::Int, rax, fallback);
      const x86::Gp right = emit_tag_check(instruction.uses[1], Tag::Int, rcx, fallback);
      asm_.mov(rdx, left);
      asm_.cmp(left, right);
      asm_.cmov(is_min ? CondCode::kG : CondCode::kL, rdx, right);
      write(instruction.defs[0], rdx, {Tag::Int});
    });
  } else if (is_abs || name == functor("-"_atom, 1)) {
    emit_with_fallback(instruction, [&](const AsmLabel& fallback) {
      const x86::Gp value = emit_tag_check(instruction.uses[0], Tag::Int, rax, fallback);
      asm_.mov(rdx, 2 * kIntTag);
      asm_.sub(rdx, value);
      asm_.jo(fallback);
      if (is_abs) asm_.cmovs(rdx, value);
      write(instruction.defs[0], rdx, {Tag::Int});
    });
  } else {
    return false;
  }
  return true;
}

void Translator::emit_integer_comparison(const Decoded& instruction, const AsmLabel& fallback) {
  const auto [left, right, constant] = load_small_integers(instruction, fallback);
  if (constant) {
    asm_.compare(left, small_int(*constant), rcx);
  } else {
    asm_.cmp(left, right);
  }
  if (instruction.op == Op::SwitchOrder) return;
  asm_.j(get_failure_condition(instruction.number), get_branch_label(instruction.labels[0]));
}

// rcx holds kFloatBias.
void Translator::load_float(Operand operand, const x86::Xmm& value, const AsmLabel& fallback) {
  const x86::Gp cell = deref(operand, rax);
  asm_.test_tag(cell, Tag::Float, rdx);
  asm_.jnz(fallback);
  asm_.mov(rdx, cell);
  asm_.ror(rdx, kFloatRotation);
  asm_.sub(rdx, rcx);
  asm_.movq(value, rdx);
}

void Translator::emit_float_operation(const Decoded& instruction, const AsmLabel& fallback) {
  asm_.mov(rcx, kFloatBias);
  load_float(instruction.uses[0], x86::xmm0, fallback);
  load_float(instruction.uses[1], x86::xmm1, fallback);
  switch (instruction.op) {
    case Op::Add: asm_.addsd(x86::xmm0, x86::xmm1); break;
    case Op::Subtract: asm_.subsd(x86::xmm0, x86::xmm1); break;
    case Op::Multiply: asm_.mulsd(x86::xmm0, x86::xmm1); break;
    case Op::Divide:
      asm_.movaps(x86::xmm2, x86::xmm0);
      asm_.divsd(x86::xmm0, x86::xmm1);
      break;
    default: {
      asm_.ucomisd(x86::xmm0, x86::xmm1);
      asm_.jp(fallback);
      const AsmLabel on_failure = get_branch_label(instruction.labels[0]);
      if ((instruction.number & kLess) == 0) asm_.jb(on_failure);
      if ((instruction.number & kEqual) == 0) asm_.je(on_failure);
      if ((instruction.number & kGreater) == 0) asm_.ja(on_failure);
      return;
    }
  }
  asm_.movq(rax, x86::xmm0);
  asm_.add(rax, rcx);
  asm_.rol(rax, kFloatRotation);
  asm_.lea(rdx.r32(), x86::ptr(rax, -kModerateFloatBits));
  asm_.test(rdx.r8(), kModerateFloatMask);
  // As in try_small_arithmetic, the only other result that the fast path accepts is a zero that is
  // not an underflow.
  const AsmLabel accepted = asm_.newLabel();
  asm_.jnz(asm_.emit_cold_path([&] {
    if (instruction.op == Op::Divide) asm_.orps(x86::xmm0, x86::xmm2);
    asm_.movq(rdx, x86::xmm0);
    asm_.add(rdx, rdx);
    asm_.jz(accepted);
    asm_.jmp(fallback);
  }));
  asm_.bind(accepted);
  write(instruction.defs[0], rax);
}

void Translator::emit_order(const Decoded& instruction) {
  const AsmLabel done = asm_.newLabel();
  const TypeState saved_state = type_state_;
  const AsmLabel slow = emit_cold_step(done);
  const x86::Gp left = emit_tag_check(instruction.uses[0], Tag::Int, rax, slow);
  const x86::Gp right = emit_tag_check(instruction.uses[1], Tag::Int, rcx, slow);
  asm_.cmp(left, right);
  asm_.mov(rdx, bits("="_atom));
  asm_.mov(rax, bits("<"_atom));
  asm_.cmovl(rdx, rax);
  asm_.mov(rax, bits(">"_atom));
  asm_.cmovg(rdx, rax);
  type_state_ = saved_state;
  write(instruction.defs[0], rdx, {Tag::Symbol});
  asm_.bind(done);
}

bool Translator::emit_arithmetic(const Decoded& instruction) {
  const auto emit_using = [&](void (Translator::*emit_integers)(const Decoded&, const AsmLabel&)) {
    emit_with_fallback(instruction, [&](const AsmLabel& fallback) {
      (this->*emit_integers)(instruction, fallback);
    });
  };
  switch (instruction.op) {
    case Op::Evaluate:
      emit_with_fallback(instruction, [&](const AsmLabel& fallback) {
        write(instruction.defs[0], emit_tag_check(instruction.uses[0], Tag::Int, rax, fallback),
              {Tag::Int});
      });
      break;
    case Op::AddInt:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::BitAnd:
    case Op::BitOr:
    case Op::ShiftLeft:
    case Op::ShiftRight: emit_using(&Translator::emit_integer_operation); break;
    case Op::Divide:
      emit_with_fallback(instruction, [this](const AsmLabel& fallback) { asm_.jmp(fallback); });
      break;
    case Op::IntDivide:
    case Op::Modulo: emit_using(&Translator::emit_integer_division); break;
    case Op::Apply: return emit_integer_function(instruction);
    case Op::Compare:
    case Op::CompareInt: emit_using(&Translator::emit_integer_comparison); break;
    case Op::Order: emit_order(instruction); break;
    case Op::SwitchOrder: {
      const TypeState saved_state = type_state_;
      emit_integer_comparison(instruction, get_branch_label(instruction.next));
      const auto& labels = instruction.labels;
      if (labels[0] == labels[1]) {
        asm_.jle(get_branch_label(labels[0]));
      } else {
        asm_.jl(get_branch_label(labels[0]));
        if (labels[1] != labels[2]) asm_.je(get_branch_label(labels[1]));
      }
      asm_.jmp(get_branch_label(labels[2]));
      type_state_ = saved_state;
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace resolvent
