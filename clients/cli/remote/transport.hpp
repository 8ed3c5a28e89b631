// The HTTP and WebSocket client. All functions throw std::runtime_error.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clients/cli/commands/options.hpp"
#include "clients/cli/remote/reply.hpp"

namespace resolvent::cli {

struct HttpRequest {
  std::string method = "GET";
  // Path segments appended to the path of the server URL.
  std::vector<std::string> path;
  std::vector<std::pair<std::string, std::string>> headers;
  // JSON, or empty.
  std::string body;
  // Called with the number of body bytes sent so far.
  std::function<void(std::size_t)> on_progress;
};

// Returns the contents of `server.token_file` if it is set, and otherwise `server.token`.
std::string load_token(const ServerOptions& server);

// Returns the response body, which is either a success or a protocol error.
std::string send_request(const ServerOptions& server, const HttpRequest& request);

// The server rejected the WebSocket upgrade with `error`.
struct SessionRejectedError {
  ErrorInfo error;
};

// A connection to /v1/session. Not thread-safe. The destructor ends the session.
class SessionSocket {
 public:
  // Also throws SessionRejectedError. `query` is the URL's query string, or empty.
  // receive_message() calls `on_wait` periodically, which may call send_message().
  SessionSocket(const ServerOptions& server, const std::string& query,
                std::function<void()> on_wait);
  SessionSocket(const SessionSocket&) = delete;
  SessionSocket& operator=(const SessionSocket&) = delete;
  ~SessionSocket();

  void send_message(std::string_view message);
  // The result is valid until the next call.
  std::string_view receive_message();
  // Sends an unsolicited pong. A failure is reported by the next call.
  void send_keep_alive();
  // Closes the connection without ending the session. Only the destructor may be called afterwards.
  void disconnect();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace resolvent::cli
