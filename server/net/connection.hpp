// The state shared by the connections of one event loop.
#pragma once

#include <unordered_set>

#include <boost/asio/steady_timer.hpp>

#include "server/api/router.hpp"
#include "server/net/response_header_writer.hpp"
#include "server/net/transport.hpp"
#include "server/sessions/session_registry.hpp"

namespace resolvent::server {

using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, IoExecutor>;

// In the order in which they occur.
enum class ShutdownPhase : std::uint8_t {
  Drain,   // close once the current requests are answered
  Cancel,  // end those requests early
  Close,   // close now
};

class Connection {
 public:
  virtual ~Connection() = default;
  virtual void stop(ShutdownPhase phase) = 0;
};

// The referenced objects are thread-safe and outlive the context. The other fields are used only on
// `loop`.
struct ConnectionContext {
  void add(std::shared_ptr<Connection> connection) {
    connections.insert(std::move(connection));
    ++counts.connection_count;
  }
  void remove(const std::shared_ptr<Connection>& connection) {
    counts.connection_count -= connections.erase(connection);
  }

  EventLoop& loop;
  std::size_t loop_index;
  std::deque<ConnectionContext>& all_contexts;
  const Router& router;
  SessionRegistry& sessions;
  const Authorizer& authorizer;
  const AdmissionController& admission;
  MemoryBudget& budget;
  const protocol::Limits& limits;
  ConnectionCounts& counts;
  ResponseHeaderWriter header_writer{authorizer};
  std::unordered_set<std::shared_ptr<Connection>> connections;
};

// A valid WebSocket upgrade request.
struct UpgradeRequest {
  HttpRequest request;
  ResumeParameters parameters;
};

// These functions take ownership of `transport`, and must be called on `context.loop`.
void serve_http(ConnectionContext& context, Transport transport);
void reject_http(ConnectionContext& context, Transport transport, HttpRequest request,
                 const protocol::Error& error);
// Moves the connection to its session's loop.
void serve_websocket(ConnectionContext& context, Transport transport, UpgradeRequest upgrade);

}  // namespace resolvent::server
