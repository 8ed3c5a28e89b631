// Exceptions and cleanup handlers. Both catch/3 and '$cleanup'/1 are clauses that leave a choice
// point. An exception discards the newer choice points and backtracks into the handler's, which
// calls take_ball().
#include "engine/machine/evaluate.hpp"
#include "engine/machine/handlers.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {

const Site* Machine::raise(Cell ball) {
  ball = heap_.deref(ball);
  if (culprit_ != functor("$throw"_atom, 1)) {
    if (culprit_ != functor("throw"_atom, 1)) blame(heap_, ball, culprit_);
    record_trace();
  }
  ball_.clear();
  append_record(heap_, {&ball, 1}, ball_, Attributes::Keep);

  const std::size_t choice = find_handler(heap_, stacks_);
  if (choice == Stacks::kLastChoice && survives_errors_) {
    term_ = take_ball();
    return stop(Stop::Exception, &kFailSite);
  }
  if (choice <= stacks_.floor) return join(kExceptionSite, stacks_.below(choice));
  unwind_to(choice);
  return &kExceptionSite;
}

const Site* Machine::join(const Site& site, std::size_t reach) {
  join_choice_ = reach;
  return stop(Stop::Joining, &site);
}

// Backtracking has just popped the fence choice point, so this restores it.
const Site* Machine::end_branch() {
  set_newest_choice(stacks_.floor);
  return stop(Stop::Exhausted, &kFailSite);
}

void Machine::unwind_to(std::size_t choice) {
  set_newest_choice(choice);
  bags_.drop_from(choice);
  if (is_traced_) trace_exception();
}

Cell Machine::take_ball() {
  if (ball_.empty()) return kNoCell;
  const Cell ball = heap_[load_record(heap_, ball_)];
  ball_.clear();
  return ball;
}

// The Cut at `site` runs again after each goal or handler that interrupts it.
const Site* Machine::cut_slow_path(const Site& site, std::size_t choice) {
  if (heap_.has_wakeups()) return interrupt(site, "$wake"_atom, heap_.take_wakeups());
  if (choice < stacks_.floor) return join(site, choice);
  for (std::size_t end = stacks_.choice; end > choice; end = stacks_.below(end)) {
    if (!is_cleanup_choice(stacks_, end)) continue;
    const Cell handler = stacks_.choice_at(end).registers()[0];
    set_newest_choice(stacks_.below(end));
    return interrupt(site, "$run_cleanup"_atom, handler);
  }
  cleanup_top_ = choice;
  return &site;
}

bool Machine::abandon() {
  is_traced_ = false;
  bool has_handlers = false;
  for (std::size_t end = stacks_.choice; cleanup_top_ != 0 && end > Stacks::kLastChoice;
       end = stacks_.below(end)) {
    if (is_cleanup_choice(stacks_, end)) {
      has_handlers = true;
      get_exited_flag(heap_, stacks_, end) = "true"_atom;
    } else {
      stacks_.choice_at(end).alternative = &kDisabledSite;
    }
  }
  if (!has_handlers) stacks_.choice = std::min(stacks_.choice, Stacks::kLastChoice);
  ball_.clear();
  stop(has_handlers ? Stop::Paused : Stop::Exhausted, &kFailSite);
  return has_handlers;
}

}  // namespace resolvent
