// PostgreSQL and nginx, started by a test on loopback, with their files in a folder of its own.
#pragma once

#include <filesystem>
#include <optional>

#include "tests/e2e/client.hpp"

namespace resolvent::e2e {

// A port of 127.0.0.1 that was free just now, and that no socket gets unless it asks for it.
std::uint16_t free_port();

// An empty folder, removed with this.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A program that gets `stop_signal` when this or the test ends. It runs as "nobody" if the test
// runs as root, which PostgreSQL refuses to do.
class Daemon {
 public:
  Daemon(Words command, int stop_signal);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  // Whether it ended with status 0.
  bool wait();

 private:
  pid_t pid_;
  int stop_signal_;
};

class PostgresServer {
 public:
  PostgresServer();

  std::string url() const;
  // Returns once it takes connections.
  void start();
  // Without a checkpoint, so the next start has to recover.
  void crash() { process_.reset(); }
  // Whether psql ran it without an error.
  bool execute(const std::string& sql) const;

 private:
  Scratch folder_;
  std::uint16_t port_ = free_port();
  std::optional<Daemon> process_;
};

// With the configuration that deploy/ has.
class Nginx {
 public:
  Nginx(std::uint16_t first_replica, std::uint16_t second_replica);

  std::uint16_t port() const { return port_; }

 private:
  Scratch folder_;
  std::uint16_t port_ = free_port();
  std::optional<Daemon> process_;
};

}  // namespace resolvent::e2e
