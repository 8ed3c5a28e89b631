// The delay for a client that retries immediately after a 503 response.
#pragma once

#include <algorithm>

#include "engine/term/deadline_checker.hpp"

namespace resolvent::server {

// The delay doubles with each consecutive 503, so that rejecting retries does not use the CPU time
// that queries need. Not thread-safe.
class Backoff {
 public:
  void record_response(unsigned status, Clock::time_point now) {
    constexpr unsigned kServiceUnavailable = 503;
    constexpr Clock::duration kMinDelay = std::chrono::milliseconds(20);
    constexpr Clock::duration kMaxDelay = std::chrono::seconds(1);
    delay_ = status == kServiceUnavailable ? std::clamp(2 * delay_, kMinDelay, kMaxDelay)
                                           : Clock::duration::zero();
    end_time_ = now + delay_;
  }
  Clock::time_point get_end_time() const { return end_time_; }

 private:
  Clock::duration delay_{0};
  Clock::time_point end_time_;
};

}  // namespace resolvent::server
