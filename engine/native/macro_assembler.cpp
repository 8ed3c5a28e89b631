#include "engine/native/macro_assembler.hpp"

#include <stdexcept>

namespace resolvent {
namespace {

using x86::rcx;
using x86::rdx;

constexpr asmjit::JitAllocator::CreateParams kDualMapping{
    .options = asmjit::JitAllocatorOptions::kUseDualMapping, .blockSize = 1U << 20};

bool fits_immediate(Cell constant) {
  return asmjit::Support::isInt32(static_cast<std::int64_t>(bits(constant)));
}

}  // namespace

CodeMemory::CodeMemory() : allocator_(&kDualMapping) {}

MacroAssembler::MacroAssembler(const MachineLayout& layout) : layout(layout) {
  holder_.init(asmjit::Environment::host());
  holder_.setErrorHandler(&errors_);
  sections_[0] = holder_.textSection();
  for (std::size_t depth = 1; depth < sections_.size(); ++depth) {
    holder_.newSection(&sections_.at(depth), ".aside", SIZE_MAX, asmjit::SectionFlags::kExecutable,
                       1);
  }
  holder_.attach(this);
}

MacroAssembler::~MacroAssembler() { holder_.detach(this); }

std::size_t MacroAssembler::finish() {
  // These two calls report a failure only through their results, not to the error handler.
  errors_.raised |=
      holder_.flatten() != asmjit::kErrorOk || holder_.resolveUnresolvedLinks() != asmjit::kErrorOk;
  return holder_.codeSize();
}

std::shared_ptr<void> MacroAssembler::load(const std::shared_ptr<CodeMemory>& memory) {
  const std::size_t bytes = holder_.codeSize();
  void* executable = nullptr;
  void* writable = nullptr;
  if (errors_.raised || holder_.hasUnresolvedLinks()) {
    throw std::logic_error("the native tier emitted code that cannot be assembled");
  }
  if (memory->bytes_ + bytes > CodeMemory::kMaxBytes ||
      memory->allocator_.alloc(&executable, &writable, bytes) != asmjit::kErrorOk) {
    return nullptr;
  }
  if (holder_.relocateToBase(reinterpret_cast<std::uintptr_t>(executable)) != asmjit::kErrorOk ||
      holder_.copyFlattenedData(writable, bytes) != asmjit::kErrorOk) {
    memory->allocator_.release(executable);
    return nullptr;
  }
  memory->bytes_ += bytes;
  start_ = static_cast<const char*>(executable);
  return {executable, [memory, bytes](void* code) {
            memory->allocator_.release(code);
            memory->bytes_ -= bytes;
          }};
}

const void* MacroAssembler::get_address(const AsmLabel& target) const {
  return start_ + holder_.labelOffsetFromBase(target);
}

void MacroAssembler::test_tag(const x86::Gp& cell, Tag tag, const x86::Gp& scratch) {
  lea(scratch.r32(), x86::ptr(cell, -static_cast<int>(tag)));
  test(scratch.r8(), 7);
}

void MacroAssembler::compare(const x86::Gp& cell, Cell constant, const x86::Gp& scratch) {
  if (fits_immediate(constant)) {
    cmp(cell, static_cast<std::int64_t>(bits(constant)));
  } else {
    mov(scratch, bits(constant));
    cmp(cell, scratch);
  }
}

void MacroAssembler::store(const x86::Mem& target, Cell constant, const x86::Gp& scratch) {
  if (fits_immediate(constant)) {
    mov(target, static_cast<std::int64_t>(bits(constant)));
  } else {
    mov(scratch, bits(constant));
    mov(target, scratch);
  }
}

void MacroAssembler::load_newest_choice(const x86::Gp& end) {
  mov(end, field(layout.choices.data));
  add(end, field(layout.choice));
}

void MacroAssembler::unwind_trail(const x86::Mem& height, const x86::Gp& scratch) {
  const AsmLabel done = newLabel();
  const AsmLabel next = newLabel();
  const AsmLabel undone = newLabel();
  const x86::Mem entry = x86::qword_ptr(rdx, rcx, 3);
  mov(rcx, field(layout.trail.size));
  cmp(rcx, height);
  je(done);
  mov(rdx, field(layout.trail.data));
  bind(next);
  dec(rcx);
  mov(scratch, entry);
  test(scratch.r8(), 7);
  jnz(emit_cold_path([&] {
    // An attributed variable is its own old value; otherwise the old value is the entry below.
    const AsmLabel found = newLabel();
    test(scratch.r8(), 3);
    jz(found);
    dec(rcx);
    bind(found);
    and_(scratch, -8);
    movq(x86::xmm0, entry);
    movq(cell_at(scratch, Tag::Ref), x86::xmm0);
    jmp(undone);
  }));
  mov(cell_at(scratch, Tag::Ref), scratch);
  bind(undone);
  cmp(rcx, height);
  jne(next);
  mov(field(layout.trail.size), rcx);
  bind(done);
}

void MacroAssembler::trail_if_older(const x86::Gp& var, const AsmLabel& on_overflow) {
  const AsmLabel done = newLabel();
  mov(rcx, var);
  shr(rcx, 3);
  cmp(rcx, field(layout.boundary));
  jb(emit_cold_path([&] {
    mov(rcx, field(layout.trail.size));
    lea(rdx, x86::ptr(std::uint64_t{kCellBytes}, rcx, 3));
    cmp(rdx, field(layout.trail.bytes));
    ja(on_overflow);
    mov(rdx, field(layout.trail.data));
    mov(x86::qword_ptr(rdx, rcx, 3), var);
    inc(rcx);
    mov(field(layout.trail.size), rcx);
    jmp(done);
  }));
  bind(done);
}

}  // namespace resolvent
