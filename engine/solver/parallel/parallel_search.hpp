// Or-parallel search over a list of branches, in sequential search order.
#pragma once

#include <condition_variable>
#include <list>

#include "engine/solver/parallel/branch.hpp"
#include "engine/solver/query.hpp"

namespace resolvent {

// Only the first branch may have external effects. The others run speculatively, and are discarded
// if the first cuts, throws or changes the session. So solutions, output and errors match
// sequential execution. When one branch remains, the search returns to the query's own machine.
//
// The public methods are for the query's owner, whose thread works on branches too. Helpers are
// tasks on the executor.
class Search : public std::enable_shared_from_this<Search> {
 public:
  struct Event {
    // A solution, as a copy of Root::Query on the query's heap; otherwise kNoCell.
    Cell answer = kNoCell;
    // If there is no solution: why the query's machine stopped, or nullopt if the owner must wait
    // for Concurrency::wake.
    std::optional<Stop> stop;
  };

  // The machine and the host are the query's, and outlive abandon().
  Search(Machine& machine, Host& host, const Concurrency& concurrency);

  // A short query does not justify a Search. Returns the slice in which it runs sequentially, or
  // nullopt once it has made too many calls.
  static std::optional<Slice> get_first_slice(const Slice& slice, const Concurrency& concurrency,
                                              const Machine& machine, Clock::time_point now);

  Event advance(const Slice& slice);
  // Discards all branches but the first, and waits until none is running. Keeps the pending
  // solutions.
  void merge_branches();
  // As merge_branches(), but cancels the first branch instead of waiting for it to reach a call.
  void abandon();

  // Excludes the inferences of the query's own machine.
  Statistics statistics() const;
  // After merge_branches(): whether solutions or a stop reason precede the machine's own. save()
  // and restore() encode them.
  bool has_backlog() const { return !pending_solutions_.empty() || unreported_stop_; }
  void save(Encoder& out) const;
  void restore(Decoder& in);
  void for_each_symbol(const std::function<void(Cell)>& visit) const;

 private:
  using Lock = std::unique_lock<std::mutex>;
  using BranchList = std::list<Branch>;

  Event run_sequentially(const Slice& slice);
  void begin_parallel_search();
  bool run_helper(Clock::time_point pause_at);
  BranchList::iterator find_ready_branch();
  void run_branch_slice(BranchList::iterator branch, Clock::time_point pause_at, Lock& lock);
  bool should_split_work(const Machine& machine, Clock::time_point last_split_time) const;
  void split_work(BranchList::iterator branch, Lock& lock);
  void spawn_helper();
  void publish_solutions(Branch& branch);
  void advance_leftmost_branch();
  void promote_first_branch();
  void discard_branches(BranchList::iterator from, BranchList::iterator to);
  void destroy_branch(BranchList& list, BranchList::iterator branch);
  bool has_answers() const {
    return branches_.front().is_leftmost && !branches_.front().answers.empty();
  }
  bool has_single_branch() const;
  Stop merge_into_parent();
  void wake_owner();

  Machine& machine_;
  Host& host_;
  const Concurrency concurrency_;
  // Only the owner's thread uses the next four members.
  Answers pending_solutions_;
  Heap::Mark empty_heap_mark_{};
  Clock::time_point last_split_time_;
  // The machine's stop reason when the branches were merged, if it has not been reported yet.
  std::optional<Stop> unreported_stop_;

  // Guards the members below.
  mutable std::mutex mutex_;
  std::condition_variable stopped_running_;
  BranchList branches_;
  // The branch that has just ended, until the first branch has inherited its state.
  BranchList previous_;
  // Discarded branches that are still running.
  BranchList cancelled_branches_;
  Clock::time_point deadline_ = Clock::time_point::max();
  // The minimum interval between two work splits by one branch. It increases while speculative
  // branches are discarded.
  Clock::duration split_interval_;
  std::size_t buffer_limit_bytes_ = 0;
  std::size_t helper_count_ = 0;
  std::size_t running_count_ = 0;
  bool is_owner_waiting_ = false;
  bool is_merging_ = false;
  Statistics statistics_{.branches = 1};
};

}  // namespace resolvent
