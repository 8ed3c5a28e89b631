// The stream under a WebSocket. Multiplexes Beast's writes with the session's events.
#pragma once

#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include "server/net/transport.hpp"
#include "server/sessions/server_session.hpp"

namespace resolvent::server {

// Beast makes one system call per message, so events are written to the socket directly, in batches
// of complete frames. This layer inserts Beast's own writes (the handshake, pings, pongs and the
// close frame) between the batches. Used only on the connection's event loop.
class WebSocketWriteMux {
 public:
  using executor_type = IoExecutor;  // NOLINT(readability-identifier-naming): Asio's name

  explicit WebSocketWriteMux(Transport transport) : transport_(std::move(transport)) {}

  // `connection` is weak, because a pending Beast ping can outlive the connection.
  void set_connection(std::weak_ptr<SessionConnection> connection) {
    connection_ = std::move(connection);
  }

  executor_type get_executor() { return next_layer().get_executor(); }
  Socket& next_layer() { return transport_.socket(); }
  Transport& transport() { return transport_; }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    transport_.async_read_some(boost::beast::buffers_front(buffers),
                               std::forward<Handler>(handler));
  }

  // Accepts all of `buffers`, so that a frame is never split. Beast has at most one pending write.
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    control_bytes_.resize(asio::buffer_size(buffers));
    asio::buffer_copy(asio::buffer(control_bytes_), buffers);
    queue_control_write(std::forward<Handler>(handler));
  }

  // If Beast has a pending write, copies it to `bytes` and returns its handler; otherwise returns
  // null.
  Completion take_control(std::string& bytes) {
    if (on_control_sent_) bytes = control_bytes_;
    return std::exchange(on_control_sent_, nullptr);
  }

  template <typename Handler>
  friend void async_teardown(boost::beast::role_type role, WebSocketWriteMux& stream,
                             Handler&& handler) {
    stream.transport_.shutdown_tls();
    boost::beast::websocket::async_teardown(role, stream.next_layer(),
                                            std::forward<Handler>(handler));
  }

 private:
  void queue_control_write(Completion handler) {
    if (const std::shared_ptr<SessionConnection> connection = connection_.lock()) {
      on_control_sent_ = std::move(handler);
      return connection->on_session_changed();
    }
    asio::post(get_executor(), [handler = std::move(handler)]() mutable {
      handler(asio::error::operation_aborted, 0);
    });
  }

  Transport transport_;
  std::weak_ptr<SessionConnection> connection_;
  std::string control_bytes_;
  Completion on_control_sent_;
};

}  // namespace resolvent::server
