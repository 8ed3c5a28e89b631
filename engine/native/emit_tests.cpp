// Tests on terms that bind nothing.
#include "engine/native/translator.hpp"
#include "engine/term/predefined_atoms.hpp"

namespace resolvent {

using x86::rax;
using x86::rcx;
using x86::rdx;

void Translator::emit_type_test(const Decoded& instruction) {
  const Operand operand = instruction.uses[0];
  unsigned tags = 0;
  for (unsigned tag = 0; tag < 8; ++tag) {
    if ((unboxed_type(Cell{tag}) & instruction.number) != 0) tags |= 1U << tag;
  }
  // Unless the test accepts all box kinds or none, the interpreter examines the header.
  constexpr TypeSet kBoxed = kIntegerType | kFloatType | kStringType;
  const TypeSet boxes = instruction.number & kBoxed;
  if (boxes == kBoxed) tags |= 1U << static_cast<unsigned>(Tag::Box);

  const AsmLabel done = asm_.newLabel();
  const x86::Gp term = deref(operand, rax);
  AsmLabel on_failure = get_branch_label(instruction.labels[0]);
  if (boxes != 0 && boxes != kBoxed) {
    on_failure = asm_.emit_cold_path([&] {
      asm_.test_tag(term, Tag::Box, rdx);
      asm_.jnz(on_failure);
      emit_interpreter_step();
      asm_.jmp(done);
    });
  }
  // `bt` selects the bit by the cell's low five bits, so the 8-bit mask is repeated four times.
  asm_.mov(x86::edx, tags * 0x01010101U);
  asm_.bt(x86::edx, term.r32());
  asm_.jnc(on_failure);
  asm_.bind(done);
}

bool Translator::emit_test(const Decoded& instruction) {
  const auto& uses = instruction.uses;
  switch (instruction.op) {
    case Op::HasType: emit_type_test(instruction); break;
    case Op::IsConst:
    case Op::IsNotConst:
      asm_.compare(deref(uses[0], rax), instruction.cell, rcx);
      asm_.j(instruction.op == Op::IsConst ? x86::CondCode::kNE : x86::CondCode::kE,
             get_branch_label(instruction.labels[0]));
      break;
    case Op::Identical: {
      const x86::Gp left = deref(uses[0], rax);
      const x86::Gp right = deref(uses[1], rcx);
      const AsmLabel done = asm_.newLabel();
      const AsmLabel same =
          instruction.number != 0 ? done : get_branch_label(instruction.labels[0]);
      const AsmLabel different =
          instruction.number != 0 ? get_branch_label(instruction.labels[0]) : done;
      asm_.cmp(left, right);
      asm_.je(same);
      // Only compounds and boxes, whose tags are odd, can be identical in different cells.
      asm_.mov(rdx, left);
      asm_.xor_(rdx, right);
      asm_.test(x86::dl, 7);
      asm_.jnz(different);
      asm_.test_tag(left, Tag::Symbol, rdx);
      asm_.jz(different);
      asm_.test(left.r8(), 1);
      asm_.jz(different);
      emit_interpreter_step();
      asm_.bind(done);
      break;
    }
    case Op::TryUnify: {
      const AsmLabel done = asm_.newLabel();
      const AsmLabel slow = emit_cold_step(done);
      std::array<x86::Gp, 2> cells;
      for (const std::size_t side : {0, 1}) {
        cells.at(side) = deref(uses[side], side == 0 ? rax : rcx);
        asm_.test(cells.at(side).r8(), 2);
        asm_.jz(slow);
      }
      asm_.test_tag(cells[0], Tag::Box, rdx);
      asm_.jz(slow);
      asm_.cmp(cells[0], cells[1]);
      asm_.mov(rax, bits("false"_atom));
      asm_.mov(rcx, bits("true"_atom));
      asm_.cmove(rax, rcx);
      write(instruction.defs[0], rax);
      asm_.bind(done);
      type_state_.record_binding();
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace resolvent
