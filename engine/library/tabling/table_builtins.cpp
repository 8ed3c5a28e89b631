// Built-ins that declare tabled predicates, and list and abolish their tables.
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/tabling/tabled_call.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

using namespace tabling;

// '$table_set_modes'(+Name/Arity, +Modes), with Positions-Modes or [].
Outcome set_modes(Request& request) {
  const Cell predicate = read_indicator(request.heap(), request[0]);
  if (request[1] != kNil) {
    request.emit(effect::SetData{Store::Modes, predicate, request[1]});
  } else if (request.layer().settings().store(Store::Modes).find(predicate) != nullptr) {
    request.emit(effect::SetData{Store::Modes, predicate, kNoCell});
  }
  return Outcome::Yes;
}

Outcome untable(Request& request) {
  for (const Cell functor : read_indicators(request.heap(), request[0])) {
    const Predicate* predicate = request.layer().find(functor);
    if (predicate == nullptr || !predicate->properties().tabled) continue;
    Properties properties = predicate->properties();
    properties.tabled = false;
    request.emit(effect::DeclarePredicate{functor, properties});
  }
  return Outcome::Yes;
}

Outcome get_modes(Request& request) {
  Heap& heap = request.heap();
  const auto* entry =
      request.layer().settings().store(Store::Modes).find(heap.functor_of(request.callable(0)));
  return entry != nullptr ? request.unify(1, entry->load(heap)) : Outcome::No;
}

// '$table_find'(+Goal, -Table)
Outcome find_table(Request& request) {
  Tables& tables = get_tables(request);
  const TabledCall call(request, tables, request[0]);
  const Tables::Id table =
      tables.find_current_table(call.record(), request.heap(), request.layer());
  return table == Tables::kNone ? Outcome::No : request.unify(1, small_int(table));
}

// The inverse of TabledCall::record.
Cell load_call_goal(Heap& heap, RecordView call) {
  const Cell predicate = get_call_predicate(call);
  const Cell goal = most_general_goal(heap, predicate);
  const std::size_t arguments = load_record(heap, call) + kNameRoots;
  for (std::size_t i = 0; i < functor_arity(predicate); ++i) {
    const Cell argument = heap[arguments + i];
    if (argument != kNotIndexed) heap[Heap::args_of(goal) + i] = argument;
  }
  return goal;
}

// '$table_list'(-Pairs), each Goal-Table.
Outcome list_tables(Request& request) {
  Heap& heap = request.heap();
  Tables& tables = get_tables(request);
  Buffer<Cell> pairs(heap.account());
  for (const Tables::Id table : tables.get_current_tables(heap, request.layer())) {
    const Cell goal = load_call_goal(heap, tables.answers(table).call());
    pairs.push_back(heap.make("-"_atom, {goal, small_int(table)}));
  }
  return request.unify(0, heap.make_list(pairs));
}

}  // namespace

void add_table_management(Library& library) {
  constexpr Purity kChanges = Purity::Changes;
  library.topic("Tabling", Protection::Internal);
  library.deterministic({"$table_find", 2}, "", find_table, kChanges);
  library.deterministic({"$table_list", 1}, "", list_tables, kChanges);
  library.deterministic({"$table_set_modes", 2}, "", set_modes, kChanges);
  library.deterministic({"$table_modes", 2}, "", get_modes);

  library.topic("Tabling", Protection::System);
  library.deterministic(
      {"abolish_all_tables", 0}, "Forgets the answers of every tabled call.",
      [](Request& request) {
        get_tables(request).abolish_all(request.heap(), request.machine().stacks());
        return Outcome::Yes;
      },
      kChanges);
  library.deterministic({"untable", 1}, "+Indicators: Makes tabled predicates plain ones again.",
                        untable, kChanges);
  library.clauses(embedded_prolog("tabling/tabling.pl"));
}

}  // namespace resolvent
