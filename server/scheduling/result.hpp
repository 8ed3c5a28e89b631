// Results of asynchronous work, and the conversion from an exception to a protocol error.
#pragma once

#include <expected>
#include <functional>
#include <optional>

#include "protocol/error.hpp"
#include "server/util/log.hpp"

namespace resolvent::server {

template <typename Value>
using Result = std::expected<Value, protocol::Error>;

// Called once, on any thread, possibly before the call that takes it has returned.
template <typename Value>
using Done = std::function<void(Result<Value>)>;

// Thread-safe. `limits` and `log` outlive it.
class ErrorConverter {
 public:
  ErrorConverter(const protocol::Limits& limits, const Log& log) : limits_(limits), log_(log) {}

  // Call only in a catch block. Logs an exception that indicates a fault of the server.
  protocol::Error convert_current_exception() const;

  // Calls `function`, and returns its value or its converted exception.
  template <typename Function>
  auto try_call(Function&& function) const -> Result<decltype(function())> {
    try {
      if constexpr (std::is_void_v<decltype(function())>) {
        function();
        return {};
      } else {
        return function();
      }
    } catch (...) {
      return std::unexpected(convert_current_exception());
    }
  }

 private:
  const protocol::Limits& limits_;
  const Log& log_;
};

}  // namespace resolvent::server
