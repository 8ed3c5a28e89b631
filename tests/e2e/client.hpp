// The real executable, and clients that reach it over loopback.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace resolvent::e2e {

using Words = std::vector<std::string>;
using Headers = std::map<std::string, std::string>;

// As exec takes them.
std::vector<char*> pointers_to(Words& words);

// `resolvent serve` on a free port of 127.0.0.1. It dies with the test.
class ServerProcess {
 public:
  explicit ServerProcess(const Words& options = {}, const Words& environment = {});
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess();

  // Zero if it did not start.
  std::uint16_t port() const { return port_; }
  pid_t pid() const { return pid_; }
  void terminate() const;
  // With SIGKILL. Returns once it is dead.
  void crash();
  // The exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  pid_t pid_ = 0;
  std::uint16_t port_ = 0;
};

struct HttpReply {
  unsigned status = 0;
  Headers headers;
  std::string body;
};

std::string http_request(const std::string& method, const std::string& path,
                         const std::string& body = "", Headers headers = {});

// Both clients throw std::exception when the connection fails.
class HttpClient {
 public:
  explicit HttpClient(std::uint16_t port);
  ~HttpClient();

  void send(const std::string& bytes);
  HttpReply receive();
  HttpReply call(const std::string& method, const std::string& path, const std::string& body = "",
                 const Headers& headers = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct UpgradeDeclined : std::runtime_error {
  explicit UpgradeDeclined(unsigned status) : runtime_error("no WebSocket"), status(status) {}

  unsigned status;
};

class SocketClient {
 public:
  explicit SocketClient(std::uint16_t port, const Headers& headers = {},
                        const std::string& query = "");
  ~SocketClient();

  const HttpReply& handshake() const;
  void send(const std::string& message, bool binary = false);
  void ping();
  // Code 1000 ends the session.
  void close(std::uint16_t code = 1000);
  // Empty once the server has closed the session.
  std::string receive();
  unsigned close_code() const;
  unsigned pongs() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace resolvent::e2e
