// The server's log: one JSON object per line on standard error. Callers must not log tokens,
// cursors, session ids or user data.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace resolvent::server {

// Thread-safe.
class Log {
 public:
  using Fields = std::initializer_list<
      std::pair<std::string_view, std::variant<std::string_view, std::uint64_t>>>;

  // `level` is the minimum level that is written: "debug", "info", "warning", "error" or "off".
  explicit Log(const std::string& level);

  bool is_debugging() const { return is_debugging_; }
  void debug(std::string_view message, Fields fields = {}) const;
  void info(std::string_view message, Fields fields = {}) const;
  void warning(std::string_view message, Fields fields = {}) const;
  void error(std::string_view message, Fields fields = {}) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
  bool is_debugging_;
};

}  // namespace resolvent::server
