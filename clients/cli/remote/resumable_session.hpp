// A WebSocket session that reconnects and resumes after a connection failure.
#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "clients/cli/remote/transport.hpp"
#include "clients/cli/terminal/terminal.hpp"

namespace resolvent::cli {

// SIGINT cancels the current request. The destructor ends the session. Call it from one thread.
class ResumableSession {
 public:
  using OnEvent = std::function<void(const Reply&)>;

  // Throws the same exceptions as SessionSocket. `on_wait` is called periodically while a request
  // waits for events.
  ResumableSession(const ServerOptions& server, std::function<void()> on_wait);

  // Executes `request`, a JSON object without its closing brace, exactly once, and returns its
  // final event. A query interrupted by a disconnect ends with status "more". Throws
  // std::runtime_error if the session cannot be resumed.
  Reply execute_request(std::string request, const OnEvent& on_event);

 private:
  // Appends a new id and the closing brace to `request`, and returns the id.
  std::int64_t assign_id(std::string& request);
  void connect();
  void resume();
  // On failure, these two call drop_connection() instead of throwing.
  void send_message(std::string_view message);
  std::optional<Reply> receive_event();
  void drop_connection(std::string reason);
  void cancel_if_interrupted();
  void run_keep_alive_loop(const std::stop_token& stop);

  const ServerOptions server_;
  const std::function<void()> on_wait_;
  const std::atomic<bool>* interrupted_ = nullptr;
  // Guards the members below against `keep_alive_thread_`.
  std::mutex mutex_;
  // Empty while disconnected.
  std::optional<SessionSocket> socket_;
  std::string session_id_;
  std::int64_t last_seq_ = 0;
  std::int64_t last_id_ = 0;
  // `last_request_id` of the latest `hello` event.
  std::optional<std::int64_t> last_received_id_;
  Clock::time_point connected_at_;
  // The request that SIGINT cancels. Empty once `cancel` has been sent on this connection.
  std::optional<std::int64_t> cancellable_id_;
  std::string disconnect_reason_;
  // Set on a disconnect, and cleared by the next event of the current request.
  std::optional<Clock::time_point> resume_deadline_;
  std::jthread keep_alive_thread_;
};

}  // namespace resolvent::cli
