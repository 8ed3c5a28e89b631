// Bounds the number of layers in memory, and the length of the log in the store.
#pragma once

#include <set>

#include "server/scheduling/keyed_executor.hpp"
#include "server/scheduling/result.hpp"
#include "server/theories/theory_builder.hpp"
#include "server/theories/version_table.hpp"

namespace resolvent::server {

// Thread-safe. Its constructor's arguments outlive it. `theory_executor` is keyed by theory name,
// and runs every change to `table`. A background task that fails is retried after a later update.
class TheoryCompactor {
 public:
  // A store that is not shared retains no superseded versions while it exceeds `max_history_bytes`.
  TheoryCompactor(const TheoryLog& log, const TheoryBuilder& builder, VersionTable& table,
                  KeyedExecutor& theory_executor, BlockingPool& pool, const ErrorConverter& errors,
                  const protocol::Limits& limits, std::size_t max_history_bytes);

  // These two are called in `theory_executor`, and start a background task if one is needed.
  void schedule_merge(const std::string& name);
  void schedule_checkpoint(const std::string& name);
  // Deletes superseded entries, unreferenced chunks and old idempotency keys. sweep() blocks;
  // schedule_sweep() starts a background task if the sweep interval has passed.
  void sweep();
  void schedule_sweep();
  // Waits for the background tasks.
  void stop() { executor_.finish(); }

 private:
  enum class TaskKind : std::uint8_t { Merge, Checkpoint, Sweep };
  // Runs in the background, and returns the step that completes it in `theory_executor_`.
  using Task = std::function<std::function<void()>()>;

  void start_task(TaskKind kind, const std::string& name, Task task);

  const TheoryLog& log_;
  const TheoryBuilder& builder_;
  VersionTable& table_;
  KeyedExecutor& theory_executor_;
  const ErrorConverter& errors_;
  const protocol::Limits& limits_;
  const std::size_t max_history_bytes_;
  std::atomic<Clock::time_point> next_sweep_;
  // Used only by sweep(), of which one runs at a time.
  Clock::time_point next_key_sweep_;
  bool has_swept_ = false;
  std::mutex mutex_;  // guards running_tasks_
  std::set<std::pair<TaskKind, std::string>> running_tasks_;
  KeyedExecutor executor_;
};

}  // namespace resolvent::server
