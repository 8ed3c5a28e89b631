// The transitions of a traced query that occur outside its machine: the first and the last ones.
#include "engine/machine/tracer.hpp"
#include "engine/solver/query/query_state.hpp"

namespace resolvent {

static_assert(Tracer::kPosition == 4, "the tracer must follow the four arguments of '$query'");

void Query::State::begin_tracing() {
  const bool tracks_variables = layer().settings().flags.track_variables;
  if (!options_.trace && !options_.explain && (!tracks_variables || options_.concurrency)) return;
  if (std::exchange(options_.concurrency, std::nullopt)) {
    warn("The query runs sequentially, because it is traced or explained.");
  }
  Heap& heap = machine_.heap();
  const Cell query = heap.root(Root::Query);
  WorkStack variables(heap);
  auto name = names_.begin();
  for (Cell list = heap.arg(query, kShownVariables); tracks_variables && list != kNil;
       list = heap.tail(list)) {
    variables.push(heap.make("="_atom, {heap.atom(*name++), heap.head(list)}));
  }
  const Cell goal = heap.arg(query, kGoal);
  const Cell tracer =
      Tracer::make(heap, goal, heap.make_list(variables.cells()), options_.trace, options_.explain);
  const Cell traced_goal =
      heap.make(":"_atom, {kInternalModule, heap.make("$trace_query", {goal})});
  heap.set_root(
      Root::Query,
      heap.make("$query"_atom, {heap.arg(query, kShownVariables), heap.arg(query, kResiduals),
                                heap.arg(query, kHiddenVariables), traced_goal, tracer}));
}

bool Query::State::step_before_running() {
  const std::optional<Tracer> tracer = Tracer::find(machine_.heap());
  if (!tracer) return false;
  machine_.set_traced(true);
  if (tracer->start()) return tracer->stops();
  if (tracer->state() != resolvent::State::End) return false;
  tracer->advance(resolvent::State::Backtracking);
  return tracer->stops();
}

bool Query::State::step_before_stopping(Stop stop) {
  const std::optional<Tracer> tracer = Tracer::find(machine_.heap());
  if (!tracer) return false;
  if (stop == Stop::Waiting) return machine_.term() == Tracer::kQuestion;
  // A machine that has ended returns Stop::Exhausted from every later run.
  const bool has_failed =
      stop == Stop::Exhausted || (stop == Stop::Halted && machine_.term() == small_int(0) &&
                                  !is_edge(tracer->state(), resolvent::State::End));
  while (has_failed && tracer->state() != resolvent::State::Backtracking) {
    tracer->advance(resolvent::State::Backtracking);
    if (tracer->stops()) return true;
  }
  return false;
}

void Query::State::step_to_end(Progress progress) {
  const std::optional<Tracer> tracer = Tracer::find(machine_.heap());
  if (!tracer) return;
  if (progress == Progress::Solution || progress == Progress::Done) {
    tracer->finish(resolvent::State::End, progress == Progress::Solution);
  } else if (progress == Progress::Halted) {
    tracer->finish(resolvent::State::Halt, false);
  }
}

bool Query::is_stepping() {
  const std::optional<Tracer> tracer = Tracer::find(heap());
  return tracer && tracer->stops();
}

void Query::set_stepping(bool stepping) {
  if (const std::optional<Tracer> tracer = Tracer::find(heap())) tracer->set_stops(stepping);
}

}  // namespace resolvent
