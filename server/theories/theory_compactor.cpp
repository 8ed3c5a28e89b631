#include "server/theories/theory_compactor.hpp"

#include "engine/solver/snapshot.hpp"
#include "server/theories/chunked_upload.hpp"

namespace resolvent::server {

using namespace std::chrono_literals;

TheoryCompactor::TheoryCompactor(const TheoryLog& log, const TheoryBuilder& builder,
                                 VersionTable& table, KeyedExecutor& theory_executor,
                                 BlockingPool& pool, const ErrorConverter& errors,
                                 const protocol::Limits& limits, std::size_t max_history_bytes)
    : log_(log),
      builder_(builder),
      table_(table),
      theory_executor_(theory_executor),
      errors_(errors),
      limits_(limits),
      max_history_bytes_(max_history_bytes),
      executor_(pool, 3) {}

void TheoryCompactor::start_task(TaskKind kind, const std::string& name, Task task) {
  const std::lock_guard lock(mutex_);
  if (!running_tasks_.emplace(kind, name).second) return;
  executor_.post([this, kind, name, task = std::move(task)] {
    theory_executor_.post(name, [this, kind, name, completion = errors_.try_call(task)] {
      {
        const std::lock_guard completion_lock(mutex_);
        running_tasks_.erase({kind, name});
      }
      if (completion) std::ignore = errors_.try_call(*completion);
    });
  });
}

void TheoryCompactor::schedule_merge(const std::string& name) {
  const VersionPtr version = table_.get_current(name);
  const auto plan = version ? TheoryBuilder::plan_compaction(*version) : std::nullopt;
  if (!plan) return;
  start_task(TaskKind::Merge, name, [this, name, plan = *plan] {
    return [this, name, plan, merged = builder_.merge_layers(plan)] {
      const VersionPtr current = table_.get_current(name);
      if (current) table_.replace_current(builder_.rebase_version(*current, plan, merged));
      schedule_merge(name);
    };
  });
}

void TheoryCompactor::schedule_checkpoint(const std::string& name) {
  // The log must reach kMinLogBytes, and 1/kCheckpointToLogRatio of the last checkpoint's size.
  constexpr std::size_t kMinLogBytes = std::size_t{256} << 10;
  constexpr std::size_t kCheckpointToLogRatio = 8;
  const VersionPtr saved = table_.get_current(name);
  if (saved->log_bytes < std::max(kMinLogBytes, saved->checkpoint_bytes / kCheckpointToLogRatio)) {
    return;
  }
  start_task(TaskKind::Checkpoint, name, [this, name, saved] {
    const TheoryLogEntry entry{TheoryLogEntry::Kind::Checkpoint, saved->number,
                               save_program(builder_.merge_layers({saved->program, saved->root}))};
    log_.add_checkpoint(name, saved->root_number, entry);
    return [this, name, saved, checkpoint_bytes = entry.bytes.size()] {
      const VersionPtr current = table_.get_current(name);
      if (!current || current->root_number != saved->root_number) return;
      TheoryVersion next = *current;
      next.log_bytes -= std::min(next.log_bytes, saved->log_bytes);
      next.checkpoint_bytes = checkpoint_bytes;
      table_.replace_current(std::move(next));
    };
  });
}

void TheoryCompactor::schedule_sweep() {
  if (Clock::now() < next_sweep_.load()) return;
  start_task(TaskKind::Sweep, "", [this] {
    sweep();
    return [] {};
  });
}

void TheoryCompactor::sweep() {
  Store& store = log_.get_store();
  next_sweep_ = Clock::now() + (store.is_shared() ? 30s : 2s);
  WallClock::duration retention = 10min;
  if (store.is_shared()) {
    // Another replica may be running a query on a root that it will pin when it saves the query.
    retention = std::max<WallClock::duration>(retention,
                                              std::chrono::milliseconds(limits_.timeout_ms) + 1min);
  } else if (store.failure() || std::cmp_greater(store.size(), max_history_bytes_)) {
    retention = {};
  }
  const auto is_in_use = [this](const std::string& name, std::uint64_t root) {
    return table_.find_root(name, root).has_value();
  };
  // At start-up, no upload to a store that is not shared can still be in progress.
  const bool sweeps_all_uploads = !std::exchange(has_swept_, true) && !store.is_shared();
  log_.sweep(is_in_use, retention);
  sweep_uploads(store, sweeps_all_uploads ? WallClock::time_point::max() : WallClock::now());
  if (Clock::now() < next_key_sweep_) return;
  next_key_sweep_ = Clock::now() + 1min;
  sweep_idempotency_keys(store);
}

}  // namespace resolvent::server
