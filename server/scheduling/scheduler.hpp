// Runs tasks on the workers in short time slices.
#pragma once

#include <map>
#include <optional>

#include "engine/solver/executor.hpp"
#include "server/scheduling/blocking_pool.hpp"
#include "server/scheduling/load_shedder.hpp"

namespace resolvent::server {

inline constexpr Clock::time_point kNever = Clock::time_point::max();

struct SliceResult {
  enum class Action : std::uint8_t {
    Requeue,
    Wait,  // until Scheduler::wake or `wake_at`
    Finish,
  };

  Action action = Action::Requeue;
  Clock::time_point wake_at = kNever;
  // At this time the task gets a slice ahead of all others, in which it must end quickly.
  Clock::time_point deadline = kNever;
};

class Task {
 public:
  virtual ~Task() = default;
  // Called by one thread at a time; must not throw. `slice` has `pause_at`, `brief` and `observer`
  // set, and the observer is valid only during the call.
  virtual SliceResult run_slice(const Slice& slice) = 0;
  // Called after Action::Finish, once the task may be scheduled again.
  virtual void on_finish() {}

 private:
  friend class Scheduler;
  using List = std::list<std::shared_ptr<Task>>;
  using Timers = std::multimap<Clock::time_point, Task*>;

  // Scheduler::mutex_ guards these.
  List* list_ = nullptr;
  List::iterator position_;
  std::optional<Timers::iterator> timer_;
  Clock::time_point deadline_ = kNever;
  Clock::time_point scheduled_at_;
  Clock::duration run_time_{0};
  bool is_boosted_ = false;
  bool is_woken_ = false;
  bool is_expedited_ = false;
  bool is_late_ = false;
};

// Short-running tasks go first, and long-running ones still get a share of the slices. Under
// sustained overload most of that share goes to the oldest few, since otherwise all would miss
// their deadlines. While a worker is in a step that cannot pause, a spare worker replaces it.
//
// Thread-safe. Workers and the timer run on `pool`, which outlives the scheduler.
class Scheduler final : public Executor {
 public:
  enum class TaskState : std::uint8_t { Running, Queued, Waiting };
  using Visitor = std::function<void(const std::shared_ptr<server::Task>&, TaskState,
                                     Clock::duration run_time)>;
  struct Stats {
    std::size_t worker_count;
    std::size_t running_count;
    std::size_t queued_count;
    std::size_t waiting_count;
    Clock::duration busy_time;
  };

  // is_shedding() becomes true rather than let tasks stay much longer than `max_queue_time`.
  Scheduler(BlockingPool& pool, std::size_t worker_count, Clock::duration max_queue_time);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() override { stop(); }

  bool has_idle_worker() const override { return surplus_.load(std::memory_order_relaxed) > 0; }
  bool is_contended() const override { return surplus_.load(std::memory_order_relaxed) < 0; }
  void submit(Executor::Task function) override;
  // Runs `function` once, as one slice.
  void post(std::move_only_function<void(const Slice&)> function);
  // Destroys `object` on a worker, because that may take long.
  void discard(std::shared_ptr<const void> object);

  // Adds `task` as if a slice had just ended with `result`.
  void schedule(std::shared_ptr<server::Task> task, const SliceResult& result);
  // Ends the task's current or next wait.
  void wake(server::Task& task);
  // Gives the task one slice as if its deadline had passed.
  void expedite(server::Task& task);

  std::size_t get_task_count() const { return task_count_.load(std::memory_order_relaxed); }
  // Whether callers should refuse new work. The scheduler itself accepts every task.
  bool is_shedding() const { return is_shedding_.load(std::memory_order_relaxed); }
  Stats get_stats() const;
  // `visit` runs under the lock.
  void for_each_task(const Visitor& visit) const;

  // Waits for every task to finish. Later tasks are dropped.
  void stop();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using List = server::Task::List;
  class WorkerObserver;

  // Callers of the functions below hold `mutex_`, except for these two threads' entry points.
  void run_worker();
  void run_timer();
  void notify_worker(bool is_urgent = false);
  server::Task& select_task();
  server::Task& select_long_running_task();
  bool can_finish_in_time(const server::Task& task, Clock::time_point now) const;
  std::size_t count_long_running() const { return long_running_.size() + boosted_.size(); }
  std::size_t count_queued() const;
  void run_slice(server::Task& task, Lock& lock);
  void apply_result(server::Task& task, const SliceResult& result);
  void enqueue(server::Task& task);
  void move_task(server::Task& task, List& list);
  void set_timer(server::Task& task, Clock::time_point time);
  void update_surplus();
  void update_shedding(Clock::time_point now);

  BlockingPool& pool_;
  const std::size_t worker_count_;
  const Clock::duration max_queue_time_;
  std::atomic<bool> is_shedding_{false};
  // Idle workers minus queued tasks.
  std::atomic<std::ptrdiff_t> surplus_{0};
  std::atomic<std::size_t> task_count_{0};

  mutable std::mutex mutex_;  // guards the fields below
  std::condition_variable has_work_;
  std::condition_variable timers_changed_;
  std::condition_variable count_reached_zero_;
  // Each task is on exactly one of these lists.
  List overdue_;
  List short_running_;
  List long_running_;
  List boosted_;
  List running_;
  List waiting_;
  server::Task::Timers timers_;
  Clock::time_point timer_wakes_at_ = kNever;
  // Threads in run_worker(); those of them that are idle; and those in a step that cannot pause.
  std::size_t thread_count_ = 0;
  std::size_t idle_count_ = 0;
  std::size_t blocked_count_ = 0;
  std::size_t short_running_slice_count_ = 0;
  std::size_t long_running_slice_count_ = 0;
  LoadShedder load_shedder_;
  Clock::duration busy_time_{0};
  bool is_timer_running_ = true;
  bool is_stopped_ = false;
};

}  // namespace resolvent::server
