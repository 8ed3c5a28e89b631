// A session's standard streams, for an owner that can block on them.
#pragma once

#include <string>
#include <string_view>

namespace resolvent {

// The methods are called on the query's thread, and may block it. They may throw LimitReached.
class Console {
 public:
  enum class Channel : bool { Output, Error };

  virtual ~Console() = default;
  // Returns one or more complete lines for user_input when a program needs them; empty at end of
  // input.
  virtual std::string read() = 0;
  virtual void write(Channel channel, std::string_view text) = 0;
};

}  // namespace resolvent
