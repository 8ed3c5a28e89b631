#include "server/scheduling/scheduler.hpp"

#include <ranges>

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;
using Action = SliceResult::Action;

constexpr Clock::duration kSliceLength = 1ms;
// A task is long-running once it has run for this long.
constexpr Clock::duration kLongRunningThreshold = 3ms;
constexpr std::size_t kShortRunningSlicesPerLongRunning = 4;
// Under sustained overload, one long-running slice in this many is still given round-robin.
constexpr std::size_t kRoundRobinInterval = 10;
// The task to boost is chosen among this many.
constexpr std::size_t kMaxBoostCandidates = 256;
// Bounds the spare workers, which compete for the same processors.
constexpr std::size_t kMaxThreadsPerWorker = 4;

class FunctionTask final : public Task {
 public:
  // `function` returns whether it needs another slice.
  explicit FunctionTask(std::move_only_function<bool(const Slice&)> function)
      : function_(std::move(function)) {}

  SliceResult run_slice(const Slice& slice) override {
    return {function_(slice) ? Action::Requeue : Action::Finish};
  }

 private:
  std::move_only_function<bool(const Slice&)> function_;
};

}  // namespace

class Scheduler::WorkerObserver final : public LongStepObserver {
 public:
  explicit WorkerObserver(Scheduler& scheduler) : scheduler_(scheduler) {}

  bool is_blocked() const { return is_blocked_; }
  void on_long_step() override {
    if (std::exchange(is_blocked_, true)) return;
    const Lock lock(scheduler_.mutex_);
    ++scheduler_.blocked_count_;
    if (scheduler_.count_queued() > 0) scheduler_.notify_worker();
  }

 private:
  Scheduler& scheduler_;
  bool is_blocked_ = false;
};

Scheduler::Scheduler(BlockingPool& pool, std::size_t worker_count, Clock::duration max_queue_time)
    : pool_(pool),
      worker_count_(worker_count),
      max_queue_time_(max_queue_time),
      thread_count_(worker_count),
      load_shedder_(worker_count, max_queue_time) {
  pool_.post([this] { run_timer(); });
  for (std::size_t index = 0; index < worker_count; ++index) pool_.post([this] { run_worker(); });
}

void Scheduler::submit(Executor::Task function) {
  schedule(std::make_shared<FunctionTask>([function = std::move(function)](const Slice& slice) {
             return function(slice.pause_at);
           }),
           {});
}

void Scheduler::post(std::move_only_function<void(const Slice&)> function) {
  schedule(
      std::make_shared<FunctionTask>([function = std::move(function)](const Slice& slice) mutable {
        function(slice);
        return false;
      }),
      {});
}

void Scheduler::discard(std::shared_ptr<const void> object) {
  post([object = std::move(object)](const Slice& /*slice*/) mutable { object.reset(); });
}

void Scheduler::schedule(std::shared_ptr<server::Task> task, const SliceResult& result) {
  if (result.action == Action::Finish) return task->on_finish();
  List node{std::move(task)};
  server::Task& added = *node.front();
  const Clock::time_point now = Clock::now();
  const Lock lock(mutex_);
  if (is_stopped_) return;
  ++task_count_;
  if (added.run_time_ == Clock::duration::zero()) added.scheduled_at_ = now;
  added.position_ = node.begin();
  added.list_ = &node;
  apply_result(added, result);
  update_shedding(now);
  notify_worker();
}

void Scheduler::wake(server::Task& task) {
  const Lock lock(mutex_);
  task.is_woken_ = true;
  if (task.list_ != &waiting_) return;
  enqueue(task);
  notify_worker();
}

void Scheduler::expedite(server::Task& task) {
  const Lock lock(mutex_);
  task.is_expedited_ = true;
  if (task.list_ == nullptr || task.list_ == &running_ || task.list_ == &overdue_) return;
  task.deadline_ = {};
  set_timer(task, task.deadline_);
}

Scheduler::Stats Scheduler::get_stats() const {
  const Lock lock(mutex_);
  return {worker_count_, running_.size(), count_queued(), waiting_.size(), busy_time_};
}

void Scheduler::for_each_task(const Visitor& visit) const {
  const Lock lock(mutex_);
  for (const auto& [list, state] : {std::pair{&running_, TaskState::Running},
                                    {&overdue_, TaskState::Queued},
                                    {&short_running_, TaskState::Queued},
                                    {&long_running_, TaskState::Queued},
                                    {&boosted_, TaskState::Queued},
                                    {&waiting_, TaskState::Waiting}}) {
    for (const std::shared_ptr<server::Task>& task : *list) visit(task, state, task->run_time_);
  }
}

void Scheduler::stop() {
  Lock lock(mutex_);
  count_reached_zero_.wait(lock, [this] { return task_count_ == 0; });
  is_stopped_ = true;
  has_work_.notify_all();
  timers_changed_.notify_all();
  count_reached_zero_.wait(lock, [this] { return thread_count_ == 0 && !is_timer_running_; });
}

// A spare worker exits as soon as a blocked one is back, unless a task is overdue.
void Scheduler::run_worker() {
  Lock lock(mutex_);
  while (!is_stopped_ && (thread_count_ - blocked_count_ <= worker_count_ || !overdue_.empty())) {
    if (count_queued() > 0) {
      run_slice(select_task(), lock);
      continue;
    }
    ++idle_count_;
    update_surplus();
    has_work_.wait(lock);
    --idle_count_;
  }
  update_surplus();
  if (count_queued() > 0) has_work_.notify_one();
  if (--thread_count_ == 0) count_reached_zero_.notify_all();
}

// Only moves tasks between queues, so that no task can delay another's deadline.
void Scheduler::run_timer() {
  Lock lock(mutex_);
  while (!is_stopped_) {
    const Clock::time_point now = Clock::now();
    timer_wakes_at_ = timers_.empty() ? kNever : timers_.begin()->first;
    if (timer_wakes_at_ > now) {
      // A wait until kNever overflows, and returns at once.
      timers_changed_.wait_until(lock, std::min(timer_wakes_at_, now + 1h));
      continue;
    }
    server::Task& task = *timers_.begin()->second;
    set_timer(task, kNever);
    if (task.list_ == &running_) continue;  // apply_result() sets the timer again
    const bool is_overdue = task.deadline_ <= now;
    is_overdue ? move_task(task, overdue_) : enqueue(task);
    notify_worker(is_overdue);
  }
  is_timer_running_ = false;
  count_reached_zero_.notify_all();
}

// For an overdue task, one thread more than the workers may run, beyond the limit on spares.
void Scheduler::notify_worker(bool is_urgent) {
  if (idle_count_ > 0) return has_work_.notify_one();
  const std::size_t extra_count = is_urgent ? 1 : 0;
  if (thread_count_ - blocked_count_ >= worker_count_ + extra_count ||
      thread_count_ >= kMaxThreadsPerWorker * worker_count_ + extra_count) {
    return;
  }
  ++thread_count_;
  pool_.post([this] { run_worker(); });
}

std::size_t Scheduler::count_queued() const {
  return overdue_.size() + short_running_.size() + count_long_running();
}

Task& Scheduler::select_task() {
  if (!overdue_.empty()) return *overdue_.front();
  const bool has_long_running = count_long_running() > 0;
  const bool selects_short_running =
      !short_running_.empty() &&
      (!has_long_running || short_running_slice_count_ < kShortRunningSlicesPerLongRunning);
  short_running_slice_count_ =
      selects_short_running && has_long_running ? short_running_slice_count_ + 1 : 0;
  return selects_short_running ? *short_running_.front() : select_long_running_task();
}

// True if `task` has run for less than `max_queue_time_`, and its remaining time is at least
// min(2 * `max_queue_time_`, its age).
bool Scheduler::can_finish_in_time(const server::Task& task, Clock::time_point now) const {
  return task.run_time_ < max_queue_time_ &&
         task.deadline_ - now >= std::min(2 * max_queue_time_, now - task.scheduled_at_);
}

// Under sustained overload, boosts the oldest task that can still finish in time.
Task& Scheduler::select_long_running_task() {
  if (++long_running_slice_count_ % kRoundRobinInterval == 0 && !long_running_.empty()) {
    return *long_running_.front();
  }
  if (!boosted_.empty()) return *boosted_.front();
  const Clock::time_point now = Clock::now();
  if (!load_shedder_.is_saturated(now)) return *long_running_.front();
  server::Task* oldest = nullptr;
  for (const auto& task : long_running_ | std::views::take(kMaxBoostCandidates)) {
    if (!can_finish_in_time(*task, now)) continue;
    if (oldest == nullptr || task->scheduled_at_ < oldest->scheduled_at_) oldest = task.get();
  }
  if (oldest == nullptr) return *long_running_.front();
  oldest->is_boosted_ = true;
  return *oldest;
}

void Scheduler::run_slice(server::Task& task, Lock& lock) {
  move_task(task, running_);
  task.is_woken_ = false;
  task.is_expedited_ = false;
  lock.unlock();
  WorkerObserver observer(*this);
  const Clock::time_point start = Clock::now();
  const SliceResult result =
      task.run_slice({.pause_at = start + kSliceLength, .observer = &observer});
  const Clock::time_point end = Clock::now();
  lock.lock();
  if (observer.is_blocked()) --blocked_count_;
  const bool was_long_running = task.run_time_ >= kLongRunningThreshold;
  task.run_time_ += end - start;
  busy_time_ += end - start;
  task.is_late_ = task.is_late_ || end >= task.deadline_;
  if (result.action != Action::Finish) {
    if (!was_long_running && task.run_time_ >= kLongRunningThreshold) {
      load_shedder_.on_task_became_long_running(end);
    }
    apply_result(task, result);
    return update_shedding(end);
  }
  if (!task.is_late_) load_shedder_.on_task_finished(was_long_running, end);
  update_shedding(end);
  List finished;
  set_timer(task, kNever);
  move_task(task, finished);
  task.list_ = nullptr;
  // Before on_finish(), which may let a client send a request that --max-running would refuse.
  if (--task_count_ == 0) count_reached_zero_.notify_all();
  lock.unlock();
  task.on_finish();
  finished.clear();
  lock.lock();
}

void Scheduler::apply_result(server::Task& task, const SliceResult& result) {
  task.deadline_ = task.is_expedited_ ? Clock::time_point{} : result.deadline;
  if (result.action == Action::Requeue || task.is_woken_) return enqueue(task);
  task.is_boosted_ = false;
  move_task(task, waiting_);
  set_timer(task, std::min(result.wake_at, task.deadline_));
}

void Scheduler::enqueue(server::Task& task) {
  List& long_queue =
      task.is_boosted_ && task.run_time_ < max_queue_time_ ? boosted_ : long_running_;
  move_task(task, task.run_time_ < kLongRunningThreshold ? short_running_ : long_queue);
  set_timer(task, task.deadline_);
}

void Scheduler::move_task(server::Task& task, List& list) {
  list.splice(list.end(), *std::exchange(task.list_, &list), task.position_);
  update_surplus();
}

void Scheduler::set_timer(server::Task& task, Clock::time_point time) {
  if (task.timer_) {
    if ((*task.timer_)->first == time) return;
    timers_.erase(*task.timer_);
    task.timer_.reset();
  }
  if (time == kNever) return;
  task.timer_ = timers_.emplace(time, &task);
  if (time >= timer_wakes_at_) return;
  timer_wakes_at_ = time;
  timers_changed_.notify_one();
}

void Scheduler::update_shedding(Clock::time_point now) {
  const bool should_shed =
      load_shedder_.should_shed({short_running_.size(), count_long_running()}, now);
  if (should_shed != is_shedding()) is_shedding_.store(should_shed, std::memory_order_relaxed);
}

void Scheduler::update_surplus() {
  surplus_.store(static_cast<std::ptrdiff_t>(idle_count_ - count_queued()),
                 std::memory_order_relaxed);
}

}  // namespace resolvent::server
