// A blocking TCP connection to a server, with optional TLS.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

struct ssl_st;

namespace resolvent::cli {

// Not thread-safe. Its methods throw std::runtime_error.
class TcpConnection {
 public:
  // With `use_tls`, verifies the server's certificate and host name against the system's trust
  // store.
  TcpConnection(const std::string& host, const std::string& port, bool use_tls);

  // Returns the number of bytes read, or 0 at end of stream.
  std::size_t read(std::span<char> bytes);
  void write(std::string_view bytes);
  // Returns true if data arrives within `timeout`.
  bool wait_until_readable(std::chrono::milliseconds timeout) const;

  // A `timeout` of nullopt disables the read timeout, which is initially 30 s.
  void set_read_timeout(std::optional<std::chrono::seconds> timeout) { read_timeout_ = timeout; }
  // `on_wait` is called before each read, and periodically while a read blocks. It may call
  // write().
  void set_on_wait(std::function<void()> on_wait) { on_wait_ = std::move(on_wait); }

 private:
  class Socket {
   public:
    Socket(const std::string& host, const std::string& port);
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket();

    int descriptor = -1;
  };

  void start_tls(const std::string& host);
  // Repeats `operation`, a system or OpenSSL call, while it would block, for at most `timeout`.
  std::size_t retry_while_blocked(std::optional<std::chrono::seconds> timeout,
                                  const std::function<long()>& operation) const;
  [[noreturn]] void throw_error(const std::string& reason) const;

  std::string address_;
  Socket socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  std::optional<std::chrono::seconds> read_timeout_;
  std::function<void()> on_wait_;
};

}  // namespace resolvent::cli
