// The operations of or-parallel search on machines.
#pragma once

#include "engine/machine/machine.hpp"

namespace resolvent {

// Every machine passed in is stopped, and no other thread uses it. A branch is a segment of the
// sequential search. It is Exhausted where the next segment begins, and it is Joining before it
// does anything that affects another: a side effect, a cut or an exception that reaches a choice
// point which it does not own, or closing a bag that began in an earlier branch.
struct StackSplitter {
  // Whether `machine` owns a choice point that it may donate to another branch.
  static bool can_split_work(const Machine& machine);
  // Makes the new machine `next` the following branch, with the oldest choice point of `machine`.
  // Returns the choice point below the donated one. Throws LimitReached, leaving `machine`
  // unchanged.
  static std::size_t split_work(Machine& machine, Machine& next);
  // An upper bound on the bytes that split_work() copies.
  static std::size_t get_stack_bytes(const Machine& machine);
  // Continues from the branch `previous`, which is Exhausted.
  static void inherit(Machine& machine, Machine& previous);
  // After Stop::Joining: `machine` must own the choice points above the returned one.
  static std::size_t get_join_choice(const Machine& machine) { return machine.join_choice_; }
  // Reclaims the choice points above `choice`. If `choice` is zero, `machine` is no longer a
  // branch.
  static void reclaim_choices(Machine& machine, std::size_t choice);
  // Stops `machine` as if it had reached `limit` itself.
  static void stop_at_limit(Machine& machine, Limit limit);
  // Swaps everything but the host and the inference count.
  static void exchange(Machine& machine, Machine& other);
};

}  // namespace resolvent
