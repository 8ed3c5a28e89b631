// The calls of provided predicates that wait for the client's reply.
#pragma once

#include <map>
#include <mutex>

#include "protocol/request.hpp"

namespace resolvent::server {

// One for each session. Thread-safe.
class PendingCalls {
 public:
  // Returns the number of a new call.
  std::uint64_t open_call() {
    const std::lock_guard lock(mutex_);
    replies_.try_emplace(++last_number_);
    return last_number_;
  }
  // Stores the first reply to an open call, and ignores any other reply.
  void add_reply(protocol::Request reply) {
    const std::lock_guard lock(mutex_);
    const auto call = replies_.find(reply.call);
    if (call != replies_.end() && !call->second) call->second = std::move(reply);
  }
  std::optional<protocol::Request> take_reply(std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    return std::exchange(replies_.at(number), std::nullopt);
  }
  void close_call(std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    replies_.erase(number);
  }

  // Saved with the session, so that no number is used twice, even after a restart.
  std::uint64_t get_last_number() {
    const std::lock_guard lock(mutex_);
    return last_number_;
  }
  void set_last_number(std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    last_number_ = number;
  }

 private:
  std::mutex mutex_;  // guards both fields
  std::map<std::uint64_t, std::optional<protocol::Request>> replies_;
  std::uint64_t last_number_ = 0;
};

}  // namespace resolvent::server
