// When cursors and sessions are saved, evicted from memory and expired.
#pragma once

#include "server/options.hpp"
#include "server/scheduling/memory_budget.hpp"

namespace resolvent::server {

// Thread-safe. `budget` outlives it.
class DurabilityPolicy {
 public:
  DurabilityPolicy(const Options& options, const MemoryBudget& budget)
      : budget_(budget),
        lifetime_(std::chrono::milliseconds(options.limits.cursor_idle_ms)),
        evict_delay_(std::chrono::milliseconds(options.evict_after_ms)),
        // A store in memory survives no crash, so writing before each reply would gain nothing.
        save_delay_(std::chrono::milliseconds(
            std::min(options.save_after_ms.value_or(options.store == "memory" ? 1000 : 0),
                     options.evict_after_ms))) {}

  // Whether a reply waits until the state that it acknowledges is in the store.
  bool is_write_through() const { return save_delay_ == Clock::duration::zero(); }
  bool retains_saved_states() const { return evict_delay_ > Clock::duration::zero(); }
  bool is_under_memory_pressure() const { return budget_.get_free_fraction() <= 0.5; }

  // How long a state is idle before it is saved.
  Clock::duration get_save_delay() const {
    return is_shutting_down_ ? Clock::duration::zero() : std::min(save_delay_, get_evict_delay());
  }
  // How long a saved state is idle before it leaves memory. It falls to 2 s when half of the budget
  // is in use, and from there linearly to zero at three quarters.
  Clock::duration get_evict_delay() const {
    if (!is_under_memory_pressure()) return evict_delay_;
    const std::chrono::duration<double> delay(std::max(0.0, 8 * budget_.get_free_fraction() - 2));
    return std::min(evict_delay_, std::chrono::duration_cast<Clock::duration>(delay));
  }
  Clock::duration get_lifetime() const { return lifetime_; }
  // How often the expiry of a record in use is extended.
  Clock::duration get_renewal_interval() const { return lifetime_ / 8; }
  // How often to check for states that are due.
  Clock::duration get_maintenance_interval() const {
    using namespace std::chrono_literals;
    const Clock::duration delay = is_write_through() ? evict_delay_ : save_delay_;
    return delay == Clock::duration::zero() ? 100ms
                                            : std::clamp<Clock::duration>(delay / 4, 5ms, 100ms);
  }

  // From now on, every unsaved state is due.
  void begin_shutdown() { is_shutting_down_ = true; }
  bool is_shutting_down() const { return is_shutting_down_; }

 private:
  const MemoryBudget& budget_;
  const Clock::duration lifetime_;
  const Clock::duration evict_delay_;
  const Clock::duration save_delay_;
  std::atomic<bool> is_shutting_down_{false};
};

}  // namespace resolvent::server
