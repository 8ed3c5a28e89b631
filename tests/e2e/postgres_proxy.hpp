// A TCP proxy on loopback that injects network faults between a server and PostgreSQL.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "tests/e2e/services.hpp"

namespace resolvent::e2e {

// Thread-safe. One thread forwards all connections.
class PostgresProxy {
 public:
  explicit PostgresProxy(const PostgresServer& database);

  std::string get_url() const;

  // Closes the connection instead of forwarding the reply to the COMMIT of the next transaction
  // that sends `marker`. With `then_disconnect`, also sets `is_disconnected` at that moment.
  void drop_commit_reply(std::string marker, bool then_disconnect);

  // Closes every connection, including new ones.
  std::atomic<bool> is_disconnected = false;
  // Keeps connections open, but forwards nothing.
  std::atomic<bool> is_stalled = false;
  std::atomic<int> dropped_reply_count = 0;

 private:
  struct Connection;

  void run(const std::stop_token& stop, int listener, std::uint16_t database_port);
  // Returns false if the connection must be closed.
  bool forward(Connection& connection, bool is_from_client);

  std::uint16_t port_ = free_port();
  std::mutex mutex_;  // guards the next two fields
  std::string marker_;
  bool then_disconnect_ = false;
  std::jthread thread_;
};

}  // namespace resolvent::e2e
