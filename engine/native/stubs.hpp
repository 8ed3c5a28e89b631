// The machine code that all translations share.
#pragma once

#include <optional>

#include "engine/native/macro_assembler.hpp"

namespace resolvent {

struct Stubs {
  Location (*enter)(Machine& machine, const void* code) = nullptr;

  // Jump targets.
  // Exits to the interpreter, at the site in rax or at the pc in rdx.
  const void* leave_at_site = nullptr;
  const void* leave_at_pc = nullptr;
  const void* backtrack = nullptr;

  // Call targets, which may transfer control instead of returning.
  // Interprets the instruction at rdx, and returns the next pc in rdx.
  const void* step = nullptr;
  // Unifies rax with rcx, and sets the zero flag if that succeeds.
  const void* unify = nullptr;

  std::shared_ptr<void> memory;
};

// Returns nullopt if the host denies executable memory.
std::optional<Stubs> make_stubs(const MachineLayout& layout,
                                const std::shared_ptr<CodeMemory>& memory);

}  // namespace resolvent
