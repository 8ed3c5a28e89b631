// Moving, building, matching and testing terms.
#include "engine/native/translator.hpp"
#include "engine/term/predefined_atoms.hpp"

namespace resolvent {

using x86::rax;
using x86::rcx;
using x86::rdx;

x86::Gp Translator::read(Operand operand, const x86::Gp& scratch) {
  if (is_pinned(operand)) return get_pinned_register(operand);
  asm_.mov(scratch, get_memory_operand(operand));
  return scratch;
}

void Translator::read_into(Operand operand, const x86::Gp& reg) {
  if (const x86::Gp source = read(operand, reg); source != reg) asm_.mov(reg, source);
}

void Translator::write(Operand operand, const x86::Gp& value, ValueInfo value_info) {
  if (!is_pinned(operand)) {
    asm_.mov(get_memory_operand(operand), value);
  } else if (get_pinned_register(operand) != value) {
    asm_.mov(get_pinned_register(operand), value);
  }
  type_state_.define(operand, value_info);
}

x86::Gp Translator::deref(Operand operand, const x86::Gp& scratch, const Unbound& unbound,
                          bool likely_unbound) {
  if (type_state_[operand].tag != Tag::Ref) return read(operand, scratch);
  const bool in_place = type_state_.may_overwrite(operand);
  const x86::Gp cell = in_place ? get_destination(operand, scratch) : scratch;
  read_into(operand, cell);
  const AsmLabel done = asm_.newLabel();
  const auto emit_deref_loop = [&](bool falls_through_end) {
    const AsmLabel loop = asm_.newLabel();
    const AsmLabel loaded = asm_.newLabel();
    asm_.bind(loop);
    asm_.test(cell.r8(), 4);
    asm_.jnz(asm_.emit_cold_path([&] {
      asm_.mov(rdx, MacroAssembler::cell_at(cell, Tag::AttVar));
      asm_.jmp(loaded);
    }));
    asm_.mov(rdx, MacroAssembler::cell_at(cell, Tag::Ref));
    asm_.bind(loaded);
    asm_.cmp(rdx, cell);
    const auto follow_reference = [&] {
      asm_.mov(cell, rdx);
      if (in_place && !is_pinned(operand)) asm_.mov(get_memory_operand(operand), cell);
      asm_.test(cell.r8(), 3);
      asm_.jz(loop);
    };
    if (unbound && likely_unbound) {
      asm_.jne(asm_.emit_cold_path([&] {
        follow_reference();
        asm_.jmp(done);
      }));
      unbound(cell);
      return;
    }
    asm_.je(unbound ? asm_.emit_cold_path([&] { unbound(cell); }) : done);
    follow_reference();
    if (!falls_through_end) asm_.jmp(done);
  };
  asm_.test(cell.r8(), 3);
  // A slot usually holds a variable that a call has bound.
  if (likely_unbound || operand < 0) {
    asm_.jnz(done);
    emit_deref_loop(true);
  } else {
    asm_.jz(asm_.emit_cold_path([&] { emit_deref_loop(false); }));
  }
  asm_.bind(done);
  return cell;
}

x86::Gp Translator::emit_tag_check(Operand operand, Tag tag, const x86::Gp& scratch,
                                   const AsmLabel& fallback, const Unbound& unbound) {
  if (type_state_[operand].tag == tag) return read(operand, scratch);
  x86::Gp cell = scratch;
  const auto check = [&] {
    cell = deref(operand, scratch, unbound);
    asm_.test_tag(cell, tag, rdx);
    asm_.jnz(fallback);
  };
  if (is_pinned(operand) && type_state_.may_overwrite(operand)) {
    const AsmLabel found = asm_.newLabel();
    asm_.test_tag(get_pinned_register(operand), tag, rdx);
    asm_.jnz(asm_.emit_cold_path([&] {
      check();
      asm_.jmp(found);
    }));
    asm_.bind(found);
  } else {
    check();
  }
  type_state_.refine(operand, {tag});
  return cell;
}

void Translator::prepare_binding(const x86::Gp& var) {
  asm_.test(var.r8(), 4);
  asm_.jnz(get_deopt_label());
  asm_.trail_if_older(var, get_deopt_label());
}

void Translator::unpack(const x86::Gp& term, Tag tag, std::span<const Operand> defs) {
  const std::size_t first = tag == Tag::Struct ? 1 : 0;
  const auto load = [&](std::size_t i) {
    const x86::Gp value = get_destination(defs[i], rdx);
    asm_.mov(value, MacroAssembler::cell_at(term, tag, first + i));
    write(defs[i], value);
  };
  // The register that holds `term` is overwritten last.
  std::optional<std::size_t> aliased_index;
  for (std::size_t i = 0; i < defs.size(); ++i) {
    if (get_destination(defs[i], rdx) == term) {
      aliased_index = i;
    } else if (defs[i] != kDiscard) {
      load(i);
    }
  }
  if (aliased_index) load(*aliased_index);
}

x86::Mem Translator::allocate_cell() {
  return x86::qword_ptr(kCells, kTop, 0,
                        std::exchange(unflushed_bytes_, unflushed_bytes_ + kCellBytes));
}

void Translator::flush_top() {
  if (unflushed_bytes_ != 0) asm_.add(kTop, std::exchange(unflushed_bytes_, 0));
}

bool Translator::emit_building(const Decoded& instruction) {
  const Operand def = instruction.defs.empty() ? kDiscard : instruction.defs[0];
  const x86::Gp result = get_destination(def, rax);
  const auto point_to_next = [&](Tag tag) {
    asm_.lea(result, x86::ptr(kTop, unflushed_bytes_ + static_cast<int>(tag)));
    write(def, result, {tag});
  };
  const auto push_value = [&](Operand operand) {
    const x86::Gp value = read(operand, rax);
    asm_.mov(allocate_cell(), value);
  };
  switch (instruction.op) {
    case Op::Move:
      write(def, read(instruction.uses[0], result), type_state_[instruction.uses[0]]);
      break;
    case Op::LoadConst:
      asm_.mov(result, bits(instruction.cell));
      write(def, result, ValueInfo::from_constant(instruction.cell));
      break;
    case Op::NewVar:
    case Op::SetVar:
      point_to_next(Tag::Ref);
      asm_.mov(allocate_cell(), result);
      break;
    case Op::MakePair:
      push_value(instruction.uses[0]);
      push_value(instruction.uses[1]);
      asm_.lea(result, x86::ptr(kTop, unflushed_bytes_ - 2 * int{kCellBytes} +
                                          static_cast<int>(Tag::List)));
      write(def, result, {Tag::List});
      break;
    case Op::PutPair: point_to_next(Tag::List); break;
    case Op::PutStruct: point_to_next(Tag::Struct); [[fallthrough]];
    case Op::SetConst: asm_.store(allocate_cell(), instruction.cell, rax); break;
    case Op::SetValue: push_value(instruction.uses[0]); break;
    case Op::SetLink:
      asm_.lea(rax, x86::ptr(kTop, unflushed_bytes_ + instruction.number));
      asm_.mov(allocate_cell(), rax);
      break;
    default: return false;
  }
  return true;
}

// Unifies rax with rcx.
void Translator::unify_cells(const Word* on_failure) {
  const AsmLabel same = asm_.newLabel();
  asm_.cmp(rax, rcx);
  asm_.je(same);
  asm_.call(stubs_.unify);
  type_state_.record_binding();
  asm_.jnz(get_branch_label(on_failure));
  asm_.bind(same);
}

// `constant` emits code that loads a cell, which is neither a variable nor a box, into a register
// other than rax, and returns that register.
void Translator::emit_get_constant(Operand operand, const std::function<x86::Gp()>& constant,
                                   const Word* on_failure) {
  const AsmLabel done = asm_.newLabel();
  const x86::Gp term = deref(
      operand, rax,
      [&](const x86::Gp& var) {
        prepare_binding(var);
        asm_.mov(MacroAssembler::cell_at(var, Tag::Ref), constant());
        asm_.jmp(done);
      },
      current_->op == Op::Unify);
  asm_.cmp(term, constant());
  asm_.jne(get_branch_label(on_failure));
  asm_.bind(done);
  type_state_.record_binding();
}

void Translator::emit_get_pair(const Decoded& instruction) {
  const bool has_head = instruction.op == Op::GetPairValue;
  const Operand tail = instruction.defs.back();
  const AsmLabel done = asm_.newLabel();
  const AsmLabel on_failure = get_branch_label(instruction.labels[0]);
  const auto build = [&](const x86::Gp& var) {
    const TypeState saved_state = type_state_;
    const auto new_var = [&](Operand def) {
      const x86::Gp cell = get_destination(def, rcx);
      asm_.lea(cell, x86::ptr(kTop, unflushed_bytes_));
      asm_.mov(allocate_cell(), cell);
      write(def, cell);
    };
    prepare_binding(var);
    asm_.lea(rcx, x86::ptr(kTop, static_cast<int>(Tag::List)));
    asm_.mov(MacroAssembler::cell_at(var, Tag::Ref), rcx);
    if (has_head) {
      const x86::Gp head = read(instruction.uses[1], rcx);
      asm_.mov(allocate_cell(), head);
    } else {
      new_var(instruction.defs[0]);
    }
    new_var(tail);
    flush_top();
    asm_.jmp(done);
    type_state_ = saved_state;
  };
  if (!has_head) {
    const x86::Gp pair = emit_tag_check(instruction.uses[0], Tag::List, rax, on_failure, build);
    type_state_.refine(instruction.uses[0], {});
    unpack(pair, Tag::List, {instruction.defs.data(), 2});
  } else {
    const x86::Gp pair = deref(instruction.uses[0], rax, build, true);
    asm_.test_tag(pair, Tag::List, rdx);
    asm_.jnz(on_failure);
    // Keep the tail in the kDiscard register, because the failure path may need the register that
    // holds the pair.
    asm_.mov(rdx, MacroAssembler::cell_at(pair, Tag::List, 1));
    asm_.mov(get_memory_operand(kDiscard), rdx);
    asm_.mov(rax, MacroAssembler::cell_at(pair, Tag::List));
    read_into(instruction.uses[1], rcx);
    unify_cells(instruction.labels[0]);
    write(tail, read(kDiscard, get_destination(tail, rax)));
  }
  asm_.bind(done);
  type_state_.record_binding();
}

bool Translator::emit_matching(const Decoded& instruction) {
  const auto& uses = instruction.uses;
  const std::span<const Operand> defs(instruction.defs.data(), instruction.defs.size());
  const bool is_pair_op = instruction.op == Op::MatchPair || instruction.op == Op::UnpackPair;
  const Tag tag = is_pair_op ? Tag::List : Tag::Struct;
  switch (instruction.op) {
    case Op::Unify:
      for (const std::size_t side : {0, 1}) {
        const Tag known_tag = type_state_[uses[side]].tag;
        if (known_tag != Tag::Int && known_tag != Tag::Float && known_tag != Tag::Symbol) continue;
        emit_get_constant(
            uses[1 - side], [&] { return read(uses[side], rcx); }, instruction.labels[0]);
        return true;
      }
      read_into(uses[0], rax);
      read_into(uses[1], rcx);
      unify_cells(instruction.labels[0]);
      break;
    case Op::GetConst:
      emit_get_constant(
          uses[0],
          [&] {
            asm_.mov(rcx, bits(instruction.cell));
            return rcx;
          },
          instruction.labels[0]);
      break;
    case Op::GetPair:
    case Op::GetPairValue: emit_get_pair(instruction); break;
    case Op::MatchPair:
    case Op::MatchStruct: {
      const AsmLabel on_failure = get_branch_label(instruction.labels[0]);
      const AsmLabel unbound = get_branch_label(instruction.labels[1]);
      const x86::Gp term =
          emit_tag_check(uses[0], tag, rax, on_failure, [&](const x86::Gp&) { asm_.jmp(unbound); });
      if (!is_pair_op) {
        asm_.mov(rcx, bits(instruction.cell));
        asm_.cmp(MacroAssembler::cell_at(term, tag), rcx);
        asm_.jne(on_failure);
      }
      unpack(term, tag, defs);
      break;
    }
    case Op::Bind: {
      const x86::Gp var = deref(uses[0], rax, nullptr, true);
      prepare_binding(var);
      const x86::Gp value = read(uses[1], rcx);
      asm_.mov(MacroAssembler::cell_at(var, Tag::Ref), value);
      type_state_.record_binding();
      break;
    }
    case Op::UnpackPair:
    case Op::UnpackStruct: {
      const x86::Gp term = deref(uses[0], rax);
      type_state_.refine(uses[0], {tag});
      unpack(term, tag, defs);
      break;
    }
    case Op::Argument: emit_argument(instruction); break;
    default: return false;
  }
  return true;
}

void Translator::emit_argument(const Decoded& instruction) {
  const AsmLabel on_failure = get_branch_label(instruction.labels[0]);
  const AsmLabel done = asm_.newLabel();
  const AsmLabel not_struct = emit_cold_step(done);
  const x86::Gp position = deref(instruction.uses[0], rcx);
  asm_.test_tag(position, Tag::Int, rdx);
  asm_.jnz(on_failure);
  asm_.lea(rcx, x86::ptr(position, -static_cast<int>(bits(small_int(1)))));
  const x86::Gp term = deref(instruction.uses[1], rax);
  asm_.test_tag(term, Tag::Struct, rdx);
  asm_.jnz(not_struct);
  // The functor's low 32 bits, without its kind byte, are the arity times 256.
  asm_.mov(x86::edx, MacroAssembler::cell_at(term, Tag::Struct).cloneResized(4));
  asm_.shr(x86::edx, 8);
  asm_.shl(x86::edx, 3);
  asm_.cmp(rcx, rdx);
  asm_.jae(on_failure);
  asm_.add(rcx, term);
  const x86::Gp result = get_destination(instruction.defs[0], rax);
  asm_.mov(result, MacroAssembler::cell_at(rcx, Tag::Struct, 1));
  write(instruction.defs[0], result);
  asm_.bind(done);
}

}  // namespace resolvent
