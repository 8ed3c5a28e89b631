// A connection's byte stream, over plain TCP or TLS.
#pragma once

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>
#include <memory>

#include "server/scheduling/event_loop.hpp"

// NOLINTBEGIN(readability-identifier-naming): OpenSSL's names
struct ssl_st;
struct ssl_ctx_st;
// NOLINTEND(readability-identifier-naming)

namespace resolvent::server {

using IoError = boost::system::error_code;

using Socket = asio::basic_stream_socket<asio::ip::tcp, IoExecutor>;

using Completion = std::move_only_function<void(IoError, std::size_t)>;

// A server's certificate and key. Thread-safe.
class TlsContext {
 public:
  // Loads PEM files. Throws std::runtime_error.
  TlsContext(const std::string& certificate_file, const std::string& key_file);

 private:
  friend class Transport;
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

// TLS is selected at run time, so that the protocol layers are compiled once. OpenSSL uses the
// socket directly, so that a connection can move to another thread. A handler is never invoked from
// the initiating call, and must keep the transport alive. Used only on the socket's event loop.
class Transport {
 public:
  using Buffers = std::array<asio::const_buffer, 2>;

  // `tls_context` is null for a plain connection.
  Transport(Socket socket, const TlsContext* tls_context);

  bool is_tls() const { return tls_ != nullptr; }
  Socket& socket() { return socket_; }
  // Requires that no operation is pending. Returns false if the connection is lost.
  bool move_to(asio::io_context& context);

  // With TLS, this must be the first operation.
  void async_handshake(Completion handler);

  template <typename Handler>
  void async_read_some(asio::mutable_buffer buffer, Handler&& handler) {
    if (tls_) return async_read_tls(buffer, std::forward<Handler>(handler));
    socket_.async_read_some(buffer, std::forward<Handler>(handler));
  }
  // Ends a pending read with an error.
  void cancel_read();

  // Writes without blocking, and removes the written bytes from `unsent`. If bytes remain, call it
  // again with the same buffers when the socket is writable.
  IoError write_some(Buffers& unsent);
  // Sends the TLS close_notify alert.
  void shutdown_tls();
  void shutdown_send();
  void close();

 private:
  using TlsOperation = std::function<int(std::size_t& size)>;

  void async_read_tls(asio::mutable_buffer buffer, Completion handler);
  void run_tls_operation(TlsOperation operation, Completion handler);

  Socket socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  bool is_read_cancelled_ = false;
  // After a fatal error, SSL_read, SSL_write and SSL_shutdown must not be called.
  bool has_failed_ = false;
};

}  // namespace resolvent::server
