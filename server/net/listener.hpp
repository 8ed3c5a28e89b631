// Accepts connections, and distributes them over the event loops.
#pragma once

#include "server/net/connection.hpp"

namespace resolvent::server {

// Throws std::runtime_error if `options.host` cannot be resolved.
asio::ip::tcp::endpoint resolve_endpoint(const Options& options);

// The handlers run on the first context's loop. The constructor's arguments must outlive the
// listener, except `endpoint`.
class Listener {
 public:
  // Starts listening. `tls` is null for plain HTTP. Throws std::runtime_error.
  Listener(const asio::ip::tcp::endpoint& endpoint, const TlsContext* tls,
           std::deque<ConnectionContext>& contexts, const Log& log);

  // get_port(), get_url() and stop() are thread-safe.
  std::uint16_t get_port() const { return endpoint_.port(); }
  std::string get_url() const;
  // Stops listening, and applies `phase` to every connection.
  void stop(ShutdownPhase phase);

 private:
  void accept_connection();

  const TlsContext* tls_;
  std::deque<ConnectionContext>& contexts_;
  const Log& log_;
  asio::basic_socket_acceptor<asio::ip::tcp, IoExecutor> acceptor_;
  asio::ip::tcp::endpoint endpoint_;
  Timer retry_timer_;
  std::size_t accepted_count_ = 0;
  IoError last_error_;
};

}  // namespace resolvent::server
