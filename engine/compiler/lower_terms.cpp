#include "engine/compiler/lowering.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// A larger ground term is copied from a literal, not built cell by cell.
constexpr std::size_t kMaxInlineGroundCells = 16;
// Each level of a pattern has its own write-mode code. A pattern that exceeds these limits is built
// first and then unified, to bound the code size.
constexpr std::size_t kMaxMatchDepth = 6;
constexpr std::size_t kMaxMatchArity = 64;

}  // namespace

Reg Lowering::get_variable_register(Variable variable, bool slot) {
  Reg& reg = variable_registers_[variable].at(slot ? 1 : 0);
  if (reg == kNoReg) reg = slot ? ir_.new_slot(frame_) : ir_.new_temporary();
  return reg;
}

Reg Lowering::define_variable(Variable variable) {
  const bool slot = path_.has_frame && clause_.lifetimes[variable].is_live_across_call;
  path_.variables[variable] = {get_variable_register(variable, slot)};
  return path_.variables[variable].reg;
}

void Lowering::reserve_cells(std::size_t cells) {
  path_.built_cells += cells;
  if (path_.built_cells <= Heap::kSlack) return;
  emit({.op = Op::Reserve, .number = static_cast<Word>(cells)});
  // Inside a test, a path that fails before this point has not executed the Reserve.
  path_.built_cells = fail_label_ == compilation_.backtrack ? 0 : Heap::kSlack;
}

bool Lowering::is_literal(Cell term) {
  const Compilation::TermSize size = compilation_.measure_term(term);
  return is_box(term) || (size.ground && size.cells > kMaxInlineGroundCells);
}

Reg Lowering::load_value(Cell term) {
  if (is_first_occurrence(term)) {
    reserve_cells(1);
    return emit({.op = Op::NewVar, .defs = {define_variable(get_variable(term))}}).defs[0];
  }
  if (is_var(term)) return get_location(term).reg;
  if (is_compound(term) && !is_literal(term)) return build_term(term);
  const Reg result = ir_.new_temporary();
  if (is_pointer(term)) {
    emit({.op = Op::LoadLiteral, .defs = {result}, .address = &compilation_.literal(term)});
  } else {
    emit({.op = Op::LoadConst, .defs = {result}, .cell = term});
  }
  return result;
}

Reg Lowering::build_term(Cell term) {
  const Reg result = ir_.new_temporary();
  const auto is_defined_variable = [this](Cell subterm) {
    return is_var(subterm) && !is_first_occurrence(subterm);
  };
  if (is_pair(term) && is_defined_variable(heap_.head(term)) &&
      is_defined_variable(heap_.tail(term))) {
    reserve_cells(2);
    emit({.op = Op::MakePair,
          .defs = {result},
          .uses = {load_value(heap_.head(term)), load_value(heap_.tail(term))}});
    return result;
  }

  // The cells are laid out breadth first. Literals are loaded before any of them is written.
  struct PendingSubterm {
    Cell term;
    Reg literal = kNoReg;
    std::size_t target = 0;
  };
  std::vector<PendingSubterm> subterms;
  const auto append_cells = [&](Cell compound) {
    if (is_struct(compound)) subterms.push_back({heap_.functor_of(compound)});
    for (std::size_t i = 0; i < heap_.arity_of(compound); ++i) {
      subterms.push_back({heap_.arg(compound, i)});
    }
  };
  append_cells(term);
  for (std::size_t index = 0; index < subterms.size(); ++index) {
    const Cell subterm = subterms[index].term;
    if (is_literal(subterm)) {
      subterms[index].literal = load_value(subterm);
    } else if (is_compound(subterm)) {
      subterms[index].target = subterms.size();
      append_cells(subterm);
    }
  }

  reserve_cells(subterms.size());
  const bool pair = is_pair(term);
  emit({.op = pair ? Op::PutPair : Op::PutStruct, .defs = {result}, .cell = subterms[0].term});
  for (std::size_t index = pair ? 0 : 1; index < subterms.size(); ++index) {
    const auto& [subterm, literal, target] = subterms[index];
    if (literal != kNoReg || is_defined_variable(subterm)) {
      emit({.op = Op::SetValue, .uses = {literal != kNoReg ? literal : load_value(subterm)}});
    } else if (is_var(subterm)) {
      emit({.op = Op::SetVar, .defs = {define_variable(get_variable(subterm))}});
    } else if (is_compound(subterm)) {
      emit({.op = Op::SetLink,
            .number = static_cast<Word>(bits(pointer_to(target - index, tag_of(subterm))))});
    } else {
      emit({.op = Op::SetConst, .cell = subterm});
    }
  }
  return result;
}

void Lowering::unify(Cell left, Cell right) {
  // `right` becomes the pattern: a new variable if there is one, and otherwise a non-variable.
  if (is_first_occurrence(left) || (!is_var(left) && !is_first_occurrence(right)))
    std::swap(left, right);
  match(load_value(left), right);
}

void Lowering::match(Reg reg, Cell pattern, std::size_t depth) {
  if (is_first_occurrence(pattern)) {
    get_location(pattern) = {reg};
    return;
  }
  if ((is_var(pattern) && get_location(pattern).reg == reg) ||
      match_known_functor(reg, pattern, depth))
    return;
  prepare_binding();
  if (!is_pointer(pattern)) {
    emit({.op = Op::GetConst, .uses = {reg}, .labels = {fail_label_}, .cell = pattern});
  } else if (!is_compound(pattern) || is_literal(pattern) || depth >= kMaxMatchDepth ||
             heap_.arity_of(pattern) > kMaxMatchArity) {
    emit({.op = Op::Unify, .uses = {reg, load_value(pattern)}, .labels = {fail_label_}});
  } else if (!match_simple_pair(reg, pattern)) {
    match_compound(reg, pattern, depth);
  }
}

bool Lowering::match_known_functor(Reg reg, Cell pattern, std::size_t depth) {
  const PathFacts::KnownFunctor* known_functor = path_.facts->find(reg);
  if (known_functor == nullptr || is_var(pattern)) return false;
  const bool is_same_key = get_switch_key(heap_, pattern) == known_functor->key;
  if (!is_same_key) emit_fail();
  for (std::size_t i = 0; is_same_key && i < known_functor->args.size(); ++i) {
    match(known_functor->args[i], heap_.arg(pattern, i), depth);
  }
  return is_same_key;
}

bool Lowering::match_simple_pair(Reg reg, Cell pattern) {
  if (!is_pair(pattern)) return false;
  const Cell head = heap_.head(pattern);
  const Cell tail = heap_.tail(pattern);
  if (!is_first_occurrence(tail) || head == tail || is_compound(head)) return false;
  Instruction get{.op = is_first_occurrence(head) ? Op::GetPair : Op::GetPairValue, .uses = {reg}};
  if (is_first_occurrence(head)) {
    get.defs.push_back(define_variable(get_variable(head)));
  } else {
    get.uses.push_back(load_value(head));
  }
  get.defs.push_back(define_variable(get_variable(tail)));
  get.labels = {fail_label_};
  reserve_cells(2);
  emit(std::move(get));
  return true;
}

// Read mode matches an existing term, and write mode builds the pattern for an unbound variable.
// Both define the pattern's new variables in the same registers.
void Lowering::match_compound(Reg reg, Cell pattern, std::size_t depth) {
  std::vector<Cell> introduced;
  for (const Cell var : term_variables(heap_, pattern)) {
    if (is_first_occurrence(var)) introduced.push_back(var);
  }
  const std::size_t built_cells_before = path_.built_cells;
  const Label write_mode_label = ir_.new_label();
  const Label join = ir_.new_label();

  Regs args;
  for (std::size_t i = 0; i < heap_.arity_of(pattern); ++i) {
    const Cell arg = heap_.arg(pattern, i);
    args.push_back(is_first_occurrence(arg) ? define_variable(get_variable(arg))
                                            : ir_.new_temporary());
  }
  emit({.op = is_pair(pattern) ? Op::MatchPair : Op::MatchStruct,
        .defs = args,
        .uses = {reg},
        .labels = {fail_label_, write_mode_label},
        .cell = heap_.functor_of(pattern)});
  for (std::size_t i = 0; i < args.size(); ++i) match(args[i], heap_.arg(pattern, i), depth + 1);
  emit({.op = Op::Jump, .labels = {join}});

  const std::size_t built_cells_in_read_mode = std::exchange(path_.built_cells, built_cells_before);
  for (const Cell var : introduced) get_location(var) = {};
  cold_ = true;
  ir_.bind_label(write_mode_label, true);
  emit({.op = Op::Bind, .uses = {reg, build_term(pattern)}, .labels = {fail_label_}});
  emit({.op = Op::Jump, .labels = {join}});
  cold_ = false;
  ir_.bind_label(join);
  path_.built_cells = std::max(path_.built_cells, built_cells_in_read_mode);
}

}  // namespace resolvent
