// The primitives that driver.pl uses to decompose goals, maintain their frames and find their
// clauses.
#include <algorithm>

#include "engine/compiler/body.hpp"
#include "engine/database/literal_constants.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/tracing/variable_names.hpp"
#include "engine/machine/evaluate.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/machine/tracer.hpp"

namespace resolvent {
namespace {

using Kind = GoalFrame::Kind;

constexpr Cell kQualified = functor(":"_atom, 2);
constexpr Cell kIf = functor("->"_atom, 2);
constexpr Cell kSoftIf = functor("*->"_atom, 2);

// These count inferences or inspect choice points, so the driver's own work would affect them.
constexpr auto kOpaqueNames =
    std::to_array<std::string_view>({"$", "call_cleanup", "call_time", "call_with_inference_limit",
                                     "setup_call_catcher_cleanup", "setup_call_cleanup", "time"});

Cell make_kind_cell(Kind kind) { return small_int(static_cast<std::int64_t>(kind)); }
Cell make_primitive_kind(Heap& heap, Kind kind) {
  return heap.make("primitive", {make_kind_cell(kind)});
}
Cell make_control_kind(Heap& heap, std::string_view name, std::initializer_list<Cell> arguments) {
  return heap.make("control", {heap.make(name, arguments)});
}

// Returns kNoCell where call/1 would raise an error.
Cell try_prepare_body(Heap& heap, Cell goal) {
  try {
    return is_callable(goal) ? prepare_body(heap, goal).goal : kNoCell;
  } catch (const PrologError&) {
    return kNoCell;
  }
}

Cell classify_call(Heap& heap, Cell call) {
  const std::size_t extra_count = heap.arity_of(call) - 1;
  Cell closure = heap.arg(call, 0);
  if (heap.has_functor(closure, kQualified) && heap.arg(closure, 0) == "user"_atom) {
    closure = heap.arg(closure, 1);
  }
  if (heap.has_functor(closure, kQualified)) return make_primitive_kind(heap, Kind::Primitive);
  if (extra_count != 0 && is_callable(closure)) {
    Buffer<Cell> args(heap.account());
    for (std::size_t i = 0; i < heap.arity_of(closure); ++i) args.push_back(heap.arg(closure, i));
    for (std::size_t i = 1; i <= extra_count; ++i) args.push_back(heap.arg(call, i));
    if (args.size() > kMaxPredicateArity) return heap.atom("uncallable");
    closure = heap.make(heap.name_of(closure), args);
  }
  const Cell body = try_prepare_body(heap, closure);
  return body == kNoCell ? heap.atom("uncallable") : make_control_kind(heap, "call", {body});
}

Cell classify_disjunction(Heap& heap, Cell left, Cell right) {
  if (!heap.has_functor(left, kIf) && !heap.has_functor(left, kSoftIf)) {
    return make_control_kind(heap, "or", {left, right});
  }
  return make_control_kind(heap, heap.has_functor(left, kIf) ? "if" : "soft_if",
                           {heap.arg(left, 0), heap.arg(left, 1), right});
}

Cell classify_qualified(Heap& heap, Cell module, Cell goal) {
  if (!is_atom(module)) return heap.atom("uncallable");
  switch (scope_in_module(module, heap.atom_text(module))) {
    case Scope::User: return heap.make("qualified", {goal});
    case Scope::Library: return make_primitive_kind(heap, Kind::Primitive);
    case Scope::Internal: break;
  }
  return make_primitive_kind(heap, Kind::Opaque);
}

Cell classify_predicate(const Request& request, Cell goal) {
  Heap& heap = request.heap();
  const Cell name = heap.functor_of(goal);
  const Predicate* predicate = request.layer().find(name);
  if (predicate == nullptr) return make_control_kind(heap, "plain", {goal});
  const Properties& properties = predicate->properties();
  const bool is_only_declared_det = properties.det && predicate->clauses()->size() == 0;
  if (properties.tabled || is_only_declared_det) return make_primitive_kind(heap, Kind::Opaque);
  if (predicate->clauses() != nullptr &&
      (properties.protection == Protection::User || properties.dynamic)) {
    return heap.atom(properties.det ? "det_rule" : "rule");
  }
  if (predicate->scope() == Scope::User) return make_primitive_kind(heap, Kind::Primitive);
  if (functor_name(name) == "call"_atom) return classify_call(heap, goal);
  // Each solution's proof must be collected with the solution.
  if (functor_name(name) == "findall"_atom && Tracer(heap).keeps_proof()) {
    const bool has_tail = functor_arity(name) == 4;
    const Cell list = heap.arg(goal, 2);
    return heap.make("findall"_atom,
                     {heap.arg(goal, 0), heap.arg(goal, 1), has_tail ? kNil : list, list,
                      has_tail ? heap.arg(goal, 3) : kNil, make_kind_cell(Kind::Primitive)});
  }
  const std::string_view text = heap.atom_text(name);
  if (text == "$no_matching_rule" || text.starts_with("$det_")) return heap.atom("hidden");
  const bool is_opaque = std::ranges::contains(kOpaqueNames, text);
  return make_primitive_kind(heap, is_opaque ? Kind::Opaque : Kind::Primitive);
}

// Returns the first argument of '$trace_as'/4.
Cell classify_traced_goal(const Request& request, Cell goal) {
  Heap& heap = request.heap();
  if (!is_callable(goal)) return heap.atom("uncallable");
  const auto get_argument = [&](std::size_t position) { return heap.arg(goal, position); };
  switch (heap.functor_of(goal)) {
    case functor(","_atom, 2): return heap.make("and", {get_argument(0), get_argument(1)});
    case functor("|"_atom, 2):
    case functor(";"_atom, 2): return classify_disjunction(heap, get_argument(0), get_argument(1));
    case kIf: return make_control_kind(heap, "if", {get_argument(0), get_argument(1)});
    case kSoftIf: return make_control_kind(heap, "soft_if", {get_argument(0), get_argument(1)});
    case kQualified: return classify_qualified(heap, get_argument(0), get_argument(1));
    case functor("!"_atom, 0):
    case functor("true"_atom, 0):
    case functor("fail"_atom, 0):
    case functor("false"_atom, 0): return make_control_kind(heap, "plain", {goal});
    default: return classify_predicate(request, goal);
  }
}

// Returns the 1-based index of `clause` among the current clauses, or 0 if finding it is too
// expensive.
std::size_t get_clause_number(const ClauseTable& table, ClauseRef clause) {
  constexpr std::size_t kMaxScannedClauses = 256;
  if (const std::size_t cached_number = table.number_of(clause); cached_number != 0)
    return cached_number;
  ClauseCursor cursor(table, table.version());
  for (std::size_t number = 1; number <= kMaxScannedClauses && !cursor.at_end(); ++number) {
    const ClauseRef other = cursor.take();
    if (other.table == clause.table && other.row == clause.row) return number;
  }
  return 0;
}

// Compiled code indexes deeper into clause heads than a cursor does, so this tests the next few
// heads by full unification.
bool may_match_again(Heap& heap, ClauseCursor cursor, Cell goal, const Cell* args) {
  constexpr std::size_t kMaxLookahead = 16;
  for (std::size_t tried_count = 0; !cursor.at_end(); ++tried_count) {
    if (tried_count == kMaxLookahead || heap.occurs_check() != OccursCheck::Off) return true;
    const Cell next = cursor.take(heap, args).load(heap, heap.functor_of(goal));
    if (can_unify(heap, heap.arg(next, 0), goal)) return true;
  }
  return false;
}

// '$trace_clause'(+Goal, -Head, -Body): a copy of each clause that may match.
Outcome next_clause(Request& request) {
  Heap& heap = request.heap();
  const Cell name = heap.functor_of(request[0]);
  const Predicate* predicate = request.layer().find(name);
  const ClauseTable* table = predicate != nullptr ? predicate->clauses() : nullptr;
  if (request.is_first_call() && table == nullptr) return Outcome::No;
  Buffer<Cell> args(heap.account());
  for (std::size_t i = 0; i < functor_arity(name); ++i) args.push_back(heap.arg(request[0], i));
  const auto cursor_state = request.state().first<ClauseCursor::kCells>();
  ClauseCursor cursor = request.is_first_call() ? ClauseCursor(*table, heap, args.data())
                                                : ClauseCursor(cursor_state);
  if (cursor.at_end()) return Outcome::No;
  const ClauseRef clause = cursor.take(heap, args.data());
  const Cell copy = clause.load(heap, name);

  const GoalFrame frame = Tracer(heap).frame();
  const std::size_t number = table != nullptr ? get_clause_number(*table, clause) : 0;
  frame.set(GoalFrame::kClause, small_int(static_cast<std::int64_t>(number)));
  frame.set(GoalFrame::kLine, small_int(clause.line()));
  if (request.flags().track_variables) {
    frame.set(GoalFrame::kVariables, find_variable_names(request, copy, clause.line()));
  }
  heap.bind(request[1], heap.arg(copy, 0));
  const bool needs_marks = clause.line() != 0 && has_text_constants(request.host());
  heap.bind(request[2], needs_marks
                            ? mark_literal_constants(heap, request.layer(), heap.arg(copy, 1))
                            : heap.arg(copy, 1));
  if (!may_match_again(heap, cursor, request[0], args.data())) return Outcome::Yes;
  cursor.save(cursor_state);
  return Request::more(Outcome::Yes);
}

// '$trace_push_rule'(+Goal, +Place, -Frame).
Outcome push_rule(Request& request) {
  Heap& heap = request.heap();
  const bool is_last = request[1] == heap.atom("last") && request.flags().last_call_optimization;
  const bool reused = Tracer(heap).push_frame(Kind::Rule, request[0], is_last);
  return request.unify(2, heap.atom(reused ? "reused" : "new"));
}

// '$trace_adopt'(+Pairs, -Items, ?Tail): each pair is an item and the frames of its proof.
Outcome adopt_subgoals(Request& request) {
  Heap& heap = request.heap();
  Buffer<Cell> items = request.list(0);
  Cell subgoals = kNil;
  for (Cell& item : items) {
    subgoals = heap.make_list(read_list(heap, heap.tail(item)), subgoals);
    item = heap.head(item);
  }
  Tracer(heap).frame().set(GoalFrame::kSubgoals, subgoals);
  heap.bind(request[1], heap.make_list(items, request[2]));
  return Outcome::Yes;
}

// '$trace_subgoals'(-Frames): the current frame's subgoals, detached from their parent so that a
// copy does not include it.
Outcome detach_subgoals(Request& request) {
  Heap& heap = request.heap();
  const Cell frames = Tracer(heap).frame()[GoalFrame::kSubgoals];
  for (const Cell frame : read_list(heap, frames))
    GoalFrame(heap, frame).set(GoalFrame::kParent, kNil);
  heap.bind(request[0], frames);
  return Outcome::Yes;
}

}  // namespace

void add_transitions(Library& library);

// Results are bound without the occurs check: they are new variables, and goals may be cyclic.
void add_tracing(Library& library) {
  add_transitions(library);
  const auto add = [&](Signature signature, const Library::Run& run) {
    library.deterministic(std::move(signature), "", run, Purity::Changes);
  };
  add({"$trace_body", 2}, [](Request& request) {
    const Cell body = try_prepare_body(request.heap(), request[0]);
    if (body != kNoCell) request.heap().bind(request[1], body);
    return answer(body != kNoCell);
  });
  add({"$trace_kind", 2}, [](Request& request) {
    request.heap().bind(request[1], classify_traced_goal(request, request[0]));
    return Outcome::Yes;
  });
  add({"$trace_push_rule", 3}, push_rule);
  add({"$trace_push_primitive", 2}, [](Request& request) {
    const auto kind = static_cast<Kind>(small_int_value(request[1]));
    Tracer(request.heap()).push_frame(kind, request[0], false);
    return Outcome::Yes;
  });
  add({"$trace_subgoals", 1}, detach_subgoals);
  add({"$trace_adopt", 3}, adopt_subgoals);
  library.lazy({"$trace_clause", 3}, "", ClauseCursor::kCells, next_clause, Purity::Changes);
  library.clauses(embedded_prolog("tracing/driver.pl"));
}

}  // namespace resolvent
