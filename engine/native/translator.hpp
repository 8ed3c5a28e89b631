// Translates a predicate's bytecode to native code. Only fast paths are emitted. On a slow path,
// native code either calls the interpreter for one instruction and continues, or deoptimizes: it
// exits to the interpreter, before the instruction has had any effect, until the next call or
// return.
//
// translator.cpp orders the blocks; the emit_ files have the instructions.
#pragma once

#include <functional>
#include <optional>

#include "engine/compiler/code.hpp"
#include "engine/native/stubs.hpp"
#include "engine/native/type_state.hpp"

namespace resolvent {

struct EntryPoint {
  const Site* site;
  AsmLabel target;
  // Whether it is for Site::native_retry.
  bool is_retry;
};

// With `speculate`, arithmetic that has had only small integer operands is specialized for them.
// The caller holds the tier's mutex.
std::vector<EntryPoint> translate_code(MacroAssembler& assembler, const Stubs& stubs,
                                       const Code& code, const Site& entry, bool speculate);

class Translator {
 public:
  Translator(MacroAssembler& assembler, const Stubs& stubs, const Code& code, const Site& entry,
             bool speculate);
  std::vector<EntryPoint> run();

 private:
  // An instruction. A jump target starts a block, which is emitted after all its predecessors.
  struct Node {
    Decoded instruction;
    bool starts_block = false;
    std::size_t pending_predecessors = 0;
    AsmLabel target;
    std::optional<TypeState> type_state;
    const Site* alternative = nullptr;
  };

  static x86::Mem field(std::int32_t offset) { return MacroAssembler::field(offset); }

  // translator.cpp
  Node& find_node(const Word* pc);
  static std::vector<const Word*> get_successors(const Decoded& instruction);
  void emit_block(Node* node);
  bool emit(const Decoded& instruction);
  // Returns the native label for `label`, and merges the current type state into that block's.
  AsmLabel get_branch_label(const Word* label);
  // Returns the label of a cold path that exits to the interpreter at the current instruction.
  AsmLabel get_deopt_label();
  // Calls the interpreter for the current instruction. Falls through, or jumps to its label.
  void emit_interpreter_step();
  // Emits emit_interpreter_step() as a cold path that continues at `done`.
  AsmLabel emit_cold_step(const AsmLabel& done);

  // emit_terms.cpp
  static bool is_pinned(Operand operand) {
    return operand >= 0 && operand / kCellBytes < kPinned.size();
  }
  static x86::Gp get_pinned_register(Operand operand) { return kPinned.at(operand / kCellBytes); }
  static x86::Mem get_memory_operand(Operand operand) {
    return x86::qword_ptr(operand < 0 ? kFrame : kRegisterFile, operand);
  }
  // Returns the register that holds `operand`: its pinned register, or else `scratch`.
  x86::Gp read(Operand operand, const x86::Gp& scratch);
  void read_into(Operand operand, const x86::Gp& reg);
  // The register in which to compute `operand`, before write().
  static x86::Gp get_destination(Operand operand, const x86::Gp& scratch) {
    return is_pinned(operand) ? get_pinned_register(operand) : scratch;
  }
  void write(Operand operand, const x86::Gp& value, ValueInfo value_info = {});
  // Dereferences `operand`, with rdx as scratch. On a variable, attributed or not, runs the code
  // that `unbound` emits, which must not fall through. If `unbound` is null, a variable falls
  // through like any other term.
  using Unbound = std::function<void(const x86::Gp& var)>;
  x86::Gp deref(Operand operand, const x86::Gp& scratch, const Unbound& unbound = nullptr,
                bool likely_unbound = false);
  // Dereferences `operand`, and jumps to `fallback` unless the term has `tag`.
  x86::Gp emit_tag_check(Operand operand, Tag tag, const x86::Gp& scratch, const AsmLabel& fallback,
                         const Unbound& unbound = nullptr);
  // Call before a store to an unbound variable's cell. Uses rcx and rdx.
  void prepare_binding(const x86::Gp& var);
  void unpack(const x86::Gp& term, Tag tag, std::span<const Operand> defs);
  x86::Mem allocate_cell();
  void flush_top();
  void unify_cells(const Word* on_failure);
  void emit_get_constant(Operand operand, const std::function<x86::Gp()>& constant,
                         const Word* on_failure);
  void emit_get_pair(const Decoded& instruction);
  bool emit_building(const Decoded& instruction);
  bool emit_matching(const Decoded& instruction);
  void emit_argument(const Decoded& instruction);

  // emit_tests.cpp
  bool emit_test(const Decoded& instruction);
  void emit_type_test(const Decoded& instruction);

  // emit_arithmetic.cpp
  struct Operands {
    x86::Gp left;
    x86::Gp right;
    // If set, `right` is not loaded.
    std::optional<std::int32_t> constant;
  };
  bool emit_arithmetic(const Decoded& instruction);
  // Calls `emit_integer_path` with the label to jump to for operands that are not small integers.
  void emit_with_fallback(const Decoded& instruction,
                          const std::function<void(const AsmLabel&)>& emit_integer_path);
  Operands load_small_integers(const Decoded& instruction, const AsmLabel& fallback);
  void emit_integer_operation(const Decoded& instruction, const AsmLabel& fallback);
  void emit_integer_division(const Decoded& instruction, const AsmLabel& fallback);
  bool emit_integer_function(const Decoded& instruction);
  void emit_integer_comparison(const Decoded& instruction, const AsmLabel& fallback);
  void emit_float_operation(const Decoded& instruction, const AsmLabel& fallback);
  void load_float(Operand operand, const x86::Xmm& value, const AsmLabel& fallback);
  void emit_order(const Decoded& instruction);

  // emit_choices.cpp
  bool emit_choice(const Decoded& instruction);
  void enter_alternative(Node& node);
  void push_choice(const Site& alternative, bool marked);
  void set_newest_choice(const x86::Gp& choice);
  void emit_commit();
  void deoptimize_if_woken();

  // emit_control.cpp
  bool emit_control(const Decoded& instruction);
  // Jumps to the site in rax.
  void emit_transfer(bool consumes_fuel);
  void emit_call(const Decoded& instruction);
  void emit_allocate(Word bytes);
  void switch_on_key(const Decoded& instruction);
  void jump_by_key(const x86::Gp& key, std::span<const std::pair<Cell, AsmLabel>> cases,
                   const AsmLabel& fallback);

  MacroAssembler& asm_;
  const MachineLayout& layout_;
  const Stubs& stubs_;
  const Site& entry_;
  bool speculate_;
  // Native code that a session has replaced is never entered again. But it may still be running, if
  // it called the primitive that replaced it.
  bool may_replace_itself_ = false;
  std::vector<Node> nodes_;
  std::vector<Node*> ready_;
  std::vector<EntryPoint> entries_;
  AsmLabel backtrack_;
  AsmLabel leave_at_site_;
  AsmLabel leave_at_pc_;

  const Decoded* current_ = nullptr;
  std::optional<AsmLabel> deopt_label_;
  TypeState type_state_;
  // Bytes that have been written above kTop, and not yet added to it.
  std::int32_t unflushed_bytes_ = 0;
};

}  // namespace resolvent
