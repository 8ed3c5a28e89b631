// Register allocation by graph coloring, with coalescing, so that most values are computed in the
// argument register of the next call.
#include <ranges>

#include "engine/compiler/passes.hpp"

namespace resolvent {
namespace {

constexpr Operand kUnassigned = -1;

class Allocator {
 public:
  Allocator(const Ir& ir, const Interference& interference)
      : ir_(ir),
        interference_(interference),
        move_partners_(interference.size()),
        result_{std::vector<Operand>(interference.size(), kUnassigned),
                std::vector<Word>(ir.frame_count(), kFrameHeaderBytes)} {}

  Allocation run() {
    std::vector<Reg> temporaries;
    for (const Instruction& instruction : ir_.code) {
      for (std::size_t i = 0; i < instruction.defs.size(); ++i) {
        const Reg def = instruction.defs[i];
        if (def == kNoReg) continue;
        if (instruction.op == Op::Move || instruction.op == Op::Shuffle) {
          add_move_partner(def, instruction.uses[i]);
          add_move_partner(instruction.uses[i], def);
        }
        if (ir_.is_slot(def)) {
          assign_slot(def);
        } else if (def >= kFirstVirtual) {
          temporaries.push_back(def);
        }
      }
    }
    // In reverse order, so that a call's argument registers propagate to the moves that precede it.
    std::ranges::for_each(std::views::reverse(temporaries), [this](Reg reg) { try_coalesce(reg); });
    for (const Reg reg : temporaries) {
      try_coalesce(reg);
      assign_lowest_free(reg);
    }
    return std::move(result_);
  }

 private:
  Operand& operand(Reg reg) { return result_.operands[reg - kFirstVirtual]; }

  void add_move_partner(Reg reg, Reg partner) {
    if (reg >= kFirstVirtual && !ir_.is_slot(partner)) {
      move_partners_[reg - kFirstVirtual].push_back(partner);
    }
  }

  void assign_slot(Reg reg) {
    if (operand(reg) != kUnassigned) return;
    operand(reg) = -(result_.frame_bytes[ir_.get_frame(reg)] += kCellBytes);
  }

  void try_coalesce(Reg reg) {
    for (const Reg partner : move_partners_[reg - kFirstVirtual]) {
      if (operand(reg) != kUnassigned) return;
      const Operand preferred = result_.operand(partner);
      const auto uses_preferred = [&](Reg other) { return result_.operand(other) == preferred; };
      if (std::ranges::none_of(interference_[reg - kFirstVirtual], uses_preferred))
        operand(reg) = preferred;
    }
  }

  void assign_lowest_free(Reg reg) {
    if (operand(reg) != kUnassigned) return;
    const Regs& neighbors = interference_[reg - kFirstVirtual];
    is_occupied_.assign(neighbors.size() + 1, false);
    for (const Reg other : neighbors) {
      const auto number = static_cast<std::size_t>(result_.operand(other)) / kCellBytes;
      if (number < is_occupied_.size()) is_occupied_[number] = true;
    }
    const auto lowest =
        std::find(is_occupied_.begin(), is_occupied_.end(), false) - is_occupied_.begin();
    operand(reg) = static_cast<Operand>(lowest * kCellBytes);
    if (operand(reg) >= kDiscard) throw CompilerLimitExceeded{};
  }

  const Ir& ir_;
  const Interference& interference_;
  std::vector<Regs> move_partners_;
  std::vector<bool> is_occupied_;
  Allocation result_;
};

}  // namespace

Allocation allocate_registers(const Ir& ir, const Interference& interference) {
  return Allocator(ir, interference).run();
}

}  // namespace resolvent
