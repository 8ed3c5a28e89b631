#include "server/persistence/state_cache.hpp"

namespace resolvent::server {

void StateCache::activate_due_states() {
  // Each save holds its bytes until the commit.
  constexpr std::size_t kMaxConcurrentMaintenance = 256;
  const Clock::time_point now = time_.get_time();
  const Clock::duration renewal_interval = policy_.get_renewal_interval();
  const std::array<Clock::duration, kQueueCount> delays{
      now < retry_saves_at_ ? Clock::duration::max() : policy_.get_save_delay(),
      policy_.get_evict_delay(), renewal_interval};
  for (std::size_t index = 0; index < kQueueCount; ++index) {
    Queue& queue = queues_.at(index);
    const Clock::duration delay = std::min(delays.at(index), renewal_interval);
    while (maintenance_count_ < kMaxConcurrentMaintenance && !queue.empty() &&
           now - queue.front().queued_at_ >= delay) {
      ++maintenance_count_;
      queue.front().is_in_maintenance_ = true;
      queue.front().activate();
    }
  }
}

void StateCache::on_activated(PersistentState& state) {
  ++active_count_;
  if (!state.queue_hook_.is_linked()) return;
  Queue& queue = queues_.at(state.queue_index_);
  queue.erase(queue.iterator_to(state));
}

void StateCache::on_idle(PersistentState& state) {
  using Status = PersistentState::Status;
  --active_count_;
  if (state.status_ == Status::Removed) {
    states_.erase(state.get_key());
  } else {
    state.queue_index_ = kDormantQueue;
    if (state.status_ == Status::Dirty) state.queue_index_ = kDirtyQueue;
    if (state.status_ == Status::Clean && state.can_evict()) state.queue_index_ = kCleanQueue;
    state.queued_at_ = time_.get_time();
    queues_.at(state.queue_index_).push_back(state);
  }
  if (!std::exchange(state.is_in_maintenance_, false)) return;
  --maintenance_count_;
  activate_due_states();
}

}  // namespace resolvent::server
