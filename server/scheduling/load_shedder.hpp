// Decides whether the workers have more work than they can finish in time.
#pragma once

#include "engine/term/deadline_checker.hpp"

namespace resolvent::server {

// By Little's law, a task stays for about `max_delay` when as many tasks are queued as finish in
// that time. Beyond that length new work is shed, so that admitted tasks still meet their
// deadlines. Not thread-safe: the scheduler's mutex guards it.
class LoadShedder {
 public:
  // A long-running task is one that has already had a few slices.
  struct QueueLengths {
    std::size_t short_running = 0;
    std::size_t long_running = 0;
  };

  LoadShedder(std::size_t worker_count, Clock::duration max_delay)
      : worker_count_(worker_count), max_delay_(max_delay) {}

  // For a task that finished before its deadline.
  void on_task_finished(bool is_long_running, Clock::time_point now);
  void on_task_became_long_running(Clock::time_point now);
  // Whether to refuse new work. Call it after each change to the queues.
  bool should_shed(QueueLengths lengths, Clock::time_point now);
  // Whether the queue is long and long-running tasks keep arriving.
  bool is_saturated(Clock::time_point now) const { return now < saturated_until_; }

 private:
  void decay_counts(Clock::time_point now);

  std::size_t worker_count_;
  Clock::duration max_delay_;
  // Tasks finished per `max_delay_`: counts that decay with that time constant.
  double finished_count_ = 0;
  double long_running_finished_count_ = 0;
  Clock::time_point decayed_at_;
  // Set when the queue exceeds its threshold, and cleared at a quarter of that.
  bool is_queue_long_ = false;
  Clock::time_point queue_long_since_;
  bool is_congested_ = false;
  Clock::time_point reject_until_;
  Clock::time_point saturated_until_;
};

}  // namespace resolvent::server
