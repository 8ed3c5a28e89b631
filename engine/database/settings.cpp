#include "engine/database/settings.hpp"

namespace resolvent {

std::shared_ptr<const Operators> share_operators(Operators table, MemoryAccount& account) {
  struct Charged {
    Charge charge;
    Operators table;
  };
  auto shared = std::make_shared<Charged>(Charged{Charge(account), std::move(table)});
  shared->charge.set(shared->table.bytes());
  return {shared, &shared->table};
}

void Settings::for_each_symbol(const std::function<void(Cell)>& visit) const {
  operators->for_each_symbol(visit);
  for (const DataStore& data : stores) data.for_each_symbol(visit);
  if (!libraries) return;
  for (const LoadedLibrary& loaded : *libraries) {
    std::ranges::for_each(loaded.predicates, std::cref(visit));
    std::ranges::for_each(loaded.functions, std::cref(visit));
    for (const OperatorDefinition& hidden : loaded.hidden_operators) visit(hidden.name);
  }
}

}  // namespace resolvent
