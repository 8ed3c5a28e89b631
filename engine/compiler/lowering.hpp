// Lowers a clause's goals to instructions. lower_control.cpp has the clause and its control
// constructs, lower_terms.cpp unification and building, and lower_tests.cpp tests and arithmetic.
#pragma once

#include <optional>

#include "engine/compiler/passes.hpp"
#include "engine/compiler/path_facts.hpp"

namespace resolvent {

// Emits clauses that are tried in order.
void lower_chain(Compilation& compilation, const std::vector<const Clause*>& chain,
                 const PathFacts& facts);

// Emits one copy of one clause.
class Lowering {
 public:
  // `built_cells` counts the cells built since the heap last had Heap::kSlack free cells.
  Lowering(Compilation& compilation, const Clause& clause, const PathFacts& facts,
           std::size_t built_cells);

  void lower_last();
  // The next clause must be emitted immediately afterwards. Returns the `built_cells` for that
  // clause.
  std::size_t lower_with_alternative();

 private:
  // The register of a variable's value; kNoReg before its first occurrence.
  struct Location {
    Reg reg = kNoReg;
    bool saved = false;
  };
  // The state on the control path that is being emitted.
  struct Path {
    std::vector<Location> variables;
    const PathFacts* facts = nullptr;
    std::size_t built_cells = 0;
    bool has_frame = false;
    // Whether a variable may have been bound since woken goals last ran.
    bool may_wake = false;
    // Whether a choice point may have been pushed since the clause was entered.
    bool may_have_choices = false;
  };
  // The state of a head and guard that are being tried without a choice point.
  struct ShallowBacktrackState {
    Label undo;
    bool marked = false;
    std::size_t built_cells_at_mark = 0;
  };

  // lower_control.cpp
  Instruction& emit(Instruction instruction);
  void lower_head();
  bool is_guard_goal(const Goal& goal) const;
  void lower_goals(std::span<const Goal> goals, bool is_last);
  void lower_goal(const Goal& goal);
  void lower_call(const Goal& goal, bool is_last);
  void lower_intrinsic(const Goal& goal);
  void lower_branches(const Goal& goal, bool is_last);
  void lower_condition(const Goal& goal, Label else_label);
  void end_branch(const Goal& goal, const Path& entry_path);
  void emit_get_barrier(Variable barrier);
  void emit_cut(Reg barrier);
  void save_variables(GoalIndex after);
  void invalidate_registers();
  // Call prepare_binding() before an instruction that may bind, and emit_wakeups() before one that
  // must observe the effects of woken goals.
  void prepare_binding();
  void emit_wakeups();

  // lower_terms.cpp
  Variable get_variable(Cell var) const { return clause_.variables.at(var); }
  Location& get_location(Cell var) { return path_.variables[get_variable(var)]; }
  bool is_first_occurrence(Cell term) { return is_var(term) && get_location(term).reg == kNoReg; }
  Reg get_variable_register(Variable variable, bool slot);
  // Assigns a register to a new variable. The caller emits the instruction that writes it.
  Reg define_variable(Variable variable);
  void reserve_cells(std::size_t cells);
  bool is_literal(Cell term);
  Reg load_value(Cell term);
  Reg build_term(Cell term);
  void unify(Cell left, Cell right);
  void match(Reg reg, Cell pattern, std::size_t depth = 0);
  bool match_known_functor(Reg reg, Cell pattern, std::size_t depth);
  bool match_simple_pair(Reg reg, Cell pattern);
  void match_compound(Reg reg, Cell pattern, std::size_t depth);

  // lower_tests.cpp
  void emit_fail() { emit({.op = Op::Jump, .labels = {fail_label_}}); }
  const PathFacts::KnownFunctor* find_known_functor(Cell term);
  void test_type(const Goal& goal);
  void test_identical(const Goal& goal);
  void test_unifiable(const Goal& goal, bool keep);
  void test_term_order(const Goal& goal);
  void test_comparison(const Goal& goal);
  // Emits `instruction`, whose output defines `result` if that is a new variable, and is otherwise
  // unified with it.
  void emit_with_result(Cell result, Instruction instruction);
  void lower_is(const Goal& goal);
  // Returns an operand for an arithmetic instruction, which evaluates it if necessary.
  Reg lower_operand(Cell expression, std::size_t depth);
  // Returns the instruction without its def: an Evaluate, unless the function is known at compile
  // time.
  Instruction lower_operation(Cell expression, std::size_t depth);

  Compilation& compilation_;
  Heap& heap_;
  Ir& ir_;
  const Clause& clause_;
  const PathFacts& entry_facts_;
  const PathFacts empty_facts_;
  std::uint32_t frame_;
  Path path_;
  // Each variable's temporary and slot, created on first use.
  std::vector<std::array<Reg, 2>> variable_registers_;
  // The jump target of a failed test.
  Label fail_label_;
  std::optional<ShallowBacktrackState> shallow_;
  bool cold_ = false;
};

}  // namespace resolvent
