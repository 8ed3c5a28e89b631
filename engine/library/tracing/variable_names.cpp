#include "engine/library/tracing/variable_names.hpp"

#include "engine/compiler/body.hpp"
#include "engine/database/clause_cursor.hpp"
#include "engine/database/layer.hpp"

namespace resolvent {
namespace {

// '$variable_names'(Line, Head, Body, Names), newest first. Stored as facts, the names are part of
// the same programs, transactions and snapshots as their clauses.
constexpr std::string_view kTable = "$variable_names";
constexpr std::size_t kTableArity = 4;

Cell get_names_functor(Heap& heap) { return functor(heap.atom(kTable), kTableArity); }

bool is_same_clause(Heap& heap, Cell left, Cell right) {
  return std::ranges::equal(Record(heap, left).view(), Record(heap, right).view());
}

}  // namespace

void enable_names_if_listed(const Request& request, std::string_view text) {
  if (!text.contains("listing")) return;
  request.emit(effect::DeclarePredicate{get_names_functor(request.heap()), {.dynamic = true}});
}

void store_variable_names(const Request& request, const effect::AddClause& clause,
                          std::span<const NamedVariable> variables) {
  if (variables.empty()) return;
  Heap& heap = request.heap();
  if (!request.flags().track_variables && request.layer().find(get_names_functor(heap)) == nullptr)
    return;
  Cell names = kNil;
  for (std::size_t i = variables.size(); i-- > 0;) {
    if (variables[i].name == "_") continue;
    const Cell name = heap.atom(variables[i].name);
    names = heap.make_pair(heap.make("="_atom, {name, variables[i].var}), names);
  }
  const Cell body =
      prepare_clause_body(heap, heap.functor_of(clause.head), clause.body, request.flags().iso());
  const Cell fact = heap.make(kTable, {small_int(clause.line), clause.head, body, names});
  request.emit(effect::AddClause{.head = fact, .position = Position::First});
}

Cell find_variable_names(const Request& request, Cell clause, std::uint32_t line) {
  Heap& heap = request.heap();
  const Cell name = get_names_functor(heap);
  const Predicate* table = request.layer().find(name);
  if (table == nullptr || table->clauses() == nullptr) return kNil;
  const std::array key{small_int(line), heap.arg(clause, 0), heap.new_var(), heap.new_var()};
  for (ClauseCursor cursor(*table->clauses(), heap, key.data()); !cursor.at_end();) {
    const Cell fact = heap.arg(cursor.take(heap, key.data()).load(heap, name), 0);
    const Cell stored_clause = heap.make(":-"_atom, {heap.arg(fact, 1), heap.arg(fact, 2)});
    if (is_same_clause(heap, stored_clause, clause) && unify(heap, stored_clause, clause))
      return heap.arg(fact, 3);
  }
  return kNil;
}

}  // namespace resolvent
