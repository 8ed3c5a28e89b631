// Adding, reading and removing clauses while a program runs.
#include <algorithm>

#include <boost/container/small_vector.hpp>

#include "engine/database/clause_cursor.hpp"
#include "engine/library/builtins/database/ssu_rules.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// The arguments of a head as a contiguous array, as ClauseCursor requires.
class HeadArguments {
 public:
  HeadArguments(const Heap& heap, Cell head)
      : cells_(heap.arity_of(head), boost::container::default_init) {
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = heap.arg(head, i);
  }

  const Cell* data() const { return cells_.data(); }
  std::span<const Cell> span() const { return {cells_.data(), cells_.size()}; }

 private:
  boost::container::small_vector<Cell, 16> cells_;
};

// Returns the head, and whether `clause` was a => rule.
std::pair<Cell, bool> add_clause(const Request& request, Cell clause, Position position) {
  Heap& heap = request.heap();
  const auto [head, body] = split_clause(heap, clause);
  if (body != "true"_atom || heap.functor_of(head) != kMatchingRule) {
    request.emit(effect::AddClause{head, body, position});
    return {head, false};
  }
  const ClauseParts rule = translate_matching_rule(heap, head);
  add_matching_rule(request, {rule.head, rule.body, position});
  return {rule.head, true};
}

template <Position kInsertPosition>
Outcome assert_clause(Request& request) {
  add_clause(request, request[0], kInsertPosition);
  return Outcome::Yes;
}

// A clause's serial number is stable across compaction and snapshots, and is never reused.
Cell make_clause_reference(Heap& heap, Cell functor, std::uint64_t serial) {
  const Cell number = heap.make_integer(static_cast<std::int64_t>(serial));
  return heap.make("$clause", {heap.make_indicator(functor), number});
}

// Replaces kInternalModule in `body`: with that atom, a program could call the library's unchecked
// primitives.
void hide_internal_module(Heap& heap, Cell body) {
  Subterms walk(heap, body);
  for (Cell term = walk.next(); term != kNoCell; term = walk.next()) {
    if (heap.has_functor(term, functor(":"_atom, 2)) && heap.arg(term, 0) == kInternalModule) {
      heap[Heap::args_of(term)] = "system"_atom;
    }
  }
}

// Tries the next clause that may match `pattern`. On the first call, `find_table()` returns the
// table, or null. `on_match(clause)` is called after a match, and returns false to reject it.
template <typename FindTable, typename OnMatch>
Outcome match_next_clause(Request& request, ClauseParts pattern, FindTable find_table,
                          OnMatch on_match) {
  Heap& heap = request.heap();
  request.machine().note_read(heap.functor_of(pattern.head));
  const ClauseTable* table = request.is_first_call() ? find_table() : nullptr;
  if (request.is_first_call() && table == nullptr) return Outcome::No;
  const HeadArguments args(heap, pattern.head);
  const auto state = request.state().first<ClauseCursor::kCells>();
  ClauseCursor cursor =
      table != nullptr ? ClauseCursor(*table, heap, args.data()) : ClauseCursor(state);
  if (cursor.at_end()) return Outcome::No;
  const ClauseRef clause = cursor.take(heap, args.data());
  const Cell body = clause.resolve(heap, args.span());
  if (body != kNoCell && clause.table->owner().scope() != Scope::User) {
    hide_internal_module(heap, body);
  }
  const bool matches = body != kNoCell && unify(heap, pattern.body, body) && on_match(clause);
  if (cursor.at_end()) return answer(matches);
  cursor.save(state);
  return Request::more(answer(matches));
}

// Null if the program has no such predicate yet.
const ClauseTable* find_dynamic_table(const Request& request, Cell functor) {
  const Predicate* predicate = request.layer().find(functor);
  if (predicate != nullptr && predicate->properties().dynamic) return predicate->clauses();
  check_modifiable(request.layer(), request.heap(), functor, predicate);
  return nullptr;
}

const ClauseTable* find_readable_table(const Request& request, Cell functor) {
  const Predicate* predicate = request.layer().find(functor);
  if (predicate == nullptr) return nullptr;
  const Properties& properties = predicate->properties();
  const bool is_inspectable =
      properties.protection == Protection::User || properties.protection == Protection::Library;
  if (predicate->clauses() == nullptr ||
      !(properties.dynamic || (is_inspectable && !request.flags().iso()))) {
    Heap& heap = request.heap();
    throw permission_error(heap, "access", "private_procedure", heap.make_indicator(functor));
  }
  return predicate->clauses();
}

Outcome clause(Request& request) {
  Heap& heap = request.heap();
  const ClauseParts pattern{read_head(heap, request[0]), request[1]};
  const auto find_table = [&] {
    if (request.flags().iso() && !is_var(pattern.body)) request.callable(1);
    return find_readable_table(request, heap.functor_of(pattern.head));
  };
  return match_next_clause(request, pattern, find_table, [&](ClauseRef found) {
    return request.arity() == 2 ||
           unify(heap, request[2],
                 make_clause_reference(heap, heap.functor_of(pattern.head), found.serial()));
  });
}

// '$assert'(+Position, +Clause, -Reference). A => rule is followed by one more clause.
Outcome assert_with_reference(Request& request) {
  Heap& heap = request.heap();
  const Position position = request[0] == heap.atom("first") ? Position::First : Position::Last;
  const auto [head, is_matching_rule] = add_clause(request, request[1], position);
  const Cell name = heap.functor_of(head);
  const std::uint64_t next_serial = request.layer().find(name)->clauses()->next_serial();
  return request.unify(2,
                       make_clause_reference(heap, name, next_serial - (is_matching_rule ? 2 : 1)));
}

// '$referenced_clause'(+Name/Arity, +Serial, -Clause) fails if the clause has been erased.
Outcome unify_referenced_clause(Request& request) {
  Heap& heap = request.heap();
  const Cell name = read_indicator(heap, request[0]);
  request.machine().note_read(name);
  const ClauseTable* table = find_readable_table(request, name);
  const ClauseRef found = table != nullptr ? table->find(request.natural(1)) : ClauseRef{};
  if (!found) return Outcome::No;
  const Cell rule = found.load(heap, name);
  hide_internal_module(heap, rule);
  return request.unify(2, rule);
}

// '$erase_clause'(+Name/Arity, +Serial) fails if the clause has been erased.
Outcome erase_clause(Request& request) {
  const Cell name = read_indicator(request.heap(), request[0]);
  const ClauseTable* table = find_dynamic_table(request, name);
  const ClauseRef found = table != nullptr ? table->find(request.natural(1)) : ClauseRef{};
  if (found) request.emit(effect::RemoveClause{name, found});
  return answer(static_cast<bool>(found));
}

Outcome retract(Request& request) {
  const ClauseParts pattern = split_clause(request.heap(), request[0]);
  const Cell functor = request.heap().functor_of(pattern.head);
  return match_next_clause(
      request, pattern, [&] { return find_dynamic_table(request, functor); },
      [&](ClauseRef clause) {
        request.emit(effect::RemoveClause{functor, clause});
        return true;
      });
}

bool are_distinct_variables(std::span<const Cell> args) {
  for (std::size_t i = 0; i < args.size(); ++i) {
    const bool repeated = std::ranges::contains(args.first(i), args[i]);
    if (tag_of(args[i]) != Tag::Ref || repeated) return false;
  }
  return true;
}

Outcome retract_all(Request& request) {
  Heap& heap = request.heap();
  const Cell head = read_head(heap, request[0]);
  const Cell functor = heap.functor_of(head);
  const ClauseTable* table = find_dynamic_table(request, functor);
  if (table == nullptr) {
    request.emit(effect::DeclarePredicate{functor, {.dynamic = true}});
    return Outcome::Yes;
  }
  const HeadArguments args(heap, head);
  // Replacing a table costs more than erasing a few rows.
  constexpr std::size_t kMaxIndividualRemovals = 8;
  if (table->size() > kMaxIndividualRemovals && are_distinct_variables(args.span())) {
    request.emit(effect::ClearPredicate{functor});
    return Outcome::Yes;
  }
  for (ClauseCursor cursor(*table, heap, args.data()); !cursor.at_end();) {
    heap.spend(8);
    const ClauseRef clause = cursor.take(heap, args.data());
    const Heap::Mark mark = heap.mark();
    const bool matches = clause.resolve(heap, args.span()) != kNoCell;
    heap.undo(mark);
    if (matches) request.emit(effect::RemoveClause{functor, clause});
  }
  return Outcome::Yes;
}

Outcome abolish(const Request& request, Cell indicator) {
  const Cell functor = read_indicator(request.heap(), indicator);
  const Predicate* user_predicate = find_users_predicate(request.layer(), functor);
  if (user_predicate == nullptr || request.flags().iso()) {
    check_modifiable(request.layer(), request.heap(), functor, request.layer().find(functor));
  }
  if (user_predicate != nullptr) request.emit(effect::AbolishPredicate{functor});
  return Outcome::Yes;
}

Outcome raise_no_matching_rule(Request& request) {
  Heap& heap = request.heap();
  const Cell goal = request.callable(0);
  const Cell formal = heap.make("existence_error", {heap.atom("matching_rule"), goal});
  const Cell context =
      heap.make("context"_atom, {heap.make_indicator(heap.functor_of(goal)), heap.new_var()});
  return request.raise(heap.make("error"_atom, {formal, context}));
}

}  // namespace

void add_clause_database(Library& library) {
  constexpr Purity kChanges = Purity::Changes;
  library.topic("Clauses", Protection::Iso);
  library.deterministic({"asserta", 1}, "+Clause: Adds a dynamic clause before the others.",
                        assert_clause<Position::First>, kChanges);
  library.deterministic({"assertz", 1}, "+Clause: Adds a dynamic clause after the others.",
                        assert_clause<Position::Last>, kChanges);
  library.lazy({"clause", 2}, "+Head, ?Body: Each clause that unifies; a fact's body is true.",
               ClauseCursor::kCells, clause);
  library.lazy({"retract", 1}, "+Clause: Removes each dynamic clause that unifies, one an answer.",
               ClauseCursor::kCells, retract, kChanges);
  library.deterministic({"retractall", 1},
                        "+Head: Removes every clause whose head unifies; declares it dynamic.",
                        retract_all, kChanges);
  library.deterministic(
      {"abolish", 1}, "+Name/Arity: Removes a predicate with its declarations.",
      [](Request& request) { return abolish(request, request[0]); }, kChanges);

  library.topic("Clauses", Protection::Internal);
  library.deterministic({"$assert", 3}, "", assert_with_reference, kChanges);
  library.lazy({"$clause", 3}, "", ClauseCursor::kCells, clause);
  library.deterministic({"$referenced_clause", 3}, "", unify_referenced_clause);
  library.deterministic({"$erase_clause", 2}, "", erase_clause, kChanges);

  library.topic("Clauses", Protection::System);
  library.clauses(embedded_prolog("builtins/database/references.pl"));
  library.deterministic({"assert", 1}, "+Clause: The same as assertz/1.",
                        assert_clause<Position::Last>, kChanges);
  library.deterministic(
      {"abolish", 2}, "+Name, +Arity: The same as abolish(Name/Arity).",
      [](Request& request) {
        return abolish(request, request.heap().make("/"_atom, {request[0], request[1]}));
      },
      kChanges);
  library.deterministic({"$no_matching_rule", 1},
                        "+Goal: Raises the error that ends a predicate's => rules.",
                        raise_no_matching_rule);
}

}  // namespace resolvent
