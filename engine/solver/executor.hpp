// The thread pool that a concurrent query may use.
#pragma once

#include <functional>

#include "engine/term/deadline_checker.hpp"

namespace resolvent {

// Every method is thread-safe.
class Executor {
 public:
  // Runs until about `pause_at`, and returns true to be scheduled again.
  using Task = std::function<bool(Clock::time_point pause_at)>;

  virtual ~Executor() = default;
  // Whether a task submitted now would start immediately. Called thousands of times a second.
  virtual bool has_idle_worker() const = 0;
  // Whether tasks are waiting for a worker.
  virtual bool is_contended() const = 0;
  virtual void submit(Task task) = 0;
};

}  // namespace resolvent
