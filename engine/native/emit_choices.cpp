// Choice points, cuts and shallow backtracking.
#include "engine/native/translator.hpp"
#include "engine/term/predefined_atoms.hpp"

namespace resolvent {
namespace {

using x86::rax;
using x86::rcx;
using x86::rdx;

x86::Mem choice_field(const x86::Gp& end, std::size_t offset) {
  return MacroAssembler::choice_field(end, offset);
}

constexpr int kBarrierShift = 16;
static_assert(barrier_choice(Cell{std::uint64_t{1} << kBarrierShift}) == 1);

x86::Mem get_saved_register(const x86::Gp& end, const Site& alternative, std::size_t number) {
  return choice_field(end, (number - alternative.arguments) * kCellBytes);
}

Operand get_register_operand(std::size_t number) {
  return static_cast<Operand>(number * kCellBytes);
}

std::int32_t get_choice_bytes(const Site& alternative) {
  return static_cast<std::int32_t>(sizeof(Choice) + alternative.arguments * kCellBytes);
}

}  // namespace

// The backtrack stub has unwound the trail, and left the choice point's end in rax.
void Translator::enter_alternative(Node& node) {
  const Site& site = *node.alternative;
  const AsmLabel retry_entry = asm_.newLabel();
  const AsmLabel interrupt = asm_.emit_cold_path([&] {
    asm_.mov(rax, &site);
    asm_.jmp(leave_at_site_);
  });
  asm_.bind(retry_entry);
  asm_.mov(kTop, choice_field(rax, offsetof(Choice, heap_top)));
  asm_.shl(kTop, 3);
  asm_.mov(kFrame, choice_field(rax, offsetof(Choice, frame)));
  asm_.mov(field(layout_.frame), kFrame);
  asm_.add(kFrame, field(layout_.frames.data));
  asm_.mov(rcx, choice_field(rax, offsetof(Choice, continuation)));
  asm_.mov(field(layout_.continuation), rcx);
  for (std::size_t i = 0; i < site.arguments; ++i) {
    const x86::Gp value = get_destination(get_register_operand(i), rcx);
    asm_.mov(value, get_saved_register(rax, site, i));
    write(get_register_operand(i), value);
  }
  asm_.sub(field(layout_.choice), get_choice_bytes(site));
  asm_.sub(rax, get_choice_bytes(site));
  set_newest_choice(rax);
  asm_.sub(field(layout_.fuel), 1);
  asm_.js(interrupt);
  asm_.cmp(kTop, field(layout_.attention));
  asm_.jae(interrupt);
  entries_.push_back({&site, retry_entry, true});
  entries_.push_back({&site, node.target, false});
  node.type_state.reset();
}

// `choice` holds the address of the choice point's end.
void Translator::set_newest_choice(const x86::Gp& choice) {
  asm_.mov(rcx, choice_field(choice, offsetof(Choice, frame_top)));
  asm_.mov(field(layout_.frame_top), rcx);
  asm_.mov(rcx, choice_field(choice, offsetof(Choice, heap_top)));
  asm_.mov(field(layout_.boundary), rcx);
}

void Translator::push_choice(const Site& alternative, bool marked) {
  asm_.mov(rax, field(layout_.choice));
  asm_.add(rax, get_choice_bytes(alternative));
  asm_.cmp(rax, field(layout_.choices.bytes));
  asm_.ja(get_deopt_label());
  asm_.mov(field(layout_.choice), rax);
  asm_.add(rax, field(layout_.choices.data));
  const auto copy = [this](std::size_t to, std::int32_t from) {
    asm_.mov(rcx, field(from));
    asm_.mov(choice_field(rax, to), rcx);
  };
  asm_.mov(rcx, &alternative);
  asm_.mov(choice_field(rax, offsetof(Choice, alternative)), rcx);
  asm_.mov(choice_field(rax, offsetof(Choice, saved)), alternative.arguments);
  copy(offsetof(Choice, continuation), layout_.continuation);
  copy(offsetof(Choice, frame), layout_.frame);
  asm_.cmp(rcx, field(layout_.frame_top));
  asm_.cmovb(rcx, field(layout_.frame_top));
  asm_.mov(field(layout_.frame_top), rcx);
  asm_.mov(choice_field(rax, offsetof(Choice, frame_top)), rcx);
  if (marked) {
    copy(offsetof(Choice, heap_top), layout_.mark_heap_top);
  } else {
    asm_.mov(rcx, kTop);
    asm_.shr(rcx, 3);
    asm_.mov(choice_field(rax, offsetof(Choice, heap_top)), rcx);
    asm_.mov(field(layout_.boundary), rcx);
  }
  copy(offsetof(Choice, trail_top), marked ? layout_.mark_trail_top : layout_.trail.size);
  for (std::size_t i = 0; i < alternative.arguments; ++i) {
    const x86::Gp value = read(get_register_operand(i), rcx);
    asm_.mov(get_saved_register(rax, alternative, i), value);
  }
  type_state_.end_mark();
}

void Translator::emit_commit() {
  const AsmLabel done = asm_.newLabel();
  const AsmLabel loop = asm_.newLabel();
  deoptimize_if_woken();
  asm_.load_newest_choice(rax);
  asm_.mov(rax, choice_field(rax, offsetof(Choice, heap_top)));
  asm_.mov(field(layout_.boundary), rax);
  asm_.shl(rax, 3);
  asm_.mov(rcx, field(layout_.trail.size));
  asm_.bind(loop);
  asm_.cmp(rcx, field(layout_.mark_trail_top));
  asm_.je(done);
  asm_.mov(rdx, field(layout_.trail.data));
  asm_.mov(rdx, x86::qword_ptr(rdx, rcx, 3, -int{kCellBytes}));
  asm_.cmp(rdx, rax);
  asm_.jb(done);
  asm_.test(x86::dl, 3);
  asm_.jnz(done);
  asm_.dec(rcx);
  asm_.mov(field(layout_.trail.size), rcx);
  asm_.jmp(loop);
  asm_.bind(done);
  type_state_.end_mark();
}

// Waking a goal sets the interrupt threshold to zero, which is cheaper to test than the wakeups.
void Translator::deoptimize_if_woken() {
  const AsmLabel no_wakeups = asm_.newLabel();
  asm_.cmp(field(layout_.attention), 0);
  asm_.je(asm_.emit_cold_path([&] {
    asm_.mov(rdx, bits(kNil));
    asm_.cmp(field(layout_.wakeups), rdx);
    asm_.jne(get_deopt_label());
    asm_.jmp(no_wakeups);
  }));
  asm_.bind(no_wakeups);
}

bool Translator::emit_choice(const Decoded& instruction) {
  switch (instruction.op) {
    case Op::Mark:
      asm_.mov(rax, kTop);
      asm_.shr(rax, 3);
      asm_.mov(field(layout_.mark_heap_top), rax);
      asm_.mov(field(layout_.boundary), rax);
      asm_.mov(rax, field(layout_.trail.size));
      asm_.mov(field(layout_.mark_trail_top), rax);
      type_state_.begin_mark();
      break;
    case Op::Undo:
      asm_.unwind_trail(field(layout_.mark_trail_top), rax);
      asm_.store(field(layout_.wakeups), kNil, rax);
      asm_.mov(kTop, field(layout_.mark_heap_top));
      asm_.shl(kTop, 3);
      asm_.load_newest_choice(rax);
      asm_.mov(rax, choice_field(rax, offsetof(Choice, heap_top)));
      asm_.mov(field(layout_.boundary), rax);
      type_state_.end_mark();
      break;
    case Op::Guard:
    case Op::Wake: deoptimize_if_woken(); break;
    case Op::Commit: emit_commit(); break;
    case Op::TryMarked:
    case Op::Try: push_choice(*instruction.site, instruction.op == Op::TryMarked); break;
    case Op::GetBarrier: {
      const x86::Gp barrier = get_destination(instruction.defs[0], rax);
      asm_.mov(barrier, field(layout_.choice));
      asm_.shl(barrier, kBarrierShift);
      asm_.or_(barrier, bits(make_barrier(0)));
      write(instruction.defs[0], barrier, {Tag::Symbol});
      break;
    }
    case Op::Cut:
    case Op::Pop: {
      const AsmLabel done = asm_.newLabel();
      if (instruction.op == Op::Cut) deoptimize_if_woken();
      asm_.mov(rax, deref(instruction.uses[0], rax));
      asm_.shr(rax, kBarrierShift);
      asm_.cmp(rax, field(layout_.cleanup_top));
      asm_.jb(get_deopt_label());
      if (instruction.op == Op::Cut) {
        asm_.cmp(rax, field(layout_.choice));
        asm_.jae(done);
      } else {
        asm_.lea(rcx, x86::ptr(rax, sizeof(Choice)));
        asm_.cmp(rcx, field(layout_.choice));
        asm_.jne(done);
      }
      asm_.mov(field(layout_.choice), rax);
      asm_.add(rax, field(layout_.choices.data));
      set_newest_choice(rax);
      asm_.bind(done);
      break;
    }
    case Op::Fail: asm_.jmp(stubs_.backtrack); break;
    default: return false;
  }
  return true;
}

}  // namespace resolvent
