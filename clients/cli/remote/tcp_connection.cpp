#include "clients/cli/remote/tcp_connection.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace resolvent::cli {
namespace {

using Clock = std::chrono::steady_clock;

// The timeout for connecting, the TLS handshake and each write, and the initial read timeout.
constexpr std::chrono::seconds kIoTimeout{30};
constexpr timeval kReceivePollInterval{.tv_usec = 50'000};

void set_option(int socket, int level, int name, const auto& value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

}  // namespace

TcpConnection::Socket::Socket(const std::string& host, const std::string& port) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* address = nullptr;
  if (const int status = getaddrinfo(host.c_str(), port.c_str(), &hints, &address); status != 0) {
    throw std::runtime_error("cannot resolve " + host + ": " + gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(address, freeaddrinfo);
  int error_number = 0;
  for (; address != nullptr; address = address->ai_next) {
    descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    set_option(descriptor, SOL_SOCKET, SO_SNDTIMEO, timeval{.tv_sec = kIoTimeout.count()});
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0) return;
    error_number = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(descriptor);
  }
  throw std::runtime_error("cannot connect to " + host + ":" + port + ": " +
                           std::strerror(error_number));
}

TcpConnection::Socket::~Socket() { close(descriptor); }

TcpConnection::TcpConnection(const std::string& host, const std::string& port, bool use_tls)
    : address_(host + ":" + port),
      socket_(host, port),
      tls_(nullptr, SSL_free),
      read_timeout_(kIoTimeout) {
  std::signal(SIGPIPE, SIG_IGN);
  set_option(socket_.descriptor, SOL_SOCKET, SO_RCVTIMEO, kReceivePollInterval);
  set_option(socket_.descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket_.descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
  if (use_tls) start_tls(host);
}

void TcpConnection::start_tls(const std::string& host) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_client_method()),
                                                             SSL_CTX_free);
  if (!context) throw_error("cannot initialize TLS");
  SSL_CTX_set_default_verify_paths(context.get());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  tls_.reset(SSL_new(context.get()));
  if (!tls_ || SSL_set_fd(tls_.get(), socket_.descriptor) != 1 ||
      SSL_set1_host(tls_.get(), host.c_str()) != 1) {
    throw_error("cannot initialize TLS");
  }
  SSL_set_tlsext_host_name(tls_.get(), host.c_str());
  if (retry_while_blocked(kIoTimeout, [&] { return SSL_connect(tls_.get()); }) == 0)
    throw_error("closed by the server");
}

std::size_t TcpConnection::read(std::span<char> bytes) {
  const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
  return retry_while_blocked(read_timeout_, [&]() -> long {
    if (on_wait_) on_wait_();
    return tls_ ? SSL_read(tls_.get(), bytes.data(), size)
                : recv(socket_.descriptor, bytes.data(), size, 0);
  });
}

void TcpConnection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
    const std::size_t sent_bytes = retry_while_blocked(kIoTimeout, [&]() -> long {
      return tls_ ? SSL_write(tls_.get(), bytes.data(), size)
                  : send(socket_.descriptor, bytes.data(), size, 0);
    });
    if (sent_bytes == 0) throw_error("closed by the server");
    bytes.remove_prefix(sent_bytes);
  }
}

bool TcpConnection::wait_until_readable(std::chrono::milliseconds timeout) const {
  pollfd poll_entry{.fd = socket_.descriptor, .events = POLLIN};
  return poll(&poll_entry, 1, static_cast<int>(timeout.count())) > 0;
}

std::size_t TcpConnection::retry_while_blocked(std::optional<std::chrono::seconds> timeout,
                                               const std::function<long()>& operation) const {
  for (const Clock::time_point start = Clock::now();;) {
    const long result = operation();
    const int error_number = errno;
    if (result > 0 || (result == 0 && !tls_)) return result;
    const int ssl_error =
        tls_ ? SSL_get_error(tls_.get(), static_cast<int>(result)) : SSL_ERROR_SYSCALL;
    if (ssl_error == SSL_ERROR_ZERO_RETURN) return 0;
    if (ssl_error == SSL_ERROR_SSL) {
      const long verify_result = SSL_get_verify_result(tls_.get());
      const char* reason = verify_result != X509_V_OK ? X509_verify_cert_error_string(verify_result)
                                                      : ERR_reason_error_string(ERR_get_error());
      throw_error("TLS: " + std::string(reason != nullptr ? reason : "unknown error"));
    }
    if (ssl_error == SSL_ERROR_SYSCALL && error_number != EAGAIN && error_number != EINTR)
      throw_error(std::strerror(error_number));
    if (timeout && Clock::now() - start >= *timeout) {
      throw_error("timed out after " + std::to_string(timeout->count()) + " s");
    }
  }
}

void TcpConnection::throw_error(const std::string& reason) const {
  throw std::runtime_error("the connection to " + address_ + " failed: " + reason);
}

}  // namespace resolvent::cli
