// Frames, calls and switches.
#include "engine/native/translator.hpp"
#include "engine/term/predefined_atoms.hpp"

namespace resolvent {
namespace {

using x86::rax;
using x86::rcx;
using x86::rdx;

x86::Mem get_header_field(std::size_t offset) {
  return x86::qword_ptr(kFrame, static_cast<std::int32_t>(offset - sizeof(FrameHeader)));
}

}  // namespace

void Translator::emit_allocate(Word bytes) {
  asm_.mov(rcx, field(layout_.frame));
  asm_.mov(rax, field(layout_.frame_top));
  asm_.cmp(rax, rcx);
  asm_.cmovb(rax, rcx);
  asm_.add(rax, bytes);
  asm_.cmp(rax, field(layout_.frames.bytes));
  asm_.ja(get_deopt_label());
  asm_.mov(field(layout_.frame), rax);
  asm_.mov(kFrame, field(layout_.frames.data));
  asm_.add(kFrame, rax);
  asm_.mov(get_header_field(offsetof(FrameHeader, parent)), rcx);
  asm_.mov(rcx, field(layout_.continuation));
  asm_.mov(get_header_field(offsetof(FrameHeader, continuation)), rcx);
}

void Translator::emit_transfer(bool consumes_fuel) {
  if (consumes_fuel) {
    asm_.sub(field(layout_.fuel), 1);
    asm_.js(leave_at_site_);
  }
  asm_.cmp(kTop, field(layout_.attention));
  asm_.jae(leave_at_site_);
  asm_.mov(rcx, MacroAssembler::site_field(rax, offsetof(Site, native)));
  asm_.test(rcx, rcx);
  asm_.jz(leave_at_site_);
  asm_.jmp(rcx);
}

void Translator::emit_call(const Decoded& instruction) {
  if (instruction.address == nullptr) {
    const std::int32_t slot = MachineLayout::name_slot(instruction.cell);
    asm_.mov(rcx, bits(instruction.cell));
    asm_.cmp(x86::qword_ptr(kRegisterFile, slot), rcx);
    asm_.jne(get_deopt_label());
    asm_.mov(rax, x86::qword_ptr(kRegisterFile, slot + int{kCellBytes}));
  }
  if (instruction.site != nullptr) {
    asm_.mov(rcx, instruction.site);
    asm_.mov(field(layout_.continuation), rcx);
  }
  if (instruction.address == &entry_ && !may_replace_itself_) {
    const AsmLabel interrupt = asm_.emit_cold_path([this] {
      asm_.mov(rax, &entry_);
      asm_.jmp(leave_at_site_);
    });
    asm_.sub(field(layout_.fuel), 1);
    asm_.js(interrupt);
    asm_.cmp(kTop, field(layout_.attention));
    asm_.jb(nodes_[0].target);
    asm_.jmp(interrupt);
  } else {
    if (instruction.address != nullptr) asm_.mov(rax, instruction.address);
    emit_transfer(true);
  }
  if (instruction.site == nullptr) return;
  const AsmLabel return_label = asm_.newLabel();
  asm_.bind(return_label);
  entries_.push_back({instruction.site, return_label, false});
  type_state_ = {};
}

// Uses rcx and rdx.
void Translator::jump_by_key(const x86::Gp& key, std::span<const std::pair<Cell, AsmLabel>> cases,
                             const AsmLabel& fallback) {
  constexpr std::size_t kMaxLinearCases = 5;
  const auto emit_linear_search = [&](std::span<const std::pair<Cell, AsmLabel>> linear_cases) {
    for (const auto& [constant, target] : linear_cases) {
      asm_.compare(key, constant, rcx);
      asm_.je(target);
    }
    asm_.jmp(fallback);
  };
  if (cases.size() <= kMaxLinearCases) return emit_linear_search(cases);

  const std::size_t size = std::bit_ceil(2 * cases.size());
  const int shift = 64 - std::countr_zero(size);
  constexpr std::uint64_t kMultiplier = mix(1);
  std::vector<std::vector<std::pair<Cell, AsmLabel>>> buckets(size);
  for (const auto& entry : cases)
    buckets[bits(entry.first) * kMultiplier >> shift].push_back(entry);
  const AsmLabel table = asm_.newLabel();
  asm_.mov(rcx, kMultiplier);
  asm_.imul(rcx, key);
  asm_.shr(rcx, shift);
  asm_.lea(rdx, x86::ptr(table));
  asm_.jmp(x86::qword_ptr(rdx, rcx, 3));
  std::vector<AsmLabel> starts;
  for (const auto& bucket : buckets) {
    starts.push_back(bucket.empty() ? fallback : asm_.newLabel());
    if (bucket.empty()) continue;
    asm_.bind(starts.back());
    emit_linear_search(bucket);
  }
  asm_.emit_cold_path([&] {
    asm_.bind(table);
    for (const AsmLabel& start : starts) asm_.embedLabel(start);
  });
}

void Translator::switch_on_key(const Decoded& instruction) {
  const Operand operand = instruction.uses[0];
  const TypeState saved_state = type_state_;
  const AsmLabel var_or_box = get_branch_label(instruction.next);
  const bool is_list_switch = instruction.op == Op::SwitchList;
  const AsmLabel fallback = get_branch_label(instruction.labels.back());
  auto cases = instruction.cases;
  if (is_list_switch)
    cases = {{kPairFunctor, instruction.labels[0]}, {kNil, instruction.labels[1]}};

  std::vector<std::pair<Cell, AsmLabel>> constants;
  std::vector<std::pair<Cell, AsmLabel>> functors;
  std::optional<AsmLabel> pair;
  for (const auto& [key, label] : cases) {
    const bool compound = has_kind(key, SymbolKind::Functor);
    const Tag tag = key == kPairFunctor ? Tag::List : Tag::Struct;
    type_state_.refine(operand, compound ? ValueInfo{tag} : ValueInfo::from_constant(key));
    const AsmLabel target = get_branch_label(label);
    if (key == kPairFunctor) {
      pair = target;
    } else {
      (compound ? functors : constants).emplace_back(key, target);
    }
    type_state_ = saved_state;
  }

  const x86::Gp term = deref(operand, rax, [&](const x86::Gp&) { asm_.jmp(var_or_box); });
  if (pair) {
    asm_.test_tag(term, Tag::List, rdx);
    asm_.jz(*pair);
  }
  if (!functors.empty()) {
    const AsmLabel not_struct = asm_.newLabel();
    asm_.test_tag(term, Tag::Struct, rdx);
    asm_.jnz(not_struct);
    asm_.mov(rax, MacroAssembler::cell_at(term, Tag::Struct));
    jump_by_key(rax, functors, fallback);
    asm_.bind(not_struct);
  }
  jump_by_key(term, constants, asm_.emit_cold_path([&] {
    asm_.test_tag(term, Tag::Box, rdx);
    asm_.jz(var_or_box);
    asm_.jmp(fallback);
  }));
}

bool Translator::emit_control(const Decoded& instruction) {
  switch (instruction.op) {
    case Op::SwitchList:
    case Op::Switch: switch_on_key(instruction); break;
    case Op::Allocate: emit_allocate(instruction.number); break;
    case Op::Deallocate:
      asm_.mov(rax, get_header_field(offsetof(FrameHeader, continuation)));
      asm_.mov(field(layout_.continuation), rax);
      asm_.mov(kFrame, get_header_field(offsetof(FrameHeader, parent)));
      asm_.mov(field(layout_.frame), kFrame);
      asm_.add(kFrame, field(layout_.frames.data));
      break;
    case Op::Call:
    case Op::Execute:
    case Op::CallNamed:
    case Op::ExecuteNamed: emit_call(instruction); break;
    case Op::Proceed:
      asm_.mov(rax, field(layout_.continuation));
      emit_transfer(false);
      break;
    default: return false;
  }
  return true;
}

}  // namespace resolvent
