#include "engine/syntax/operators.hpp"

#include <algorithm>
#include <utility>

namespace resolvent {
namespace {

constexpr auto kTypeNames =
    std::to_array<std::string_view>({"fx", "fy", "xfx", "xfy", "yfx", "xf", "yf"});

struct PredefinedOperators {
  int priority;
  OperatorType type;
  std::string_view standard;
  std::string_view extensions;
};

using enum OperatorType;

constexpr auto kPredefinedOperators = std::to_array<PredefinedOperators>({
    {1200, Xfx, ":- -->", "=>"},
    {1200, Fx, ":- ?-", ""},
    {1150, Fx, "",
     "dynamic discontiguous initialization meta_predicate module_transparent multifile public "
     "volatile thread_local thread_initialization table"},
    {1105, Xfy, "", "|"},
    {1100, Xfy, ";", ""},
    {1050, Xfy, "->", "*->"},
    {1000, Xfy, ",", ""},
    {900, Fy, "\\+", ""},
    {800, Xfx, "", ":="},
    {700, Xfx, R"(= \= == \== @< @> @=< @>= =.. is =:= =\= < > =< >=)", R"(=@= \=@= as >:< :<)"},
    {600, Xfy, "", ":"},
    {500, Yfx, R"(+ - /\ \/)", ""},
    {400, Yfx, "* / // mod rem div << >>", "xor rdiv"},
    {200, Xfx, "**", ""},
    {200, Xfy, "^", ""},
    {200, Fy, "- + \\", ""},
    {1, Fx, "", "$"},
});

}  // namespace

std::string_view operator_type_name(OperatorType type) {
  return kTypeNames.at(std::to_underlying(type));
}

std::optional<OperatorType> operator_type_named(std::string_view name) {
  const auto* found = std::ranges::find(kTypeNames, name);
  if (found == kTypeNames.end()) return std::nullopt;
  return static_cast<OperatorType>(found - kTypeNames.begin());
}

Operators Operators::standard(Symbols& symbols) {
  Operators table;
  const auto add = [&](const PredefinedOperators& group, std::string_view names, bool extension) {
    for (std::size_t offset = 0; offset < names.size();) {
      const std::size_t end = std::min(names.find(' ', offset), names.size());
      const Cell name = symbols.intern(names.substr(offset, end - offset));
      table.define(name, group.priority, group.type);
      table.find_or_insert(name).extension = extension;
      offset = end + 1;
    }
  };
  for (const PredefinedOperators& group : kPredefinedOperators) {
    add(group, group.standard, false);
    add(group, group.extensions, true);
  }
  return table;
}

void Operators::define(Cell name, int priority, OperatorType type) {
  if (priority == 0 && !find(name).any()) return;
  OperatorUses& uses = find_or_insert(name);
  uses.by_fixity.at(static_cast<std::size_t>(fixity_of(type))) =
      priority == 0 ? Operator{} : Operator{static_cast<std::uint16_t>(priority), type};
  uses.extension = false;
}

OperatorUses& Operators::find_or_insert(Cell name) {
  if (slots_[find_slot_index(name)].name == kNoCell && ++used_slot_count_ * 2 > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.name != kNoCell) slots_[find_slot_index(slot.name)] = slot;
    }
  }
  Slot& slot = slots_[find_slot_index(name)];
  slot.name = name;
  return slot.uses;
}

std::vector<OperatorDefinition> Operators::all() const {
  std::vector<OperatorDefinition> definitions;
  for (const Slot& slot : slots_) {
    for (const Operator op : slot.uses.by_fixity) {
      if (op) definitions.push_back({slot.name, op});
    }
  }
  std::ranges::stable_sort(definitions, {}, &OperatorDefinition::name);
  return definitions;
}

std::vector<OperatorDefinition> Operators::get_changes_from(const Operators& base) const {
  std::vector<OperatorDefinition> changes;
  for (const Slot& slot : base.slots_) {
    if (slot.name == kNoCell) continue;
    const OperatorUses& uses = find(slot.name);
    for (const Operator op : slot.uses.by_fixity) {
      if (op && !uses[fixity_of(op.type)]) changes.push_back({slot.name, {0, op.type}});
    }
  }
  for (const Slot& slot : slots_) {
    if (slot.name == kNoCell) continue;
    const OperatorUses& base_uses = base.find(slot.name);
    for (const Operator op : slot.uses.by_fixity) {
      if (op &&
          (base_uses[fixity_of(op.type)] != op || base_uses.extension != slot.uses.extension)) {
        changes.push_back({slot.name, op});
      }
    }
  }
  std::ranges::stable_sort(changes, {}, &OperatorDefinition::name);
  return changes;
}

}  // namespace resolvent
