#include "engine/solver/parallel/parallel_search.hpp"
#include "engine/machine/stack_splitting.hpp"

namespace resolvent {
namespace {

using namespace std::chrono_literals;
using State = Branch::State;

// How long a branch runs before it checks for an idle worker and publishes its solutions.
constexpr Clock::duration kBranchSliceTime = 60us;
constexpr Clock::duration kFirstSliceTime = 300us;
constexpr Clock::duration kMaxSplitInterval = 16ms;
// Required run time per copied byte. Copying takes about a tenth of this, which bounds the overhead
// of splitting.
constexpr Clock::duration kWorkPerByteCopied = 1ns;
// Tests split at every opportunity only while the stacks are smaller than this.
constexpr std::size_t kMaxEagerSplitBytes = 16384;
constexpr std::size_t kMaxBranches = 1024;
// The maximum bytes of solutions that the first branch buffers ahead of the owner's requests.
constexpr std::size_t kReadAheadBytes = std::size_t{256} << 10;
// The other branches may buffer solutions in the available memory divided by this.
constexpr std::size_t kBufferMemoryDivisor = 16;

Slice shorten_slice(Slice slice, const Concurrency& concurrency, Clock::time_point end) {
  slice.pause_at = std::min(slice.pause_at, end);
  if (concurrency.share_after_calls != 0) slice.calls = concurrency.share_after_calls;
  return slice;
}

}  // namespace

Search::Search(Machine& machine, Host& host, const Concurrency& concurrency)
    : machine_(machine),
      host_(host),
      concurrency_(concurrency),
      pending_solutions_(host.layer().account()),
      split_interval_(kBranchSliceTime) {}

std::optional<Slice> Search::get_first_slice(const Slice& slice, const Concurrency& concurrency,
                                             const Machine& machine, Clock::time_point now) {
  constexpr std::uint64_t kMaxSequentialCalls = 20000;
  const std::uint64_t calls =
      concurrency.share_after_calls != 0 ? concurrency.share_after_calls : kMaxSequentialCalls;
  if (machine.inferences() >= calls) return std::nullopt;
  return shorten_slice(slice, concurrency, now + kFirstSliceTime);
}

Search::Event Search::advance(const Slice& slice) {
  for (bool has_run = false;; has_run = true) {
    if (!pending_solutions_.empty()) {
      if (empty_heap_mark_.top != 0) machine_.heap().undo(empty_heap_mark_);
      return {pending_solutions_.pop(machine_.heap())};
    }
    if (unreported_stop_) return {.stop = std::exchange(unreported_stop_, std::nullopt)};
    if (slice.cancelled != nullptr && *slice.cancelled) throw LimitReached{Limit::Cancelled};
    if (has_run && (slice.calls != 0 || Clock::now() >= slice.pause_at))
      return {.stop = Stop::Paused};
    if (empty_heap_mark_.top == 0) {
      if (const Event event = run_sequentially(slice); event.stop != Stop::Paused) return event;
      continue;
    }

    Lock lock(mutex_);
    is_owner_waiting_ = false;
    deadline_ = slice.deadline;
    if (has_answers()) pending_solutions_.append_from(branches_.front().answers);
    advance_leftmost_branch();
    if (has_single_branch()) {
      if (const Stop stop = merge_into_parent(); stop != Stop::Paused) unreported_stop_ = stop;
    } else if (!pending_solutions_.empty() || has_answers()) {
      spawn_helper();
    } else if (const auto branch = find_ready_branch(); branch != branches_.end()) {
      run_branch_slice(branch, slice.pause_at, lock);
    } else {
      is_owner_waiting_ = true;
      return {};
    }
  }
}

// The machine runs before it splits; otherwise it might never pass the operation that made it
// discard its branches.
Search::Event Search::run_sequentially(const Slice& slice) {
  // Without an idle worker, the machine need not pause to check for a split.
  const Clock::time_point end = concurrency_.executor->has_idle_worker()
                                    ? last_split_time_ + split_interval_
                                    : slice.pause_at;
  const Stop stop = machine_.run(shorten_slice(slice, concurrency_, end));
  if (stop == Stop::Paused && should_split_work(machine_, last_split_time_))
    begin_parallel_search();
  return {.stop = stop};
}

void Search::begin_parallel_search() {
  Symbols& symbols = machine_.heap().symbols();
  Lock lock(mutex_);
  Branch& first = branches_.emplace_back(host_, symbols);
  StackSplitter::exchange(first.machine, machine_);
  first.is_leftmost = true;
  first.machine.heap().pace().begin({});
  empty_heap_mark_ = machine_.heap().mark();
  buffer_limit_bytes_ = host_.layer().account().available() / kBufferMemoryDivisor;
  symbols.set_shared(true);
  first.state = State::Running;
  split_work(branches_.begin(), lock);
  first.state = State::Ready;
}

// Moves the first branch, which is the only one, back into the query's machine.
Stop Search::merge_into_parent() {
  Branch& last = branches_.front();
  pending_solutions_.append_from(last.answers);
  StackSplitter::reclaim_choices(last.machine, 0);
  StackSplitter::exchange(machine_, last.machine);
  machine_.heap().symbols().set_shared(false);
  machine_.heap().pace().begin({});
  empty_heap_mark_ = {};
  last_split_time_ = Clock::now();
  const Stop stop = last.stop;
  destroy_branch(branches_, branches_.begin());
  return stop == Stop::Joining || stop == Stop::Exhausted ? Stop::Paused : stop;
}

bool Search::has_single_branch() const {
  return branches_.size() == 1 && running_count_ == 0 && branches_.front().is_leftmost;
}

bool Search::should_split_work(const Machine& machine, Clock::time_point last_split_time) const {
  if (!concurrency_.executor->has_idle_worker()) return false;
  const std::size_t bytes = StackSplitter::get_stack_bytes(machine);
  const MemoryAccount& account = host_.layer().account();
  const bool has_waited =
      (concurrency_.share_after_calls != 0 && bytes < kMaxEagerSplitBytes) ||
      Clock::now() - last_split_time >= split_interval_ + kWorkPerByteCopied * bytes;
  // Speculation must not use memory that the first branch may need.
  return has_waited && account.used() + 2 * bytes < account.available() &&
         StackSplitter::can_split_work(machine);
}

// Requires that `branch` is Running on this thread.
void Search::split_work(BranchList::iterator branch, Lock& lock) {
  BranchList new_branches;
  lock.unlock();
  try {
    Branch& next = new_branches.emplace_back(host_, branch->machine.heap().symbols());
    next.origin = StackSplitter::split_work(branch->machine, next.machine);
    next.last_split_time = branch->last_split_time = Clock::now();
  } catch (const LimitReached&) {
    new_branches.clear();
  }
  lock.lock();
  if (new_branches.empty() || branch->is_cancelled) return;
  ++statistics_.steals;
  ++statistics_.branches;
  statistics_.bytes_copied += StackSplitter::get_stack_bytes(new_branches.front().machine);
  branches_.splice(std::next(branch), new_branches);
  spawn_helper();
}

// Finds a thread for a branch that is ready.
void Search::spawn_helper() {
  if (is_merging_ || find_ready_branch() == branches_.end()) return;
  if (is_owner_waiting_) return wake_owner();
  const auto is_ready = [](const Branch& branch) { return branch.state == State::Ready; };
  const auto runnable_count =
      running_count_ + static_cast<std::size_t>(std::ranges::count_if(branches_, is_ready));
  if (helper_count_ + 1 >= runnable_count || !concurrency_.executor->has_idle_worker()) return;
  try {
    concurrency_.executor->submit([self = shared_from_this()](Clock::time_point pause_at) {
      return self->run_helper(pause_at);
    });
    ++helper_count_;
  } catch (const std::exception&) {
    return;  // the threads that are already running will reach the branch
  }
}

void Search::wake_owner() {
  if (std::exchange(is_owner_waiting_, false) && concurrency_.wake) concurrency_.wake();
}

// A helper releases its worker as soon as another task is waiting.
bool Search::run_helper(Clock::time_point pause_at) {
  Lock lock(mutex_);
  for (auto branch = find_ready_branch(); branch != branches_.end(); branch = find_ready_branch()) {
    run_branch_slice(branch, pause_at, lock);
    if (branches_.empty() || concurrency_.executor->is_contended()) break;
    if (Clock::now() >= pause_at) return true;
  }
  --helper_count_;
  wake_owner();
  return false;
}

// Returns the leftmost ready branch, which is the least likely to be discarded.
Search::BranchList::iterator Search::find_ready_branch() {
  if (is_merging_ || branches_.empty() || has_single_branch()) return branches_.end();
  std::size_t buffered_bytes = 0;
  for (auto branch = branches_.begin(); branch != branches_.end(); ++branch) {
    buffered_bytes += branch->answers.bytes();
    const bool has_capacity =
        buffered_bytes < (branch == branches_.begin()
                              ? std::min(kReadAheadBytes, buffer_limit_bytes_) + 1
                              : buffer_limit_bytes_);
    if (branch->state == State::Ready && has_capacity) return branch;
  }
  return branches_.end();
}

void Search::run_branch_slice(BranchList::iterator branch, Clock::time_point pause_at, Lock& lock) {
  branch->state = State::Running;
  ++running_count_;
  const Slice slice{pause_at, deadline_, &branch->is_cancelled};
  const std::size_t max_bytes = std::min(kReadAheadBytes, buffer_limit_bytes_);
  lock.unlock();
  branch->run(shorten_slice(slice, concurrency_, Clock::now() + kBranchSliceTime), max_bytes);
  lock.lock();
  if (branch->stop == Stop::Paused && !branch->is_cancelled && !is_merging_) {
    if (concurrency_.share_after_calls == 0 && find_ready_branch() != branches_.end()) {
      spawn_helper();
    } else if (branches_.size() < (branch->is_leftmost ? 2 : 1) * kMaxBranches &&
               should_split_work(branch->machine, branch->last_split_time)) {
      split_work(branch, lock);
    }
  }
  --running_count_;
  stopped_running_.notify_all();
  if (std::ranges::any_of(cancelled_branches_,
                          [&](const Branch& cancelled) { return &cancelled == &*branch; })) {
    destroy_branch(cancelled_branches_, branch);
  } else {
    branch->state = branch->stop == Stop::Paused ? State::Ready : State::Stopped;
    if (branch->stop == Stop::Limit && !branch->is_leftmost) branch->state = State::Invalidated;
    publish_solutions(*branch);
  }
  advance_leftmost_branch();
  if (has_single_branch() || has_answers()) wake_owner();
}

// If the solutions do not fit in memory, the search returns to one machine, which reaches the
// limit.
void Search::publish_solutions(Branch& branch) {
  try {
    branch.answers.append_from(branch.found);
  } catch (const LimitReached&) {
    branch.state = branch.is_leftmost ? State::Stopped : State::Invalidated;
    if (!branch.is_leftmost) return;
    StackSplitter::stop_at_limit(branch.machine, Limit::Memory);
    branch.stop = Stop::Limit;
  }
}

// Unblocks the first branch if it is waiting to join, and removes leading branches that have ended.
void Search::advance_leftmost_branch() {
  while (branches_.front().state != State::Running) {
    if (!branches_.front().is_leftmost) promote_first_branch();
    Branch& first = branches_.front();
    const auto second = std::next(branches_.begin());
    if (first.state == State::Ready) {
      // A single machine needs less memory, and the session's atoms are collected only in that
      // mode.
      const MemoryAccount& account = host_.layer().account();
      if (account.used() > account.available()) discard_branches(second, branches_.end());
      return;
    }
    if (first.stop == Stop::Exhausted && second != branches_.end()) {
      if (!first.answers.empty()) return;
      previous_.splice(previous_.end(), branches_, branches_.begin());
      split_interval_ = std::max(kBranchSliceTime, split_interval_ / 2);
      continue;
    }
    const std::size_t join_choice =
        first.stop == Stop::Joining ? StackSplitter::get_join_choice(first.machine) : 0;
    discard_branches(second,
                     std::find_if(second, branches_.end(), [join_choice](const Branch& branch) {
                       return branch.origin < join_choice;
                     }));
    if (branches_.size() == 1) return;
    StackSplitter::reclaim_choices(first.machine, join_choice);
    first.stop = Stop::Paused;
    first.state = State::Ready;
  }
}

// Makes the first branch the leftmost; if that fails, the previous branch resumes the search
// instead.
void Search::promote_first_branch() {
  Branch& first = branches_.front();
  try {
    if (first.state != State::Invalidated) {
      StackSplitter::inherit(first.machine, previous_.front().machine);
      first.is_leftmost = true;
      return destroy_branch(previous_, previous_.begin());
    }
  } catch (const LimitReached&) {
    first.state = State::Invalidated;
  }
  discard_branches(branches_.begin(), branches_.end());
  branches_.splice(branches_.begin(), previous_);
}

void Search::discard_branches(BranchList::iterator from, BranchList::iterator to) {
  if (from != to) split_interval_ = std::min(kMaxSplitInterval, 2 * split_interval_);
  while (from != to) {
    const auto branch = from++;
    branch->is_cancelled = true;
    if (branch->state == State::Running) {
      cancelled_branches_.splice(cancelled_branches_.end(), branches_, branch);
    } else {
      branches_.erase(branch);
    }
  }
}

void Search::destroy_branch(BranchList& list, BranchList::iterator branch) {
  if (!branch->is_cancelled || branch->is_leftmost)
    statistics_.inferences += branch->machine.inferences();
  list.erase(branch);
}

void Search::merge_branches() {
  if (empty_heap_mark_.top == 0) return;
  Lock lock(mutex_);
  is_merging_ = true;
  is_owner_waiting_ = false;
  if (!branches_.front().is_leftmost) {
    discard_branches(branches_.begin(), branches_.end());
    branches_.splice(branches_.begin(), previous_);
  }
  discard_branches(std::next(branches_.begin()), branches_.end());
  stopped_running_.wait(lock, [this] { return running_count_ == 0; });
  discard_branches(std::next(branches_.begin()), branches_.end());
  if (const Stop stop = merge_into_parent(); stop != Stop::Paused) unreported_stop_ = stop;
  is_merging_ = false;
}

void Search::abandon() {
  if (const Lock lock(mutex_); !branches_.empty()) branches_.front().is_cancelled = true;
  pending_solutions_ = Answers(host_.layer().account());
  merge_branches();
  pending_solutions_ = Answers(host_.layer().account());
}

Statistics Search::statistics() const {
  const Lock lock(mutex_);
  return statistics_;
}

void Search::for_each_symbol(const std::function<void(Cell)>& visit) const {
  for_each_cell(pending_solutions_.cells(), visit);
}

}  // namespace resolvent
