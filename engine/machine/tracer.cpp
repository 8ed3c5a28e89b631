#include "engine/machine/tracer.hpp"

namespace resolvent {
namespace {

using Kind = GoalFrame::Kind;

// Beyond this depth a last call replaces its caller's frame, so that a loop runs in constant space.
constexpr std::size_t kFramesAlwaysKept = 100;

template <typename Value>
Cell as_int(Value value) {
  return small_int(static_cast<std::int64_t>(value));
}

Cell make_frame(Heap& heap, Cell goal, Kind kind, Cell parent, std::size_t depth, bool is_last_call,
                Cell variables) {
  return heap.make("$call"_atom, {goal, as_int(kind), parent, as_int(depth), as_int(is_last_call),
                                  as_int(0), as_int(0), variables, kNil});
}

// Returns the next state on the path to `target`. An intermediate state selects a goal or continues
// a primitive.
State get_next_state(State from, State target) {
  if (is_edge(from, target)) return target;
  switch (from) {
    case State::GoalSelection: return State::PrimitiveSelection;
    case State::PrimitiveSelection:
      return target == State::RuleExecution ? State::RuleSelection : State::PrimitiveExecution;
    case State::Backtracking:
      return target == State::Exception ? State::PrimitiveExecution : State::GoalSelection;
    case State::End: return State::Backtracking;
    default: return State::GoalSelection;
  }
}

}  // namespace

Cell Tracer::make(Heap& heap, Cell goal, Cell variables, bool stops, bool keeps_proof) {
  const Cell frame = make_frame(heap, goal, Kind::Query, kNil, 0, false, variables);
  return heap.make("$tracer", {as_int(State::Init), as_int(0), as_int(false), as_int(stops),
                               as_int(keeps_proof), as_int(0), heap.make_pair(goal, kNil), frame});
}

std::optional<Tracer> Tracer::find(Heap& heap) {
  const Cell query = heap.root(Root::Query);
  if (!is_struct(query) || heap.arity_of(query) <= kPosition) return std::nullopt;
  return Tracer(heap);
}

bool Tracer::start() const {
  const bool is_first = number(kStarted) == 0;
  store(kStarted, 1);
  return is_first;
}

Cell Tracer::goal() const {
  return field(kSubject) == kNil ? kNoCell : heap_->head(field(kSubject));
}

bool Tracer::is_proved() const {
  return field(kSubject) != kNil && heap_->tail(field(kSubject)) != kNil;
}

void Tracer::advance(State target, Cell goal, bool proved) const {
  const State next = get_next_state(state(), target);
  const Cell mark = proved && next == target ? "true"_atom : kNil;
  assign(kSubject, goal == kNoCell ? kNil : heap_->make_pair(goal, mark));
  assign(kStepOnPath, as_int(step() + 1));
  store(kStep, step() + 1);
  store(kState, static_cast<std::uint64_t>(next));
}

void Tracer::finish(State state, bool proved) const {
  // A successful proof's last transition already had the query as its subject. Backtracking resumes
  // from no other End.
  if (!proved) (*heap_)[Heap::args_of(term_) + kSubject] = kNil;
  store(kStep, step() + 1);
  store(kState, static_cast<std::uint64_t>(state));
}

bool Tracer::push_frame(Kind kind, Cell goal, bool is_last_call) const {
  const GoalFrame caller = frame();
  const std::size_t depth = caller.number(GoalFrame::kDepth) + 1;
  const bool replaces_caller = is_last_call && depth > kFramesAlwaysKept && !keeps_proof();
  if (replaces_caller) is_last_call = caller.number(GoalFrame::kIsLastCall) != 0;
  const Cell parent = replaces_caller ? caller[GoalFrame::kParent] : caller.term();
  const Cell pushed = make_frame(*heap_, goal, kind, parent, depth, is_last_call, kNil);
  if (keeps_proof()) {
    caller.set(GoalFrame::kSubgoals, heap_->make_pair(pushed, caller[GoalFrame::kSubgoals]));
  }
  assign(kFrame, pushed);
  return replaces_caller;
}

Tracer::History::History(const Tracer& tracer)
    : heap_(tracer.heap_),
      frame_cell_index_(Heap::args_of(tracer.term_) + kFrame),
      trail_height_(HeapInternals::trail(*heap_).size()),
      frame_(tracer.field(kFrame)) {}

GoalFrame Tracer::History::find_frame_at(std::size_t trail_top) {
  const Buffer<Cell>& trail = HeapInternals::trail(*heap_);
  while (trail_height_ > trail_top) {
    const Cell target = trail[--trail_height_];
    if (is_var(target)) continue;
    --trail_height_;
    if (index_of(target) == frame_cell_index_) frame_ = trail[trail_height_];
  }
  return {*heap_, frame_};
}

}  // namespace resolvent
