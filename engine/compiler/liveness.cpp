// Liveness analysis and dead code removal. Every jump is forward, so one pass in each direction is
// enough.
#include "engine/compiler/passes.hpp"

namespace resolvent {
namespace {

// Limits the conflicts and the live-register entries of sites and labels, which grow quadratically
// with the clause size.
constexpr std::size_t kMaxEntries = 2'000'000;

class RegisterSet {
 public:
  explicit RegisterSet(Reg register_count) : positions_(register_count) {}

  bool contains(Reg reg) const {
    return positions_[reg] < members_.size() && members_[positions_[reg]] == reg;
  }
  void insert(Reg reg) {
    if (contains(reg)) return;
    positions_[reg] = members_.size();
    members_.push_back(reg);
  }
  void erase(Reg reg) {
    if (!contains(reg)) return;
    positions_[members_.back()] = positions_[reg];
    members_[positions_[reg]] = members_.back();
    members_.pop_back();
  }
  void clear() { members_.clear(); }
  const std::vector<Reg>& members() const { return members_; }

 private:
  std::vector<std::uint32_t> positions_;
  std::vector<Reg> members_;
};

bool has_operand(Op op, char kind) { return info(op).format.contains(kind); }

class Liveness {
 public:
  explicit Liveness(const Ir& ir)
      : ir_(ir),
        live_(ir.register_count()),
        live_at_label_(ir.label_count()),
        conflicts_(ir.register_count() - kFirstVirtual) {}

  // Updates the live set backwards over `instruction`, and returns whether the instruction is
  // needed.
  bool visit_instruction(Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::Label) {
      count_entries(live_.members().size());
      live_at_label_[instruction.number].assign(live_.members().begin(), live_.members().end());
      return true;
    }
    if (info(op).flow == Flow::Terminator) live_.clear();
    if (has_operand(op, 's')) instruction.live = live_.members();
    for (Reg& def : instruction.defs) {
      if (!live_.contains(def)) def = kNoReg;
    }
    const auto is_dead = [](Reg def) { return def == kNoReg; };
    if (info(op).flow == Flow::Pure && std::ranges::all_of(instruction.defs, is_dead)) return false;

    // An instruction writes its outputs only when it falls through, not when it jumps.
    for (const Reg def : instruction.defs) {
      if (def != kNoReg) record_conflicts(def, op == Op::Move ? instruction.uses[0] : def);
    }
    for (const Reg def : instruction.defs) {
      if (def != kNoReg) live_.erase(def);
    }
    for (const Label label : instruction.labels) {
      for (const Reg reg : live_at_label_[label]) live_.insert(reg);
    }
    for (const Reg use : instruction.uses) live_.insert(use);
    if (has_operand(op, 'r')) instruction.live = live_.members();
    if (has_operand(op, 'a') && instruction.has_frame) {
      const Regs& slots = live_at_label_[instruction.labels[0]];
      instruction.live.assign(slots.begin(), slots.end());
    }
    count_entries(instruction.live.size());
    return true;
  }

  Interference take_conflicts() { return std::move(conflicts_); }

 private:
  void count_entries(std::size_t entries) {
    entry_count_ += entries;
    if (entry_count_ > kMaxEntries) throw CompilerLimitExceeded{};
  }

  void record_conflicts(Reg def, Reg same_value) {
    if (ir_.is_slot(def)) return;
    for (const Reg other : live_.members()) {
      if (other == def || other == same_value || ir_.is_slot(other)) continue;
      count_entries(1);
      if (def >= kFirstVirtual) conflicts_[def - kFirstVirtual].push_back(other);
      if (other >= kFirstVirtual) conflicts_[other - kFirstVirtual].push_back(def);
    }
  }

  const Ir& ir_;
  RegisterSet live_;
  std::vector<Regs> live_at_label_;
  Interference conflicts_;
  std::size_t entry_count_ = 0;
};

void remove_unneeded(std::vector<Instruction>& code, const std::vector<bool>& needed) {
  std::erase_if(
      code, [&](const Instruction& instruction) { return !needed[&instruction - code.data()]; });
}

}  // namespace

void remove_unreachable(Ir& ir) {
  std::vector<bool> targeted(ir.label_count());
  std::vector<bool> needed;
  bool reachable = true;
  for (const Instruction& instruction : ir.code) {
    if (instruction.op == Op::Label && targeted[instruction.number]) reachable = true;
    needed.push_back(reachable);
    if (!reachable) continue;
    for (const Label label : instruction.labels) targeted[label] = true;
    reachable = info(instruction.op).flow != Flow::Terminator;
  }
  remove_unneeded(ir.code, needed);
}

Interference analyze_liveness(Ir& ir, Heap& heap) {
  constexpr std::size_t kUnitsPerStep = 16;
  Liveness liveness(ir);
  std::vector<bool> needed(ir.code.size());
  for (std::size_t index = ir.code.size(); index-- > 0;) {
    heap.spend(kUnitsPerStep);
    needed[index] = liveness.visit_instruction(ir.code[index]);
  }
  remove_unneeded(ir.code, needed);
  return liveness.take_conflicts();
}

}  // namespace resolvent
