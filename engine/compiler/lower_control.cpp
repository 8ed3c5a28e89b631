#include "engine/compiler/lowering.hpp"

namespace resolvent {

using Kind = Goal::Kind;

void lower_chain(Compilation& compilation, const std::vector<const Clause*>& chain,
                 const PathFacts& facts) {
  if (chain.empty()) compilation.ir.emit({.op = Op::Fail});
  std::size_t built_cells = 0;
  for (const Clause* const& clause : chain) {
    compilation.heap.spend(clause->weight * kCellBytes);
    Lowering lowering(compilation, *clause, facts, built_cells);
    if (&clause == &chain.back()) {
      lowering.lower_last();
    } else {
      built_cells = lowering.lower_with_alternative();
    }
  }
}

Lowering::Lowering(Compilation& compilation, const Clause& clause, const PathFacts& facts,
                   std::size_t built_cells)
    : compilation_(compilation),
      heap_(compilation.heap),
      ir_(compilation.ir),
      clause_(clause),
      entry_facts_(facts),
      frame_(ir_.new_frame()),
      path_{std::vector<Location>(clause.lifetimes.size()), &facts, built_cells},
      variable_registers_(clause.lifetimes.size(), {kNoReg, kNoReg}),
      fail_label_(compilation.backtrack) {}

Instruction& Lowering::emit(Instruction instruction) {
  instruction.clause = clause_.number;
  instruction.has_frame = path_.has_frame;
  instruction.cold = cold_;
  return ir_.emit(std::move(instruction));
}

void Lowering::lower_head() {
  for (Reg reg = 0; reg < compilation_.arity(); ++reg) match(reg, heap_.arg(clause_.head, reg));
}

void Lowering::lower_last() {
  emit_get_barrier(kClauseBarrier);
  lower_head();
  lower_goals(clause_.body, true);
}

bool Lowering::is_guard_goal(const Goal& goal) const {
  switch (goal.kind) {
    case Kind::Fail:
    case Kind::Unify:
    case Kind::HasType:
    case Kind::Identical:
    case Kind::TermOrder:
    case Kind::Order:
    case Kind::Compare:
    case Kind::Is: return true;
    // It may have to run woken goals, which is not possible under a Mark.
    case Kind::NotUnify: return !shallow_->marked;
    case Kind::Primitive: return !goal.callee.has_effects;
    case Kind::Intrinsic: return goal.set == static_cast<Word>(Op::Argument);
    default: return false;
  }
}

std::size_t Lowering::lower_with_alternative() {
  const Label next = fail_label_ = ir_.new_label();
  const Label retry = ir_.new_label();
  shallow_ = ShallowBacktrackState{ir_.new_label()};
  emit_get_barrier(kClauseBarrier);
  lower_head();
  std::span<const Goal> body = clause_.body;
  for (; !body.empty() && is_guard_goal(body[0]); body = body.subspan(1)) lower_goal(body[0]);

  const ShallowBacktrackState guard = *std::exchange(shallow_, std::nullopt);
  const std::size_t built_cells = guard.marked ? guard.built_cells_at_mark : path_.built_cells;
  const Regs arguments = make_argument_registers(compilation_.arity());
  fail_label_ = compilation_.backtrack;
  if (!body.empty() && body[0].kind == Kind::Cut) {
    if (guard.marked) emit({.op = Op::Commit, .uses = arguments});
    path_.may_wake = false;
    body = body.subspan(1);
  } else {
    emit({.op = guard.marked ? Op::TryMarked : Op::Try,
          .uses = arguments,
          .labels = {retry},
          .number = static_cast<Word>(arguments.size())});
    path_.may_have_choices = true;
  }
  lower_goals(body, true);

  ir_.bind_label(guard.undo);
  ir_.emit({.op = Op::Undo});
  ir_.emit({.op = Op::Jump, .labels = {next}});
  ir_.bind_label(retry);
  for (const PathFacts::KnownFunctor& known_functor : entry_facts_.identified) {
    if (!known_functor.args.empty()) ir_.emit(known_functor.unpack());
  }
  ir_.bind_label(next);
  return built_cells;
}

void Lowering::prepare_binding() {
  path_.may_wake = true;
  if (!shallow_ || shallow_->marked) return;
  emit({.op = Op::Mark});
  shallow_ = ShallowBacktrackState{fail_label_ = shallow_->undo, true, path_.built_cells};
}

void Lowering::emit_wakeups() {
  if (!std::exchange(path_.may_wake, false)) return;
  if (shallow_) {
    emit({.op = Op::Guard, .uses = make_argument_registers(compilation_.arity())});
  } else {
    emit({.op = Op::Wake});
    path_.may_have_choices = true;
  }
}

void Lowering::lower_goals(std::span<const Goal> goals, bool is_last) {
  for (const Goal& goal : goals) {
    const bool is_tail = is_last && &goal == &goals.back() && compilation_.unit.optimise_last_calls;
    if (goal.kind == Kind::Call) {
      lower_call(goal, is_tail);
    } else if (goal.kind == Kind::Block) {
      emit_wakeups();
      emit_get_barrier(goal.barrier);
      lower_goals(goal.bodies[0], is_tail);
    } else if (!goal.bodies.empty()) {
      lower_branches(goal, is_tail);
    } else {
      lower_goal(goal);
      continue;
    }
    if (is_tail) return;
  }
  if (!is_last) return;
  if (path_.has_frame) emit({.op = Op::Deallocate});
  emit({.op = Op::Proceed});
}

void Lowering::lower_goal(const Goal& goal) {
  if (goal.kind != Kind::Unify && goal.kind != Kind::Cut) emit_wakeups();
  const auto arg = [&](std::size_t position) { return heap_.arg(goal.term, position); };
  switch (goal.kind) {
    case Kind::Fail: return emit_fail();
    case Kind::Cut:
      if (path_.may_have_choices || path_.may_wake) emit_cut(path_.variables[goal.barrier].reg);
      if (goal.barrier == kClauseBarrier) path_.may_have_choices = false;
      return;
    case Kind::Unify: return unify(arg(0), arg(1));
    case Kind::NotUnify: return test_unifiable(goal, false);
    case Kind::HasType: return test_type(goal);
    case Kind::Identical: return test_identical(goal);
    case Kind::TermOrder: return test_term_order(goal);
    case Kind::Order:
      return emit_with_result(arg(0),
                              {.op = Op::Order, .uses = {load_value(arg(1)), load_value(arg(2))}});
    case Kind::Compare: return test_comparison(goal);
    case Kind::Is: return lower_is(goal);
    case Kind::Intrinsic: return lower_intrinsic(goal);
    default: break;
  }
  Regs args;
  for (std::size_t i = 0; i < heap_.arity_of(goal.term); ++i) args.push_back(load_value(arg(i)));
  prepare_binding();
  emit({.op = Op::CallPrimitive,
        .uses = args,
        .labels = {fail_label_},
        .address = goal.callee.primitive});
  path_.facts = &empty_facts_;  // the primitive may be setarg/3
}

void Lowering::lower_intrinsic(const Goal& goal) {
  const auto arg = [&](std::size_t position) { return heap_.arg(goal.term, position); };
  switch (const auto op = static_cast<Op>(goal.set)) {
    case Op::GetBarrier: return emit_with_result(arg(0), {.op = op});
    case Op::Cut: return emit_cut(load_value(arg(0)));
    case Op::Pop: emit({.op = op, .uses = {load_value(arg(0))}}); return;
    case Op::Argument:
      return emit_with_result(
          arg(2),
          {.op = op, .uses = {load_value(arg(0)), load_value(arg(1))}, .labels = {fail_label_}});
    default:
      emit({.op = op,
            .uses = make_argument_registers(compilation_.arity()),
            .number = static_cast<Word>(compilation_.arity())});
  }
}

void Lowering::emit_get_barrier(Variable barrier) {
  emit({.op = Op::GetBarrier, .defs = {define_variable(barrier)}});
}

void Lowering::emit_cut(Reg barrier) {
  emit({.op = Op::Cut, .uses = {barrier}});
  path_.may_wake = false;
}

// Liveness analysis later removes the saves that no path needs.
void Lowering::save_variables(GoalIndex after) {
  if (!path_.has_frame) emit({.op = Op::Allocate, .number = static_cast<Word>(frame_)});
  path_.has_frame = true;
  for (Variable variable = 0; variable < path_.variables.size(); ++variable) {
    Location& location = path_.variables[variable];
    if (location.reg == kNoReg || location.saved || ir_.is_slot(location.reg)) continue;
    if (clause_.lifetimes[variable].last <= after) continue;
    emit({.op = Op::Move, .defs = {get_variable_register(variable, true)}, .uses = {location.reg}});
    location.saved = true;
  }
}

void Lowering::invalidate_registers() {
  for (Variable variable = 0; variable < path_.variables.size(); ++variable) {
    Location& location = path_.variables[variable];
    if (location.saved) {
      location = {get_variable_register(variable, true)};
    } else if (location.reg != kNoReg && !ir_.is_slot(location.reg)) {
      location = {};
    }
  }
  path_.facts = &empty_facts_;
  path_.built_cells = 0;
  path_.may_wake = false;
  path_.may_have_choices = true;
}

void Lowering::lower_call(const Goal& goal, bool is_last) {
  if (!is_last) save_variables(goal.index);
  // Constants are loaded directly into their registers, after the other arguments have been moved.
  const std::size_t arity = heap_.arity_of(goal.term);
  Instruction shuffle{.op = Op::Shuffle};
  for (Reg reg = 0; reg < arity; ++reg) {
    if (!is_pointer(heap_.arg(goal.term, reg))) continue;
    shuffle.uses.push_back(load_value(heap_.arg(goal.term, reg)));
    shuffle.defs.push_back(reg);
  }
  if (!is_last) save_variables(goal.index);
  emit(std::move(shuffle));
  for (Reg reg = 0; reg < arity; ++reg) {
    const Cell arg = heap_.arg(goal.term, reg);
    if (!is_pointer(arg)) emit({.op = Op::LoadConst, .defs = {reg}, .cell = arg});
  }
  if (is_last && path_.has_frame) emit({.op = Op::Deallocate});
  const Op direct = is_last ? Op::Execute : Op::Call;
  const Op named = is_last ? Op::ExecuteNamed : Op::CallNamed;
  emit({.op = goal.callee.entry != nullptr ? direct : named,
        .uses = make_argument_registers(arity),
        .cell = heap_.functor_of(goal.term),
        .address = goal.callee.entry});
  invalidate_registers();
}

void Lowering::lower_condition(const Goal& goal, Label else_label) {
  const Goals& condition = goal.bodies[0];
  if (goal.is_test) {
    const Label outer = std::exchange(fail_label_, else_label);
    if (condition.size() == 1 && condition[0].kind == Kind::Unify) {
      test_unifiable(condition[0], true);
    } else {
      lower_goals(condition, false);
    }
    fail_label_ = outer;
    return;
  }
  if (goal.kind != Kind::Or) emit_get_barrier(goal.barrier);
  emit({.op = Op::Try,
        .labels = {else_label},
        .soft = goal.kind == Kind::SoftIf,
        .concludes = goal.kind != Kind::Or || goal.is_all_solutions_loop});
  path_.may_have_choices = true;
  if (goal.kind == Kind::Or) return;
  lower_goals(condition, false);
  if (goal.kind == Kind::If) return emit_cut(path_.variables[goal.barrier].reg);
  emit_wakeups();
  emit({.op = Op::SoftCut, .uses = {path_.variables[goal.barrier].reg}});
}

// Moves each variable that `goal` introduced to the register where the code after `goal` expects
// it.
void Lowering::end_branch(const Goal& goal, const Path& entry_path) {
  for (Variable variable = 0; variable < path_.variables.size(); ++variable) {
    const Lifetime& lifetime = clause_.lifetimes[variable];
    if (entry_path.variables[variable].reg != kNoReg) continue;
    const Reg source = std::exchange(path_.variables[variable], {}).reg;
    if (lifetime.first > goal.end || lifetime.last <= goal.end) continue;
    const Reg destination =
        goal.clobbers ? get_variable_register(variable, true) : define_variable(variable);
    path_.variables[variable] = {destination};
    if (source == kNoReg) {
      reserve_cells(1);
      emit({.op = Op::NewVar, .defs = {destination}});
    } else if (source != destination) {
      emit({.op = Op::Move, .defs = {destination}, .uses = {source}});
    }
  }
}

void Lowering::lower_branches(const Goal& goal, bool is_last) {
  emit_wakeups();
  if (!goal.is_test || (goal.clobbers && !is_last)) save_variables(goal.index);
  const Label else_label = ir_.new_label();
  const Label join = ir_.new_label();
  const Path entry_path = path_;

  lower_condition(goal, else_label);
  const std::size_t built_cells_in_test = path_.built_cells;
  lower_goals(goal.bodies[goal.bodies.size() - 2], is_last);
  if (!is_last) {
    end_branch(goal, entry_path);
    emit({.op = Op::Jump, .labels = {join}});
  }
  const Path first = std::exchange(path_, entry_path);

  ir_.bind_label(else_label);
  if (goal.is_test) {
    path_.built_cells = std::max(path_.built_cells, built_cells_in_test);
  } else {
    invalidate_registers();
    path_.may_have_choices = entry_path.may_have_choices;
  }
  lower_goals(goal.bodies.back(), is_last);
  if (is_last) return;
  end_branch(goal, entry_path);
  ir_.bind_label(join);

  const Path second = path_;
  if (goal.clobbers) invalidate_registers();
  if (first.facts != second.facts) path_.facts = &empty_facts_;
  path_.built_cells = std::max(first.built_cells, second.built_cells);
  path_.may_wake = first.may_wake || second.may_wake;
  path_.may_have_choices = first.may_have_choices || second.may_have_choices;
}

}  // namespace resolvent
