// The idle and stall timeouts of a connection.
#pragma once

#include <algorithm>

#include "engine/term/deadline_checker.hpp"
#include "protocol/limits.hpp"

namespace resolvent::server {

// A transfer must progress by 64 KiB within each stall timeout, so that a slow peer cannot hold a
// buffer indefinitely. Not thread-safe.
class ConnectionTimeout {
 public:
  explicit ConnectionTimeout(const protocol::Limits& limits)
      : idle_timeout_(std::chrono::milliseconds(limits.connection_idle_ms)),
        stall_timeout_(
            std::min<Clock::duration>(idle_timeout_, std::chrono::milliseconds(limits.stall_ms))) {}

  Clock::time_point get_deadline() const { return deadline_; }
  bool is_expired() const { return Clock::now() >= deadline_; }
  // Returns the next timer expiry. It is not later than any deadline that a subsequent begin_idle()
  // or begin_transfer() can set.
  Clock::time_point get_next_check_time() const {
    return std::min(deadline_, Clock::now() + stall_timeout_);
  }

  void set_deadline(Clock::time_point deadline) { deadline_ = deadline; }
  void begin_idle(Clock::time_point now) { deadline_ = now + idle_timeout_; }
  void begin_transfer(Clock::time_point now) {
    deadline_ = now + stall_timeout_;
    transferred_bytes_ = 0;
  }
  void record_progress(std::size_t bytes) {
    constexpr std::size_t kMinProgressBytes = 65'536;
    transferred_bytes_ += bytes;
    if (transferred_bytes_ >= kMinProgressBytes) begin_transfer(Clock::now());
  }

 private:
  Clock::duration idle_timeout_;
  Clock::duration stall_timeout_;
  Clock::time_point deadline_;
  std::size_t transferred_bytes_ = 0;
};

}  // namespace resolvent::server
