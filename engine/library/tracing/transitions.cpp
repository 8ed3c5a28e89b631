// The primitives that driver.pl uses to report its states.
#include <boost/container/static_vector.hpp>

#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/machine/tracer.hpp"

namespace resolvent {
namespace {

using enum State;

struct TargetState {
  State state;
  Cell goal = kNoCell;
  bool proved = false;
};

// The intermediate transitions that precede the reported state.
enum class IntermediateTransition : std::uint8_t {
  None,
  Backtrack,  // the machine backtracked to one of the driver's choice points
  Redo,       // it backtracked into a primitive, which gave another solution
};

Cell get_current_goal(const Tracer& tracer) { return tracer.frame()[GoalFrame::kGoal]; }

// An exception also unwinds to its handler, but that does not count as backtracking.
IntermediateTransition get_intermediate_transition(const Tracer& tracer) {
  return tracer.has_backtracked() && tracer.state() != Exception ? IntermediateTransition::Redo
                                                                 : IntermediateTransition::None;
}

// Makes the transitions to `target`, and waits after each if the query stops at transitions. The
// primitive's two state cells store `intermediate` and the number of states reached. The
// `intermediate` argument is used only in the first call.
Outcome advance_to_state(Request& request, IntermediateTransition intermediate,
                         std::optional<TargetState> target) {
  const Tracer tracer(request.heap());
  const std::span<Cell> saved_state = request.state();
  if (request.is_first_call()) {
    const bool is_already_backtracking =
        intermediate != IntermediateTransition::None && tracer.state() == Backtracking;
    if (is_already_backtracking) tracer.note_backtracking();
    saved_state[0] = small_int(static_cast<std::int64_t>(intermediate));
    saved_state[1] = small_int(is_already_backtracking ? 1 : 0);
  }
  intermediate = static_cast<IntermediateTransition>(small_int_value(saved_state[0]));
  boost::container::static_vector<TargetState, 3> targets;
  if (intermediate != IntermediateTransition::None) targets.push_back({Backtracking});
  if (intermediate == IntermediateTransition::Redo)
    targets.push_back({PrimitiveExecution, get_current_goal(tracer)});
  if (target) targets.push_back(*target);

  for (std::size_t reached_count = small_int_value(saved_state[1]);
       reached_count < targets.size();) {
    const TargetState& next = targets[reached_count];
    tracer.advance(next.state, next.goal, next.proved);
    if (tracer.state() == next.state)
      saved_state[1] = small_int(static_cast<std::int64_t>(++reached_count));
    if (tracer.stops()) return request.wait(Tracer::kQuestion);
  }
  return Outcome::Yes;
}

Library::Run make_state_reporter(State state) {
  return [state](Request& request) {
    return advance_to_state(request, get_intermediate_transition(Tracer(request.heap())),
                            TargetState{state, request[0]});
  };
}

Outcome execute_rule(Request& request) {
  const Tracer tracer(request.heap());
  const IntermediateTransition intermediate =
      tracer.state() == RuleSelection && !tracer.has_backtracked()
          ? IntermediateTransition::None
          : IntermediateTransition::Backtrack;
  return advance_to_state(request, intermediate,
                          TargetState{RuleExecution, get_current_goal(tracer)});
}

// Starts the current frame's primitive, or continues it after a subgoal. A goal woken by a binding
// returns to a rule instead.
Outcome resume(Request& request) {
  const Tracer tracer(request.heap());
  const GoalFrame::Kind kind = tracer.frame().kind();
  if (kind == GoalFrame::Kind::Rule || kind == GoalFrame::Kind::Query) return Outcome::Yes;
  return advance_to_state(request, IntermediateTransition::None,
                          TargetState{PrimitiveExecution, get_current_goal(tracer)});
}

Outcome exit_frame(Request& request) {
  const Tracer tracer(request.heap());
  const Outcome outcome =
      advance_to_state(request, get_intermediate_transition(tracer),
                       TargetState{GoalSelection, get_current_goal(tracer), true});
  if (outcome != Outcome::Yes) return outcome;
  if (tracer.frame().kind() == GoalFrame::Kind::Query) {
    // Computing the residual goals is not part of the proof.
    tracer.frame().set(GoalFrame::kKind, small_int(static_cast<int>(GoalFrame::Kind::Opaque)));
  } else {
    tracer.pop_frame();
  }
  return Outcome::Yes;
}

// '$trace_exception'(+Depth) reports Exception for each frame up to the handler's, and then fails.
Outcome unwind(Request& request) {
  const Tracer tracer(request.heap());
  const auto handler_depth = static_cast<std::size_t>(small_int_value(request[0]));
  for (;;) {
    request.heap().spend(1);
    if (tracer.state() == Exception) {
      if (tracer.frame().number(GoalFrame::kDepth) <= handler_depth) return Outcome::No;
      tracer.pop_frame();
    }
    // A goal that could not start has no frame of its own.
    const bool has_no_frame =
        tracer.state() == PrimitiveSelection || tracer.state() == RuleSelection;
    tracer.advance(Exception, has_no_frame ? tracer.goal() : get_current_goal(tracer));
    if (tracer.stops()) return request.wait(Tracer::kQuestion);
  }
}

}  // namespace

void add_transitions(Library& library) {
  library.topic("Control", Protection::Internal);
  const auto add = [&](Signature signature, const Library::Run& run) {
    library.lazy(std::move(signature), "", 2, run, Purity::Changes);
  };
  add({"$trace_select", 1}, make_state_reporter(GoalSelection));
  add({"$trace_primitive_selection", 1}, make_state_reporter(PrimitiveSelection));
  add({"$trace_rule_selection", 1}, make_state_reporter(RuleSelection));
  add({"$trace_rule_execution", 0}, execute_rule);
  add({"$trace_resume", 0}, resume);
  add({"$trace_backtrack", 0}, [](Request& request) {
    return advance_to_state(request, IntermediateTransition::Backtrack, std::nullopt);
  });
  add({"$trace_exit", 0}, exit_frame);
  add({"$trace_exception", 1}, unwind);
}

}  // namespace resolvent
