// Predicates and arithmetic functions written in C++.
#pragma once

#include <functional>

#include "engine/machine/request.hpp"

namespace resolvent {

// What a primitive may do besides binding its arguments. This determines what can run in parallel.
enum class Purity : std::uint8_t {
  Pure,     // emits no side effect
  Writes,   // only writes to an output stream
  Changes,  // any other side effect, or any change that backtracking does not undo
};

inline constexpr std::size_t kMaxStateCells = 8;

struct Primitive {
  // May run on several threads at once.
  std::function<Outcome(Request&)> run;
  Cell functor = kNoCell;
  // A lazy primitive may return any Outcome, and keeps its state in `state_cells` cells. Other
  // primitives return Yes, No or Raise, and compiled code calls them without a frame or choice
  // point.
  bool lazy = false;
  std::uint8_t state_cells = 0;
  Purity purity = Purity::Pure;
  bool provided = false;

  PrimitiveTraits traits() const { return {lazy, state_cells, purity != Purity::Pure, provided}; }
};

// One application of an arithmetic function.
class Evaluation {
 public:
  Evaluation(Heap& heap, Host& host, const Flags& flags, std::span<const Cell> args)
      : heap_(heap), host_(host), flags_(flags), args_(args) {}

  // The arguments are numbers.
  Cell operator[](std::size_t position) const { return args_[position]; }
  std::size_t arity() const { return args_.size(); }
  Heap& heap() const { return heap_; }
  const Flags& flags() const { return flags_; }
  // Only for a function declared impure.
  std::uint64_t random_bits() const { return host_.random_bits(); }
  Clock::duration running_time() const {
    heap_.mark_unrepeatable();
    return host_.running_time();
  }

  // `return evaluation.raise(error)` acts as a throw, without the cost of unwinding.
  Cell raise(PrologError error) {
    ball_ = error.ball;
    return kNoCell;
  }
  Cell ball() const { return ball_; }

 private:
  Heap& heap_;
  Host& host_;
  const Flags& flags_;
  std::span<const Cell> args_;
  Cell ball_ = kNoCell;
};

struct Function {
  // Returns a number. May run on several threads at once.
  std::function<Cell(Evaluation&)> apply;
  Cell functor = kNoCell;
  // False for functions that read the clock or the random generator.
  bool pure = true;
};

}  // namespace resolvent
