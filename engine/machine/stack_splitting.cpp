// Or-parallel search by stack copying. A branch keeps the choice points that it has donated
// unchanged, so it can always reclaim them and continue as the sequential machine would.
#include "engine/machine/stack_splitting.hpp"

#include "engine/machine/handlers.hpp"

namespace resolvent {
namespace {

void copy_bytes(const Block& from, std::size_t bytes, Block& to) {
  to.resize(bytes);
  std::memcpy(to.data(), from.data(), bytes);
}

// Returns zero if the machine owns none. Choice points are linked downwards, so this is O(n).
std::size_t find_oldest_own_choice(const Stacks& stacks) {
  const std::size_t floor = std::max(stacks.floor, Stacks::kLastChoice);
  std::size_t oldest = 0;
  for (std::size_t end = stacks.choice; end > floor; end = stacks.below(end)) oldest = end;
  return oldest;
}

// Splits a choice point over many facts into several, each covering half as many facts as the one
// below it, so that they can be donated one at a time.
void split_table_choice(Stacks& stacks) {
  const Site& site = *stacks.alternative_at(stacks.choice);
  if (site.kind != SiteKind::Retry || &site != &site.predicate->retry()) return;
  const std::size_t arity = site.predicate->arity();
  for (;;) {
    const Choice point = stacks.choice_at(stacks.choice);
    Cell* saved = stacks.choice_at(stacks.choice).registers();
    // A cut in a rule would not account for the extra choice points.
    if (get_handle_table(saved[arity])->has_rules()) return;
    const auto get_cursor_cells = [arity](Cell* registers) {
      return std::span<Cell, ClauseCursor::kCells>(registers + arity, ClauseCursor::kCells);
    };
    ClauseCursor later(get_cursor_cells(saved));
    const std::optional<ClauseCursor> earlier = later.split();
    if (!earlier) return;
    std::vector<Cell> registers(saved, saved + point.saved);
    later.save(get_cursor_cells(saved));
    earlier->save(get_cursor_cells(registers.data()));
    stacks.push_choice(&site, registers.data(), point.heap_top, point.trail_top);
    stacks.choice_at(stacks.choice).frame = point.frame;
    stacks.choice_at(stacks.choice).continuation = point.continuation;
  }
}

}  // namespace

bool StackSplitter::can_split_work(const Machine& machine) {
  if (machine.heap_.root(Root::Alarms) != kNil || !machine.ball_.empty()) return false;
  if (machine.heap_.root(Root::Tabling) != kNil) return false;
  const std::size_t choice = find_oldest_own_choice(machine.stacks_);
  // The machine must keep some work for itself.
  if (choice == machine.stacks_.choice && machine.site_ == &kFailSite) return false;
  return choice != 0 && !is_cleanup_choice(machine.stacks_, choice) &&
         !machine.stacks_.alternative_at(choice)->soft;
}

std::size_t StackSplitter::get_stack_bytes(const Machine& machine) {
  return machine.heap_.top() * kCellBytes + machine.stacks_.get_used_frame_bytes() +
         machine.stacks_.choice;
}

std::size_t StackSplitter::split_work(Machine& machine, Machine& next) {
  const std::size_t choice = find_oldest_own_choice(machine.stacks_);
  const std::size_t lower_choice = machine.stacks_.below(choice);
  const Choice& point = machine.stacks_.choice_at(choice);

  // Copies the heap as of the choice point, undoing the later bindings.
  Buffer<Cell>& cells = HeapInternals::cells(next.heap_);
  const Buffer<Cell>& trail = HeapInternals::trail(machine.heap_);
  cells.clear();
  cells.append({&machine.heap_[0], point.heap_top});
  for (std::size_t index = trail.size(); index > point.trail_top;) {
    const Cell target = trail[--index];
    const Cell value = is_var(target) ? target : trail[--index];
    if (index_of(target) < point.heap_top) cells[index_of(target)] = value;
  }
  HeapInternals::trail(next.heap_).append({trail.data(), point.trail_top});
  copy_bytes(machine.stacks_.frames, point.frame_top, next.stacks_.frames);
  copy_bytes(machine.stacks_.choices, choice, next.stacks_.choices);
  next.bags_.continue_from(machine.bags_, choice);
  next.stacks_.floor = machine.stacks_.floor;
  next.stacks_.fenced = machine.stacks_.fenced;
  next.set_newest_choice(choice);
  next.stop(Stop::Paused, &kFailSite);
  reclaim_choices(next, lower_choice);
  split_table_choice(next.stacks_);
  next.is_stress_mode_ = machine.is_stress_mode_;
  next.survives_errors_ = machine.survives_errors_;
  next.collection_threshold_ = machine.collection_threshold_;
  reclaim_choices(machine, choice);
  return lower_choice;
}

void StackSplitter::reclaim_choices(Machine& machine, std::size_t choice) {
  const bool was_at_fence = machine.stop_ == Stop::Exhausted && machine.stacks_.floor != 0;
  if (machine.stacks_.floor != 0)
    machine.stacks_.choice_at(machine.stacks_.floor).alternative = machine.stacks_.fenced;
  machine.stacks_.floor = choice;
  if (choice != 0)
    machine.stacks_.fenced =
        std::exchange(machine.stacks_.choice_at(choice).alternative, &kFenceSite);
  machine.cleanup_top_ = std::max(machine.cleanup_top_, choice);

  if (machine.stop_ == Stop::Joining && machine.site_ == &kExceptionSite) {
    std::size_t handler = machine.stacks_.choice;
    while (machine.stacks_.below(handler) > machine.join_choice_)
      handler = machine.stacks_.below(handler);
    machine.unwind_to(handler);
  }
  if (machine.stop_ == Stop::Joining || was_at_fence) machine.stop_ = Stop::Paused;
}

void StackSplitter::inherit(Machine& machine, Machine& previous) {
  machine.bags_.inherit(previous.bags_);
}

void StackSplitter::exchange(Machine& machine, Machine& other) {
  std::swap(machine.stacks_, other.stacks_);
  std::swap(machine.heap_, other.heap_);
  std::swap(machine.cleanup_top_, other.cleanup_top_);
  std::swap(machine.site_, other.site_);
  std::swap(machine.live_bytes_, other.live_bytes_);
  std::swap(machine.collection_threshold_, other.collection_threshold_);
  std::swap(machine.saved_registers_, other.saved_registers_);
  std::swap(machine.bags_, other.bags_);
  std::swap(machine.ball_, other.ball_);
  std::swap(machine.trace_, other.trace_);
  std::swap(machine.term_, other.term_);
  std::swap(machine.stop_, other.stop_);
  std::swap(machine.limit_, other.limit_);
  std::swap(machine.join_choice_, other.join_choice_);
  other.is_stress_mode_ = machine.is_stress_mode_ =
      machine.is_stress_mode_ || other.is_stress_mode_;
  other.survives_errors_ = machine.survives_errors_ =
      machine.survives_errors_ || other.survives_errors_;
}

void StackSplitter::stop_at_limit(Machine& machine, Limit limit) {
  machine.limit_ = limit;
  machine.stop(Stop::Limit, &kFailSite);
}

}  // namespace resolvent
