// The primitives that tabling.pl uses to fill and read tables.
//
// A call's answers are instances of '$variables'(V1, ..., Vn), whose arguments are the call's
// variables. For a mode-directed table they are the variables of the indexed arguments, followed by
// the list of the other arguments.
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/tabling/tabled_call.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace tabling {
namespace {

using Status = Tables::Status;

Tables::Id to_table_id(Cell number) { return small_int_value(number); }

bool unify_answer(Heap& heap, Cell variables, RecordView answer) {
  const std::size_t count = heap.arity_of(variables);
  heap.spend(count);
  const bool is_flat = std::ranges::none_of(answer.first(count), is_pointer);
  const std::size_t roots = is_flat ? 0 : load_record(heap, answer);
  for (std::size_t i = 0; i < count; ++i) {
    if (!unify(heap, heap.arg(variables, i), is_flat ? answer[i] : heap[roots + i])) return false;
  }
  return true;
}

// '$table_call'(+Goal, -Table, -Variables, -Work). Work is [] if the table needs no generator.
Outcome call_table(Request& request) {
  Heap& heap = request.heap();
  Tables& tables = get_tables(request);
  const TabledCall call(request, tables, request[0]);
  const Tables::Id table =
      tables.find_or_create_table(call.record(), heap, request.layer(), request.machine().stacks());
  const Cell variables = call.make_variables_term(request[0], tables.variables());
  Cell work = kNil;
  if (tables.get_status(table) == Status::Empty) {
    const Cell goal = call.make_general_goal();
    const Cell general_variables =
        goal == request[0] ? variables : call.make_variables_term(goal, tables.variables());
    work = heap.make("$table_fill"_atom, {goal, general_variables, call.modes()});
    tables.begin(table, heap);
  }
  heap.bind(request[1], small_int(table));
  heap.bind(request[2], variables);
  heap.bind(request[3], work);
  return Outcome::Yes;
}

Outcome call_clauses(Request& request) { return call_defined_clauses(request, request[0]); }

// '$table_add'(+Table, +Variables) succeeds only if the table can have no other answer.
Outcome add_answer(Request& request) {
  Heap& heap = request.heap();
  Tables& tables = get_tables(request);
  const Tables::Id table = to_table_id(request[0]);
  const Cells values = get_arguments(heap, request[1]);
  heap.scratch().clear();
  const Cell predicate = get_call_predicate(tables.answers(table).call());
  tables.add_answer(table, make_variant_record(heap, tables, view(values), predicate, request[1]),
                    heap);
  if (!values.empty()) return Outcome::No;
  tables.mark_early_complete(table);
  return Outcome::Yes;
}

// '$table_best'(+Table, +Variables, -Values): the values stored for the same indexed arguments.
Outcome find_best_answer(Request& request) {
  Heap& heap = request.heap();
  Tables& tables = get_tables(request);
  AnswerSet& answers = tables.answers(to_table_id(request[0]));
  const Cells values = get_arguments(heap, request[1]);
  const RecordView key = view(values).first(values.size() - 1);
  heap.scratch().clear();
  const RecordView best = answers.find_by_key(
      heap, make_variant_record(heap, tables, key, get_call_predicate(answers.call()), request[1]));
  if (best.empty()) return Outcome::No;
  const std::size_t roots = load_record(heap, best);
  // The values may share variables with the key.
  for (std::size_t i = 0; !tables.variables().empty() && i < key.size(); ++i) {
    unify(heap, heap[roots + i], key[i]);
  }
  return request.unify(2, heap[roots + key.size()]);
}

// '$table_put'(+Table, +Variables, +Values) stores Values for the indexed arguments in Variables.
Outcome put_answer(Request& request) {
  Heap& heap = request.heap();
  Tables& tables = get_tables(request);
  const Tables::Id table = to_table_id(request[0]);
  AnswerSet& answers = tables.answers(table);
  const Cell predicate = get_call_predicate(answers.call());
  Cells values = get_arguments(heap, request[1]);
  values.back() = request[2];
  heap.scratch().clear();
  const std::size_t size =
      make_variant_record(heap, tables, view(values), predicate, request[2]).size();
  const RecordView key = make_variant_record(heap, tables, view(values).first(values.size() - 1),
                                             predicate, request[1]);
  const RecordView found = RecordView(heap.scratch()).first(size);
  if (!std::ranges::equal(answers.find_by_key(heap, key), found)) {
    answers.put_by_key(heap, key, found);
    tables.wake_consumers(table);
  }
  return Outcome::Yes;
}

// '$table_consumer'(-Consumer, -Variables, -Slots): each consumer that has unconsumed answers.
Outcome next_consumer(Request& request) {
  Heap& heap = request.heap();
  Tables& tables = get_tables(request);
  const Tables::Id consumer = tables.next_consumer();
  if (consumer == Tables::kNone) return Outcome::No;
  const auto [variables, slots] = tables.load_consumer(consumer, heap);
  heap.bind(request[0], small_int(consumer));
  heap.bind(request[1], variables);
  heap.bind(request[2], slots);
  return Request::more(Outcome::Yes);
}

// '$table_feed'(+Consumer, ?Variables): each unconsumed answer, including those added meanwhile.
Outcome feed_consumer(Request& request) {
  const std::optional<RecordView> found =
      get_tables(request).next_answer(to_table_id(request[0]), request.heap());
  if (!found) return Outcome::No;
  return Request::more(answer(unify_answer(request.heap(), request[1], *found)));
}

Outcome resume_consumer(Request& request) {
  reinstate_frames(request.heap(), request.machine().stacks(),
                   request.get_extension<Tables>().get_consumer_frames(to_table_id(request[0])),
                   request[1]);
  return Outcome::Yes;
}

Outcome suspend(Request& request, Tables& tables, Tables::Id table) {
  Heap& heap = request.heap();
  const Obstacle capture_error =
      tables.suspend(table, request[1], heap, request.machine().stacks());
  if (capture_error == Obstacle::None) return Outcome::No;
  const Cell predicate = get_call_predicate(tables.answers(table).call());
  const Cell formal = heap.make(
      "permission_error",
      {heap.atom("exhaust"), heap.atom("incomplete_table"), heap.make_indicator(predicate)});
  const char* message =
      capture_error == Obstacle::Conclusion
          ? "it depends on itself through a negation, a condition or an aggregate such as findall/3"
          : "it depends on itself through a built-in that limits or cleans up after its goal";
  return request.raise(set_error_context(heap, predicate, iso_error(heap, formal, message)).ball);
}

// '$table_answers'(+Table, ?Variables): each answer. Suspends if Table is incomplete.
Outcome read_answers(Request& request) {
  Tables& tables = request.get_extension<Tables>();
  const Tables::Id table = to_table_id(request[0]);
  if (tables.get_status(table) == Status::Incomplete) return suspend(request, tables, table);
  AnswerSet& answers = tables.answers(table);
  Cell& saved_position = request.state()[0];
  AnswerSet::Position position =
      request.is_first_call() ? answers.begin() : small_int_value(saved_position);
  if (position == answers.end()) return Outcome::No;
  const Outcome outcome =
      answer(unify_answer(request.heap(), request[1], answers.consume(position)));
  if (position == answers.end()) return outcome;
  saved_position = small_int(position);
  request.state()[1] = request[0];
  return Request::more(outcome);
}

}  // namespace
}  // namespace tabling

void add_tabling(Library& library) {
  using namespace tabling;
  constexpr Purity kChanges = Purity::Changes;
  library.topic("Tabling", Protection::Internal);
  library.deterministic({"$table_call", 4}, "", call_table, kChanges);
  library.lazy({"$table_clauses", 1}, "", 0, call_clauses, kChanges);
  library.deterministic({"$table_add", 2}, "", add_answer, kChanges);
  library.deterministic({"$table_best", 3}, "", find_best_answer, kChanges);
  library.deterministic({"$table_put", 3}, "", put_answer, kChanges);
  library.lazy({"$table_consumer", 3}, "", 0, next_consumer, kChanges);
  library.lazy({"$table_feed", 2}, "", 0, feed_consumer, kChanges);
  library.lazy({"$table_resume", 2}, "", 0, resume_consumer, kChanges);
  library.deterministic(
      {"$table_end", 0}, "",
      [](Request& request) {
        get_tables(request).end(request.heap(), request.layer());
        return Outcome::Yes;
      },
      kChanges);
  library.lazy({"$table_answers", 2}, "", 2, read_answers, kChanges);
}

}  // namespace resolvent
