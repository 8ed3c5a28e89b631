#include "engine/native/stubs.hpp"

#include <ranges>

#include "engine/term/predefined_atoms.hpp"

namespace resolvent {
namespace {

using x86::rax;
using x86::rcx;
using x86::rdx;

constexpr std::array<x86::Gp, 6> kCalleeSaved = {x86::rbx, x86::rbp, x86::r12,
                                                 x86::r13, x86::r14, x86::r15};

// In native code the stack is 8 bytes short of alignment, so inside a stub it is aligned for a C++
// call.
class StubWriter {
 public:
  explicit StubWriter(MacroAssembler& assembler) : asm_(assembler), layout_(assembler.layout) {}

  AsmLabel emit_enter() {
    const AsmLabel start = bind_aligned_label();
    for (const x86::Gp& reg : kCalleeSaved) asm_.push(reg);
    asm_.mov(kMachine, x86::rdi);
    asm_.mov(rax, x86::rsi);
    asm_.mov(kRegisterFile, MacroAssembler::field(layout_.registers));
    load_registers();
    asm_.jmp(rax);
    return start;
  }

  AsmLabel emit_leave_at_pc() {
    const AsmLabel start = bind_aligned_label();
    asm_.xor_(rax, rax);
    asm_.jmp(leave_);
    return start;
  }

  AsmLabel emit_leave_at_site() {
    asm_.bind(leave_at_site_);
    asm_.xor_(rdx, rdx);
    asm_.bind(leave_);
    save_registers();
    asm_.bind(return_);
    std::ranges::for_each(std::views::reverse(kCalleeSaved),
                          [this](const x86::Gp& reg) { asm_.pop(reg); });
    asm_.ret();
    return leave_at_site_;
  }

  AsmLabel emit_backtrack() {
    const AsmLabel start = bind_aligned_label();
    asm_.load_newest_choice(rax);
    asm_.unwind_trail(MacroAssembler::choice_field(rax, offsetof(Choice, trail_top)), kPinned[0]);
    asm_.store(MacroAssembler::field(layout_.wakeups), kNil, rcx);
    asm_.mov(rcx, MacroAssembler::choice_field(rax, offsetof(Choice, alternative)));
    asm_.mov(rcx, MacroAssembler::site_field(rcx, offsetof(Site, native_retry)));
    asm_.test(rcx, rcx);
    asm_.jz(asm_.emit_cold_path([this] {
      asm_.mov(rax, &kFailSite);
      asm_.jmp(leave_at_site_);
    }));
    asm_.jmp(rcx);
    return start;
  }

  AsmLabel emit_step() {
    const AsmLabel start = bind_aligned_label();
    save_registers();
    asm_.mov(x86::rsi, rdx);
    call(&NativeCalls::step);
    asm_.ret();
    return start;
  }

  AsmLabel emit_unify() {
    const AsmLabel start = bind_aligned_label();
    const AsmLabel slow = asm_.newLabel();
    const AsmLabel done = asm_.newLabel();
    const AsmLabel bind = asm_.newLabel();
    const AsmLabel swap_and_bind = asm_.newLabel();
    const AsmLabel left_unbound = asm_.newLabel();
    const AsmLabel compounds = asm_.newLabel();

    emit_deref(rax, left_unbound, slow);
    emit_deref(rcx, swap_and_bind, slow);
    asm_.cmp(rax, rcx);
    asm_.je(done);
    // Different cells can unify only if both are compounds or both are boxes.
    asm_.mov(rdx, rax);
    asm_.xor_(rdx, rcx);
    asm_.test(x86::dl, 7);
    asm_.jnz(done);
    asm_.test(x86::al, 2);
    asm_.jz(compounds);
    asm_.test_tag(rax, Tag::Box, rdx);
    asm_.jz(slow);
    asm_.bind(done);
    asm_.ret();

    asm_.bind(left_unbound);
    emit_deref(rcx, asm_.emit_cold_path([&] {
      asm_.cmp(rax, rcx);
      asm_.je(done);
      asm_.ja(bind);
      asm_.jmp(swap_and_bind);
    }),
               slow);
    asm_.jmp(bind);
    asm_.bind(swap_and_bind);
    asm_.xchg(rax, rcx);
    asm_.bind(bind);
    asm_.movq(x86::xmm0, rcx);
    asm_.trail_if_older(rax, asm_.emit_cold_path([&] {
      asm_.movq(rcx, x86::xmm0);
      asm_.jmp(slow);
    }));
    asm_.movq(MacroAssembler::cell_at(rax, Tag::Ref), x86::xmm0);
    asm_.xor_(rax, rax);
    asm_.ret();

    asm_.bind(compounds);
    emit_quick_mismatch_test(slow);

    asm_.bind(slow);
    asm_.mov(rdx, rcx);
    save_registers();
    asm_.mov(x86::rsi, rax);
    call(&NativeCalls::unify);
    asm_.cmp(rdx, NativeCalls::kUnified);
    asm_.ret();
    return start;
  }

 private:
  AsmLabel bind_aligned_label() {
    const AsmLabel label = asm_.newLabel();
    asm_.align(asmjit::AlignMode::kCode, 32);
    asm_.bind(label);
    return label;
  }

  // Dereferences `cell`, and falls through unless it is a variable.
  void emit_deref(const x86::Gp& cell, const AsmLabel& unbound, const AsmLabel& attributed) {
    const AsmLabel loop = asm_.newLabel();
    const AsmLabel done = asm_.newLabel();
    asm_.test(cell.r8(), 3);
    asm_.jnz(done);
    asm_.bind(loop);
    asm_.test(cell.r8(), 4);
    asm_.jnz(attributed);
    asm_.mov(rdx, MacroAssembler::cell_at(cell, Tag::Ref));
    asm_.cmp(rdx, cell);
    asm_.je(unbound);
    asm_.mov(cell, rdx);
    asm_.test(cell.r8(), 3);
    asm_.jz(loop);
    asm_.bind(done);
  }

  // Most unifications of two structures fail on the functor, or on two different constants at the
  // same position. In those cases this returns from the stub; otherwise it jumps to `undecided`,
  // with rax and rcx unchanged.
  void emit_quick_mismatch_test(const AsmLabel& undecided) {
    const AsmLabel next = asm_.newLabel();
    const AsmLabel mismatch = asm_.newLabel();
    const x86::Gp left = x86::rsi;
    const x86::Gp right = x86::rdi;
    const auto restore = [&] {
      asm_.movq(rcx, x86::xmm1);
      asm_.movq(left, x86::xmm2);
      asm_.movq(right, x86::xmm3);
    };
    asm_.test(x86::al, 4);
    asm_.jnz(undecided);
    asm_.mov(rdx, MacroAssembler::cell_at(rax, Tag::Struct));
    asm_.cmp(rdx, MacroAssembler::cell_at(rcx, Tag::Struct));
    asm_.jne(asm_.emit_cold_path([this] { asm_.ret(); }));
    asm_.movq(x86::xmm0, rax);
    asm_.movq(x86::xmm1, rcx);
    asm_.movq(x86::xmm2, left);
    asm_.movq(x86::xmm3, right);
    asm_.shr(x86::edx, 8);
    asm_.bind(next);
    asm_.add(rax, kCellBytes);
    asm_.add(rcx, kCellBytes);
    asm_.mov(left, MacroAssembler::cell_at(rax, Tag::Struct));
    asm_.mov(right, MacroAssembler::cell_at(rcx, Tag::Struct));
    // Only tags 2 and 3 mod 4 are atomic, and of those only two boxes can be equal in different
    // cells.
    const AsmLabel skip = asm_.newLabel();
    asm_.cmp(left, right);
    asm_.je(skip);
    asm_.and_(left, right);
    asm_.test(left.r8(), 2);
    asm_.jz(skip);
    asm_.not_(left);
    asm_.test(left.r8(), 7);
    asm_.jnz(mismatch);
    asm_.bind(skip);
    asm_.dec(x86::edx);
    asm_.jnz(next);
    asm_.movq(rax, x86::xmm0);
    restore();
    asm_.jmp(undecided);
    asm_.bind(mismatch);
    restore();
    asm_.ret();
  }

  static x86::Mem get_memory_operand(std::size_t index) {
    return x86::qword_ptr(kRegisterFile, static_cast<std::int32_t>(index * kCellBytes));
  }

  // These preserve rax and rdx.
  void save_registers() {
    for (std::size_t i = 0; i < kPinned.size(); ++i) asm_.mov(get_memory_operand(i), kPinned.at(i));
    asm_.shr(kTop, 3);
    asm_.mov(MacroAssembler::field(layout_.heap.size), kTop);
  }
  void load_registers() {
    for (std::size_t i = 0; i < kPinned.size(); ++i) asm_.mov(kPinned.at(i), get_memory_operand(i));
    asm_.mov(kCells, MacroAssembler::field(layout_.heap.data));
    asm_.mov(kTop, MacroAssembler::field(layout_.heap.size));
    asm_.shl(kTop, 3);
    asm_.mov(kFrame, MacroAssembler::field(layout_.frames.data));
    asm_.add(kFrame, MacroAssembler::field(layout_.frame));
  }

  // Calls one of NativeCalls, and falls through if execution continues in the same clause.
  template <typename Function>
  void call(Function* function) {
    const AsmLabel left_clause = asm_.emit_cold_path([this] {
      asm_.add(x86::rsp, sizeof(void*));
      asm_.test(rax, rax);
      asm_.jz(return_);
      asm_.test(rdx, rdx);
      asm_.jnz(return_);
      asm_.mov(rcx, MacroAssembler::site_field(rax, offsetof(Site, native)));
      asm_.test(rcx, rcx);
      asm_.jz(return_);
      load_registers();
      asm_.jmp(rcx);
    });
    asm_.mov(x86::rdi, kMachine);
    asm_.mov(rax, function);
    asm_.call(rax);
    asm_.test(rax, rax);
    asm_.jnz(left_clause);
    asm_.test(rdx, rdx);
    asm_.jz(left_clause);
    load_registers();
  }

  MacroAssembler& asm_;
  const MachineLayout& layout_;
  AsmLabel leave_at_site_ = asm_.newLabel();
  AsmLabel leave_ = asm_.newLabel();
  AsmLabel return_ = asm_.newLabel();
};

}  // namespace

std::optional<Stubs> make_stubs(const MachineLayout& layout,
                                const std::shared_ptr<CodeMemory>& memory) {
  MacroAssembler assembler(layout);
  StubWriter writer(assembler);
  const AsmLabel enter = writer.emit_enter();
  const AsmLabel leave_at_pc = writer.emit_leave_at_pc();
  const AsmLabel leave_at_site = writer.emit_leave_at_site();
  const AsmLabel backtrack = writer.emit_backtrack();
  const AsmLabel step = writer.emit_step();
  const AsmLabel unify = writer.emit_unify();
  assembler.finish();
  std::shared_ptr<void> code = assembler.load(memory);
  if (!code) return std::nullopt;
  return Stubs{
      reinterpret_cast<decltype(Stubs::enter)>(const_cast<void*>(assembler.get_address(enter))),
      assembler.get_address(leave_at_site),
      assembler.get_address(leave_at_pc),
      assembler.get_address(backtrack),
      assembler.get_address(step),
      assembler.get_address(unify),
      std::move(code)};
}

}  // namespace resolvent
