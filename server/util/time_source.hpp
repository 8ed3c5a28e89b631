// The clock that timeouts and expiry are measured with.
#pragma once

#include <chrono>

namespace resolvent::server {

// Reads the system's clocks; tests override it. Thread-safe.
class TimeSource {
 public:
  virtual ~TimeSource() = default;
  virtual std::chrono::steady_clock::time_point get_time() const {
    return std::chrono::steady_clock::now();
  }
  virtual std::chrono::system_clock::time_point get_wall_time() const {
    return std::chrono::system_clock::now();
  }
};

}  // namespace resolvent::server
