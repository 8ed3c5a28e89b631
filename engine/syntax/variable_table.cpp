#include "engine/syntax/variable_table.hpp"

#include "engine/term/deadline_guards.hpp"
#include "engine/term/text_hash.hpp"

namespace resolvent {

Cell VariableTable::use(std::string_view name) {
  if (NamedVariable* existing = find(name)) {
    ++existing->occurrences;
    return existing->var;
  }
  variables_.push_back({name, heap_.new_var(), 1});
  index_last_variable();
  return variables_.back().var;
}

NamedVariable* VariableTable::find(std::string_view name) {
  if (!slots_.empty()) {
    const std::uint32_t slot = find_slot(name);
    return slot == 0 ? nullptr : &variables_[slot - 1];
  }
  NamedVariable* found = std::ranges::find(variables_, name, &NamedVariable::name);
  return found == variables_.end() ? nullptr : found;
}

std::uint32_t& VariableTable::find_slot(std::string_view name) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t index = keyed_hash(name) & mask;
  while (slots_[index] != 0 && variables_[slots_[index] - 1].name != name)
    index = (index + 1) & mask;
  return slots_[index];
}

void VariableTable::index_last_variable() {
  constexpr std::size_t kMaxLinearSearchCount = 16;
  const std::size_t count = variables_.size();
  if (count <= kMaxLinearSearchCount) return;
  std::size_t first = count - 1;
  if (2 * count > slots_.size()) {
    const std::size_t size = std::bit_ceil(3 * count);
    afford_cells(heap_, size * sizeof(std::uint32_t) / kCellBytes);
    slots_.assign(size, 0);
    first = 0;
  }
  for (std::size_t i = first; i < count; ++i) {
    heap_.spend(variables_[i].name.size());
    find_slot(variables_[i].name) = i + 1;
  }
}

std::string describe_singletons(std::span<const NamedVariable> variables) {
  std::string names;
  for (const NamedVariable& variable : variables) {
    if (variable.occurrences != 1 || variable.name.starts_with('_')) continue;
    names.append(names.empty() ? "" : ",").append(variable.name);
  }
  return names.empty() ? names : "Singleton variables: [" + names + "]";
}

}  // namespace resolvent
