#include "server/net/transport.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <boost/asio/post.hpp>

namespace resolvent::server {
namespace {

[[noreturn]] void throw_tls_error(const std::string& message) {
  const unsigned long error_code = ERR_get_error();
  const char* reason = ERR_reason_error_string(error_code);
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error_code)) {
    throw std::system_error(ERR_GET_REASON(error_code), std::generic_category(), message);
  }
  throw std::runtime_error(message + ": " + (reason != nullptr ? reason : "invalid PEM data"));
}

}  // namespace

TlsContext::TlsContext(const std::string& certificate_file, const std::string& key_file)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) != 1 ||
      SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20") != 1) {
    throw_tls_error("cannot set up TLS");
  }
  // Without renegotiation, a write never has to wait for a read. HTTP and WebSocket frame their own
  // messages, so an unexpected EOF can be treated as a normal close.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);
  // Clients resume with session tickets, which need no server memory.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  // Otherwise OpenSSL would prompt on the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()) != 1) {
    throw_tls_error("cannot use the certificate " + certificate_file);
  }
  if (SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw_tls_error("cannot use the key " + key_file);
  }
}

Transport::Transport(Socket socket, const TlsContext* tls_context)
    : socket_(std::move(socket)), tls_(nullptr, SSL_free) {
  IoError ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  socket_.non_blocking(true, ignored);
  if (tls_context == nullptr) return;
  tls_.reset(SSL_new(tls_context->context_.get()));
  if (!tls_ || SSL_set_fd(tls_.get(), socket_.native_handle()) != 1) throw std::bad_alloc();
}

bool Transport::move_to(asio::io_context& context) {
  IoError error;
  const auto family = socket_.local_endpoint(error).protocol();
  if (error) return false;
  socket_ = Socket(context, family, socket_.release());
  socket_.non_blocking(true, error);
  return !error;
}

void Transport::async_handshake(Completion handler) {
  run_tls_operation([this](std::size_t& /*size*/) { return SSL_accept(tls_.get()); },
                    std::move(handler));
}

void Transport::async_read_tls(asio::mutable_buffer buffer, Completion handler) {
  is_read_cancelled_ = false;
  run_tls_operation(
      [this, buffer](std::size_t& size) {
        return buffer.size() == 0 ? 1
                                  : SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &size);
      },
      std::move(handler));
}

void Transport::cancel_read() {
  is_read_cancelled_ = true;
  IoError ignored;
  socket_.cancel(ignored);
}

// Repeats `operation` until it no longer returns SSL_ERROR_WANT_READ or SSL_ERROR_WANT_WRITE.
void Transport::run_tls_operation(TlsOperation operation, Completion handler) {
  const auto complete = [&](IoError error, std::size_t size) {
    asio::post(socket_.get_executor(),
               [handler = std::move(handler), error, size]() mutable { handler(error, size); });
  };
  // OpenSSL keeps the number of a closed descriptor, which may have been reused.
  if (!socket_.is_open() || has_failed_ || is_read_cancelled_) {
    return complete(asio::error::operation_aborted, 0);
  }
  std::size_t size = 0;
  ERR_clear_error();
  const int ssl_status = SSL_get_error(tls_.get(), operation(size));
  if (ssl_status == SSL_ERROR_NONE) return complete({}, size);
  if (ssl_status == SSL_ERROR_ZERO_RETURN) return complete(asio::error::eof, 0);
  if (ssl_status != SSL_ERROR_WANT_READ && ssl_status != SSL_ERROR_WANT_WRITE) {
    has_failed_ = true;
    return complete(asio::error::connection_reset, 0);
  }
  socket_.async_wait(ssl_status == SSL_ERROR_WANT_READ ? Socket::wait_read : Socket::wait_write,
                     [this, operation = std::move(operation),
                      handler = std::move(handler)](IoError error) mutable {
                       if (error) return handler(error, 0);
                       run_tls_operation(std::move(operation), std::move(handler));
                     });
}

IoError Transport::write_some(Buffers& unsent) {
  if (!tls_) {
    IoError error;
    const std::size_t size = socket_.write_some(unsent, error);
    unsent[1] += size - std::min(size, unsent[0].size());
    unsent[0] += size;
    return error == asio::error::would_block ? IoError() : error;
  }
  if (!socket_.is_open() || has_failed_) return asio::error::operation_aborted;
  for (asio::const_buffer& buffer : unsent) {
    for (std::size_t size = 0; buffer.size() > 0; buffer += size) {
      ERR_clear_error();
      const int ssl_status =
          SSL_get_error(tls_.get(), SSL_write_ex(tls_.get(), buffer.data(), buffer.size(), &size));
      if (ssl_status == SSL_ERROR_WANT_WRITE) return {};
      has_failed_ = ssl_status != SSL_ERROR_NONE;
      if (has_failed_) return asio::error::connection_reset;
    }
  }
  return {};
}

void Transport::shutdown_tls() {
  if (!tls_ || !socket_.is_open() || has_failed_ || SSL_is_init_finished(tls_.get()) == 0) return;
  if ((SSL_get_shutdown(tls_.get()) & SSL_SENT_SHUTDOWN) == 0) SSL_shutdown(tls_.get());
}

void Transport::shutdown_send() {
  shutdown_tls();
  IoError ignored;
  socket_.shutdown(Socket::shutdown_send, ignored);
}

void Transport::close() {
  shutdown_tls();
  IoError ignored;
  socket_.close(ignored);
}

}  // namespace resolvent::server
