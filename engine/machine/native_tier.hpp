// The interface between the machine and a translator to machine code.
#pragma once

#include "engine/compiler/site.hpp"

namespace resolvent {

class Machine;

// Where execution continues. If `pc` is null, at the start of `site`, with the call counted but the
// safepoint check still pending. If both are null, the machine has stopped.
struct Location {
  const Site* site = nullptr;
  const Word* pc = nullptr;

  bool is_stopped() const { return site == nullptr && pc == nullptr; }
};

// The byte offsets of the Machine members that machine code uses.
struct MachineLayout {
  struct Array {
    std::int32_t data;
    std::int32_t bytes;
    // In cells. Used only for the heap and the trail.
    std::int32_t size;
  };

  explicit MachineLayout(const Machine& machine);

  // The offset, from the registers, of the call cache slot for `functor`. The slot holds a functor
  // followed by its entry.
  static std::int32_t name_slot(Cell functor);

  Array heap, trail, frames, choices;
  std::int32_t boundary, attention, wakeups;
  std::int32_t frame, choice, frame_top, continuation;
  std::int32_t fuel, mark_heap_top, mark_trail_top, cleanup_top, registers;
};

// The runtime functions that machine code calls on its slow paths. They do not throw. If the
// returned Location has a site, or no pc, machine code must go there; otherwise the pc is in the
// same clause as the instruction.
struct NativeCalls {
  // Interprets one instruction.
  static Location step(Machine& machine, const Word* pc) noexcept;
  // The pc is not an address but kUnified or kNotUnified.
  static Location unify(Machine& machine, Cell left, Cell right) noexcept;
  static constexpr std::uintptr_t kUnified = 1;
  static constexpr std::uintptr_t kNotUnified = 2;

 private:
  template <typename Call>
  static Location guarded(Machine& machine, Call call) noexcept;
};

// Every method is thread-safe.
class NativeTier {
 public:
  explicit NativeTier(std::uint16_t threshold) : threshold_(threshold) {}
  NativeTier(const NativeTier&) = delete;
  NativeTier& operator=(const NativeTier&) = delete;
  virtual ~NativeTier() = default;

  // The number of visits to a site after which its code is translated.
  std::uint16_t threshold() const { return threshold_; }

  // Sets Site::native throughout `code`, unless it is already translated or cannot be.
  virtual void translate(const Code& code, const Predicate& predicate,
                         const MachineLayout& layout) = 0;
  // Discards a translation whose small-integer assumption failed. Hot code is translated again.
  virtual void withdraw(const Code& code, const Predicate& predicate) = 0;
  // Runs from `site`, whose safepoint check has passed, until machine code needs the interpreter.
  virtual Location run(Machine& machine, const Site& site) const = 0;

 private:
  std::uint16_t threshold_;
};

}  // namespace resolvent
