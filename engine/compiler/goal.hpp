// A clause after desugaring: a tree of resolved goals.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "engine/compiler/compile.hpp"

namespace resolvent {

// A clause's variables and cut barriers share one numbering, from 0.
using Variable = std::uint32_t;
inline constexpr Variable kClauseBarrier = 0;

// A goal's index in source order; the head's index is 0.
using GoalIndex = std::uint32_t;

struct Goal;
using Goals = std::vector<Goal>;

struct Goal {
  enum class Kind : std::uint8_t {
    Fail,
    Cut,        // to `barrier`
    Unify,      //
    NotUnify,   //
    HasType,    // `set` is a TypeSet
    Identical,  // `set` is 1 for ==, 0 for \==
    TermOrder,  // `set` is an OrderSet
    Order,      // compare/3 into a new variable
    Compare,    // `set` is an OrderSet
    Is,
    Intrinsic,  // `set` is the Op, which only the built-in library can name
    Primitive,
    Call,
    Block,   // bodies: one body, whose cuts go to `barrier`
    Or,      // bodies: left, right
    If,      // bodies: condition, then, else
    SoftIf,  // bodies: as for If
  };

  Kind kind;
  Cell term = kNoCell;
  Word set = 0;
  Callee callee;
  Variable barrier = kClauseBarrier;
  std::vector<Goals> bodies;
  GoalIndex index = 0;
  // The index of its last nested goal.
  GoalIndex end = 0;
  // Whether it clobbers all registers, because it contains a call or a choice point.
  bool clobbers = false;
  // For an If: whether its condition needs no choice point.
  bool is_test = false;
  // For an Or: whether it is a library loop over all the solutions of a goal.
  bool is_all_solutions_loop = false;
};

struct Lifetime {
  GoalIndex first = 0;
  GoalIndex last = 0;
  // Whether a call or a choice point is between `first` and `last`.
  bool is_live_across_call = false;
};

template <typename Value>
using CellMap = boost::unordered_flat_map<Cell, Value>;

struct Clause {
  std::uint32_t number = 0;
  Cell head = kNoCell;
  Goals body;
  std::vector<Lifetime> lifetimes;
  CellMap<Variable> variables;
  // An estimate of the generated code's size.
  std::size_t weight = 0;
};

}  // namespace resolvent
