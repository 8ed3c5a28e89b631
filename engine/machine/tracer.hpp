// The state of a traced query. It is stored as terms on the query's heap, so backtracking, the
// collector and snapshots need no tracing support. The classes here are views of those terms, for
// the thread that runs the query.
#pragma once

#include <optional>

#include "engine/machine/state.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// A goal that is being proved; with its sub-goals, it is also a node of the proof.
class GoalFrame {
 public:
  enum class Kind : std::uint8_t {
    Query,
    Rule,
    Primitive,
    Opaque,  // a primitive whose sub-goals run untraced
  };
  enum Field : std::uint8_t {
    kGoal,
    kKind,
    kParent,  // [] for the query's frame
    kDepth,
    kIsLastCall,  // whether an untraced query would have dropped the parent by now
    kClause,      // kClause and kLine are 0 if unknown
    kLine,
    kVariables,  // a list of Name = Value
    kSubgoals,   // their frames, newest first; kept only for a proof
    kFields,
  };

  GoalFrame(Heap& heap, Cell term) : heap_(&heap), term_(term) {}

  Cell term() const { return term_; }
  Cell operator[](Field field) const { return heap_->arg(term_, field); }
  std::size_t number(Field field) const { return small_int_value((*this)[field]); }
  // Undone by backtracking.
  void set(Field field, Cell value) const { heap_->assign(Heap::args_of(term_) + field, value); }
  Kind kind() const { return static_cast<Kind>(number(kKind)); }
  GoalFrame parent() const { return {*heap_, (*this)[kParent]}; }
  bool operator==(const GoalFrame&) const = default;

 private:
  Heap* heap_;
  Cell term_;
};

class Tracer {
 public:
  // The argument of Root::Query's term that holds the tracer's term, if the query is traced.
  static constexpr std::size_t kPosition = 4;
  // The request term of a machine that waits only to report a transition.
  static constexpr Cell kQuestion = "$after"_atom;

  // The term of a tracer in State::Init.
  static Cell make(Heap& heap, Cell goal, Cell variables, bool stops, bool keeps_proof);
  static std::optional<Tracer> find(Heap& heap);
  // Requires a traced query.
  explicit Tracer(Heap& heap) : heap_(&heap), term_(heap.arg(heap.root(Root::Query), kPosition)) {}

  // These are not undone by backtracking.
  State state() const { return static_cast<State>(number(kState)); }
  std::uint64_t step() const { return number(kStep); }
  // Whether the query stops at each transition.
  bool stops() const { return number(kStops) != 0; }
  void set_stops(bool stops) const { store(kStops, stops ? 1 : 0); }
  bool keeps_proof() const { return number(kKeepsProof) != 0; }
  // True only the first time.
  bool start() const;

  // The goal of the latest transition, or kNoCell.
  Cell goal() const;
  // Whether that transition finished the goal's frame.
  bool is_proved() const;
  // Whether the machine has backtracked past the latest transition.
  bool has_backtracked() const { return number(kStepOnPath) != step(); }
  void note_backtracking() const { assign(kStepOnPath, field(kStep)); }
  // Makes one transition: to `target`, or to the next state on the path to `target`.
  void advance(State target, Cell goal = kNoCell, bool proved = false) const;
  // Moves to End or Halt. It does not allocate, so it works after memory has run out.
  void finish(State state, bool proved) const;

  GoalFrame frame() const { return {*heap_, field(kFrame)}; }
  // Whether a goal that is called now is traced. Goals are not traced during table evaluation,
  // which runs them out of frame order.
  bool is_active() const {
    return frame().kind() != GoalFrame::Kind::Opaque && heap_->root(Root::Tabling) == kNil;
  }
  // Returns true if the new frame has replaced the current frame.
  bool push_frame(GoalFrame::Kind kind, Cell goal, bool is_last_call) const;
  void pop_frame() const { assign(kFrame, frame()[GoalFrame::kParent]); }

  // Finds the frames that were current earlier, from the trail.
  class History {
   public:
    explicit History(const Tracer& tracer);
    // The frame that was current at trail height `trail_top`, which must not increase between
    // calls.
    GoalFrame find_frame_at(std::size_t trail_top);

   private:
    Heap* heap_;
    std::size_t frame_cell_index_;
    std::size_t trail_height_;
    Cell frame_;
  };

 private:
  enum Field : std::uint8_t {
    kState,
    kStep,
    kStarted,
    kStops,
    kKeepsProof,
    kStepOnPath,
    kSubject,  // [] or [Goal|IsProved]
    kFrame,
  };

  Cell field(Field field) const { return heap_->arg(term_, field); }
  std::uint64_t number(Field field) const { return small_int_value(this->field(field)); }
  void store(Field field, std::uint64_t value) const {
    (*heap_)[Heap::args_of(term_) + field] = small_int(static_cast<std::int64_t>(value));
  }
  void assign(Field field, Cell value) const { heap_->assign(Heap::args_of(term_) + field, value); }

  Heap* heap_;
  Cell term_;
};

}  // namespace resolvent
