// An adapter over asmjit that names the machine's registers and fields. An assembler is used by one
// thread.
#pragma once

#include <asmjit/x86.h>

#include <memory>

#include "engine/machine/native_tier.hpp"
#include "engine/machine/stacks.hpp"

namespace resolvent {

namespace x86 = asmjit::x86;
using AsmLabel = asmjit::Label;

// These registers keep their roles throughout native code. rax, rcx and rdx are scratch.
inline constexpr x86::Gp kMachine = x86::rbx;
inline constexpr x86::Gp kRegisterFile = x86::rbp;
inline constexpr x86::Gp kCells = x86::r12;
inline constexpr x86::Gp kTop = x86::r13;    // of the heap, as a byte offset
inline constexpr x86::Gp kFrame = x86::r14;  // the address of the frame's end
// The host registers for the first bytecode registers.
inline constexpr std::array<x86::Gp, 7> kPinned = {x86::rsi, x86::rdi, x86::r8, x86::r9,
                                                   x86::r10, x86::r11, x86::r15};

// Executable memory, up to kMaxBytes. A page is written through one mapping and executed through
// another. Thread-safe.
class CodeMemory {
 public:
  CodeMemory();

 private:
  friend class MacroAssembler;

  static constexpr std::size_t kMaxBytes = std::size_t{128} << 20;

  asmjit::JitAllocator allocator_;
  std::atomic<std::size_t> bytes_{0};
};

class MacroAssembler : public x86::Assembler {
 public:
  explicit MacroAssembler(const MachineLayout& layout);
  MacroAssembler(const MacroAssembler&) = delete;
  MacroAssembler& operator=(const MacroAssembler&) = delete;
  ~MacroAssembler() override;

  // Lays the code out, and returns its size.
  std::size_t finish();
  // Copies the code to `memory`. The result owns the code; it is null if kMaxBytes would be
  // exceeded or the host denies executable memory.
  std::shared_ptr<void> load(const std::shared_ptr<CodeMemory>& memory);
  const void* get_address(const AsmLabel& target) const;

  // Emits a rarely taken path after all the hot code, and returns its label. The path must not fall
  // through at its end.
  template <typename Emit>
  AsmLabel emit_cold_path(Emit emit) {
    const AsmLabel start = newLabel();
    section(sections_.at(++depth_));
    bind(start);
    emit();
    section(sections_.at(--depth_));
    return start;
  }

  static x86::Mem field(std::int32_t offset) { return x86::qword_ptr(kMachine, offset); }
  // The cell at `position` in the term that `pointer`, which has `tag`, refers to.
  static x86::Mem cell_at(const x86::Gp& pointer, Tag tag, std::size_t position = 0) {
    return x86::qword_ptr(kCells, pointer, 0,
                          static_cast<std::int32_t>(position * kCellBytes) - static_cast<int>(tag));
  }
  // A field of the choice point whose end address is in `end`.
  static x86::Mem choice_field(const x86::Gp& end, std::size_t offset) {
    return x86::qword_ptr(end, static_cast<std::int32_t>(offset - sizeof(Choice)));
  }
  static x86::Mem site_field(const x86::Gp& site, std::size_t offset) {
    return x86::qword_ptr(site, static_cast<std::int32_t>(offset));
  }

  // Sets the zero flag if the cell has the tag.
  void test_tag(const x86::Gp& cell, Tag tag, const x86::Gp& scratch);
  // The scratch register is used only for a constant of more than 32 bits.
  void compare(const x86::Gp& cell, Cell constant, const x86::Gp& scratch);
  void store(const x86::Mem& target, Cell constant, const x86::Gp& scratch);
  void load_newest_choice(const x86::Gp& end);
  // Undoes the trail entries above `height`. Uses rcx and rdx, and preserves rax.
  void unwind_trail(const x86::Mem& height, const x86::Gp& scratch);
  // Call before binding the unattributed variable `var`. Jumps to `on_overflow` if the trail is
  // full. Uses rcx and rdx.
  void trail_if_older(const x86::Gp& var, const AsmLabel& on_overflow);

  const MachineLayout& layout;

 private:
  // Records that an instruction could not be encoded.
  struct ErrorFlag : asmjit::ErrorHandler {
    void handleError(asmjit::Error, const char*, asmjit::BaseEmitter*) override { raised = true; }
    bool raised = false;
  };

  ErrorFlag errors_;
  asmjit::CodeHolder holder_;
  std::array<asmjit::Section*, 6> sections_{};
  std::size_t depth_ = 0;
  const char* start_ = nullptr;
};

}  // namespace resolvent
