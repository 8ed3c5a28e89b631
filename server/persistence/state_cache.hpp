// The cursors and sessions of one event loop that are known in memory.
#pragma once

#include <array>

#include <boost/intrusive/list.hpp>

#include "server/persistence/persistent_state.hpp"

namespace resolvent::server {

// Owns the states, and activates an idle one when it is due to be saved, evicted, renewed or
// expired. Used only on its loop. The constructor's references outlive it.
class StateCache {
 public:
  StateCache(EventLoop& loop, Scheduler& scheduler, KeyedExecutor& codec_executor,
             StateRepository& repository, const DurabilityPolicy& policy,
             const ErrorConverter& errors, const TimeSource& time, const Log& log)
      : loop_(loop),
        scheduler_(scheduler),
        codec_executor_(codec_executor),
        repository_(repository),
        policy_(policy),
        errors_(errors),
        time_(time),
        log_(log) {}

  // Thread-safe.
  EventLoop& get_loop() const { return loop_; }

  // `State` must be the type that is stored under `key`. Null if there is none.
  template <typename State>
  std::shared_ptr<State> find(std::string_view key) const {
    const auto found = states_.find(key);
    return found == states_.end() ? nullptr : std::static_pointer_cast<State>(found->second);
  }
  void add(const std::shared_ptr<PersistentState>& state) {
    states_.emplace(state->get_key(), state);
  }

  // Call every DurabilityPolicy::get_maintenance_interval().
  void activate_due_states();
  // States whose coroutine is running.
  std::size_t get_active_count() const { return active_count_; }
  // States that are active or have unsaved changes.
  std::size_t count_unsaved() const { return active_count_ + queues_[kDirtyQueue].size(); }

 private:
  friend class PersistentState;
  using Queue = boost::intrusive::list<
      PersistentState, boost::intrusive::member_hook<PersistentState, PersistentState::QueueHook,
                                                     &PersistentState::queue_hook_>>;
  // The dormant queue has the states that only need renewal or expiry.
  enum QueueIndex : std::uint8_t { kDirtyQueue, kCleanQueue, kDormantQueue, kQueueCount };

  void on_activated(PersistentState& state);
  void on_idle(PersistentState& state);

  EventLoop& loop_;
  Scheduler& scheduler_;
  // Encodes and decodes large states, so that they hold no worker.
  KeyedExecutor& codec_executor_;
  StateRepository& repository_;
  const DurabilityPolicy& policy_;
  const ErrorConverter& errors_;
  const TimeSource& time_;
  const Log& log_;
  std::unordered_map<std::string_view, std::shared_ptr<PersistentState>> states_;
  // Each idle state is in one of these, in the order in which they became idle.
  std::array<Queue, kQueueCount> queues_;
  std::size_t active_count_ = 0;
  // Those of the active states that activate_due_states() started.
  std::size_t maintenance_count_ = 0;
  // After the store has failed, no background save starts before this time.
  Clock::time_point retry_saves_at_;
};

}  // namespace resolvent::server
