// A query as a state machine: its transitions, frames and proofs. See docs/api.md.
#pragma once

#include "engine/machine/state.hpp"
#include "engine/solver/query.hpp"

namespace resolvent {

// The terms here are valid on Query::heap() until the query next runs. Goals and values are
// abbreviated: the atom '...' replaces the subterms beyond kMaxShownSubterms, and any text or
// number longer than kMaxShownBytes.
inline constexpr std::size_t kMaxShownSubterms = 256;
inline constexpr std::size_t kMaxShownBytes = 1024;

struct Transition {
  // Init is step 0.
  std::uint64_t step = 0;
  State state = State::Init;
  // The depth of the current frame; the query's frame has depth 0.
  std::size_t depth = 0;
  // kNoCell if the transition has no goal.
  Cell goal = kNoCell;
  // Whether this GoalSelection finishes the goal's frame, rather than selects the goal.
  bool proved = false;
};

// A goal, and the clause in use for it. Unknown fields are kNoCell, empty or 0.
struct Frame {
  Cell goal = kNoCell;
  StackFrame place;
  std::size_t depth = 0;
  // Filled only if the flag track_variables is set.
  std::vector<Solution::Binding> variables;
};

struct ChoicePoint {
  enum class Kind : std::uint8_t {
    Clauses,    // the frame's goal has more clauses to try
    Branch,     // a disjunction or a condition in the frame's clause
    Primitive,  // a library predicate
  };

  Kind kind;
  Frame frame;
};

struct Inspection {
  static constexpr std::size_t kMaxListed = 100;

  // An untraced query counts inferences as its steps.
  Transition now;
  bool traced = false;
  // Both lists are newest first, and have at most kMaxListed entries.
  std::vector<Frame> frames;
  std::vector<ChoicePoint> choice_points;
  std::size_t choice_point_count = 0;
};

// A tree in preorder: a node's children follow it, one level deeper. The root is the query.
struct Proof {
  std::vector<Frame> nodes;
  Charge charge;
};

}  // namespace resolvent
