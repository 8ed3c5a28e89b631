#include "engine/native/translator.hpp"

#include <ranges>

#include "engine/machine/primitive.hpp"

namespace resolvent {
namespace {

using x86::rax;
using x86::rdx;

// In native code a switch jumps even to the next instruction, which is the rare case.
bool is_switch(Op op) { return op == Op::Switch || op == Op::SwitchList || op == Op::SwitchOrder; }
bool falls_through(Op op) { return info(op).flow != Flow::Terminator && !is_switch(op); }

bool changes_session(const Decoded& instruction) {
  return instruction.op == Op::CallPrimitive &&
         static_cast<const Primitive*>(instruction.address)->purity == Purity::Changes;
}

}  // namespace

std::vector<EntryPoint> translate_code(MacroAssembler& assembler, const Stubs& stubs,
                                       const Code& code, const Site& entry, bool speculate) {
  return Translator(assembler, stubs, code, entry, speculate).run();
}

Translator::Translator(MacroAssembler& assembler, const Stubs& stubs, const Code& code,
                       const Site& entry, bool speculate)
    : asm_(assembler),
      layout_(assembler.layout),
      stubs_(stubs),
      entry_(entry),
      speculate_(speculate),
      backtrack_(asm_.emit_cold_path([this] { asm_.jmp(stubs_.backtrack); })),
      leave_at_site_(asm_.emit_cold_path([this] { asm_.jmp(stubs_.leave_at_site); })),
      leave_at_pc_(asm_.emit_cold_path([this] { asm_.jmp(stubs_.leave_at_pc); })) {
  const Word* end = code.words.data() + code.words.size();
  for (const Word* pc = code.words.data(); pc != end; pc = nodes_.back().instruction.next) {
    nodes_.push_back({Decoded(pc)});
    may_replace_itself_ |= code.linkage != nullptr && changes_session(nodes_.back().instruction);
  }
}

Translator::Node& Translator::find_node(const Word* pc) {
  return *std::ranges::lower_bound(nodes_, pc, {},
                                   [](const Node& node) { return node.instruction.start; });
}

std::vector<const Word*> Translator::get_successors(const Decoded& instruction) {
  std::vector<const Word*> result;
  if (info(instruction.op).format == "a") result.push_back(instruction.site->resume);
  if (is_switch(instruction.op)) result.push_back(instruction.next);
  for (const auto& [key, label] : instruction.cases) result.push_back(label);
  result.append_range(std::views::reverse(instruction.labels));
  return result;
}

std::vector<EntryPoint> Translator::run() {
  nodes_[0].starts_block = true;
  for (const Node& node : nodes_) {
    const Decoded& instruction = node.instruction;
    for (const Word* label : get_successors(instruction)) {
      find_node(label).starts_block = true;
      ++find_node(label).pending_predecessors;
    }
    if (falls_through(instruction.op)) ++find_node(instruction.next).pending_predecessors;
    if (info(instruction.op).format == "a")
      find_node(instruction.site->resume).alternative = instruction.site;
  }
  for (Node& node : nodes_) {
    if (node.starts_block) node.target = asm_.newLabel();
  }
  asm_.align(asmjit::AlignMode::kCode, 32);
  entries_.push_back({&entry_, nodes_[0].target, false});
  for (ready_ = {nodes_.data()}; !ready_.empty();) {
    Node* node = ready_.back();
    ready_.pop_back();
    emit_block(node);
  }
  return std::move(entries_);
}

// Continues into the following blocks while all their predecessors have been emitted.
void Translator::emit_block(Node* node) {
  for (;;) {
    if (node->starts_block) {
      if (node->alternative != nullptr) enter_alternative(*node);
      asm_.bind(node->target);
      type_state_ = node->type_state.value_or(TypeState{});
    }
    const Decoded& instruction = node->instruction;
    const bool jumps = instruction.op == Op::Jump;
    current_ = &instruction;
    deopt_label_.reset();
    if (!jumps && !emit(instruction)) emit_interpreter_step();
    for (const Word* label : jumps ? std::vector<const Word*>() : get_successors(instruction)) {
      if (--find_node(label).pending_predecessors == 0) ready_.push_back(&find_node(label));
    }
    if (!jumps && !falls_through(instruction.op)) return;

    node = jumps ? &find_node(instruction.labels[0]) : node + 1;
    if (!node->starts_block) continue;
    flush_top();
    const AsmLabel target = get_branch_label(node->instruction.start);
    const bool is_ready = --node->pending_predecessors == 0;
    if (is_ready && node->alternative == nullptr) continue;
    asm_.jmp(target);
    if (!is_ready) return;
  }
}

bool Translator::emit(const Decoded& instruction) {
  if (emit_building(instruction)) return true;
  flush_top();
  return emit_matching(instruction) || emit_test(instruction) || emit_arithmetic(instruction) ||
         emit_choice(instruction) || emit_control(instruction);
}

AsmLabel Translator::get_branch_label(const Word* label) {
  Node& node = find_node(label);
  if (node.instruction.op == Op::Fail) return backtrack_;
  if (node.type_state) {
    node.type_state->meet(type_state_);
  } else {
    node.type_state = type_state_;
  }
  return node.target;
}

AsmLabel Translator::get_deopt_label() {
  if (!deopt_label_) {
    deopt_label_ = asm_.emit_cold_path([this] {
      asm_.mov(rdx, current_->start);
      asm_.jmp(leave_at_pc_);
    });
  }
  return *deopt_label_;
}

void Translator::emit_interpreter_step() {
  asm_.mov(rdx, current_->start);
  asm_.call(stubs_.step);
  if (current_->op == Op::CallPrimitive) type_state_.record_binding();
  if (!current_->labels.empty()) {
    asm_.mov(rax, current_->next);
    asm_.cmp(rdx, rax);
    asm_.jne(get_branch_label(current_->labels[0]));
  }
  if (changes_session(*current_)) {
    // The primitive may have enabled the occurs check, which sets the interrupt threshold to zero.
    asm_.cmp(MacroAssembler::field(asm_.layout.attention), 0);
    asm_.je(leave_at_pc_);
  }
  for (const Operand def : current_->defs) type_state_.define(def);
}

AsmLabel Translator::emit_cold_step(const AsmLabel& done) {
  return asm_.emit_cold_path([&] {
    const TypeState saved_state = type_state_;
    emit_interpreter_step();
    type_state_ = saved_state;
    asm_.jmp(done);
  });
}

}  // namespace resolvent
