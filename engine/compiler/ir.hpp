// The compiler's intermediate representation: bytecode instructions on unlimited virtual registers.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "engine/compiler/instruction.hpp"
#include "engine/term/memory.hpp"

namespace resolvent {

// Thrown when a limit of the compiler is exceeded. The predicate then runs from its clause table.
struct CompilerLimitExceeded {};

// A virtual register. Those below kMaxPredicateArity are the argument registers themselves.
using Reg = std::uint32_t;
inline constexpr Reg kNoReg = ~Reg{0};
inline constexpr Reg kFirstVirtual = kMaxPredicateArity;
using Regs = boost::container::small_vector<Reg, 4>;

using Label = std::uint32_t;
inline constexpr Label kNoLabel = ~Label{0};

// Operands are listed by kind, in the order of the format. Additional uses only keep registers
// live.
struct Instruction {
  Op op;
  Regs defs;
  Regs uses;
  boost::container::small_vector<Label, 3> labels;
  Cell cell = kNoCell;
  // For a Label, its id; for Allocate, the frame id; for a Try, the number of saved registers.
  Word number = 0;
  const void* address = nullptr;
  // A Switch's keys, for its labels after the first.
  std::vector<Cell> keys;

  std::uint32_t clause = 0;
  bool has_frame = false;
  bool soft = false;
  // For a Try: see Site::concludes.
  bool concludes = false;
  // Laid out after all hot code. Control never falls into or out of a sequence of cold
  // instructions.
  bool cold = false;
  // Set by liveness analysis: the registers that are live at the instruction's site.
  std::vector<Reg> live;
};

// Every jump goes forward.
class Ir {
 public:
  static constexpr std::uint32_t kNoFrame = ~std::uint32_t{0};

  explicit Ir(MemoryAccount& account) : charge_(account) {}

  Reg new_temporary() { return new_slot(kNoFrame); }
  Reg new_slot(std::uint32_t frame) {
    register_frames_.push_back(frame);
    return register_count() - 1;
  }
  std::uint32_t new_frame() { return frame_count_++; }
  Label new_label() { return label_count_++; }

  Instruction& emit(Instruction instruction) {
    if (code.size() == code.capacity()) {
      if (code.size() > kMaxInstructions) throw CompilerLimitExceeded{};
      const std::size_t capacity = std::max<std::size_t>(2 * code.size(), 32);
      charge_.set(capacity * sizeof(Instruction));
      code.reserve(capacity);
    }
    return code.emplace_back(std::move(instruction));
  }
  void bind_label(Label label, bool cold = false) {
    emit({.op = Op::Label, .number = static_cast<Word>(label), .cold = cold});
  }

  Reg register_count() const { return kFirstVirtual + register_frames_.size(); }
  std::uint32_t frame_count() const { return frame_count_; }
  Label label_count() const { return label_count_; }
  std::uint32_t get_frame(Reg reg) const {
    return reg < kFirstVirtual ? kNoFrame : register_frames_[reg - kFirstVirtual];
  }
  bool is_slot(Reg reg) const { return get_frame(reg) != kNoFrame; }

  std::vector<Instruction> code;

 private:
  static constexpr std::size_t kMaxInstructions = 60000;

  std::vector<std::uint32_t> register_frames_;
  std::uint32_t frame_count_ = 0;
  Label label_count_ = 0;
  Charge charge_;
};

// The first `count` argument registers.
inline Regs make_argument_registers(std::size_t count) {
  Regs registers;
  for (Reg reg = 0; reg < count; ++reg) registers.push_back(reg);
  return registers;
}

}  // namespace resolvent
