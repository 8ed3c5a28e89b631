// The server, for a program that embeds it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/solver/program.hpp"
#include "server/options.hpp"

namespace resolvent::server {

// Serves queries on a program, from its own threads, for as long as it exists. Destroying it lets
// running requests finish for Options::drain_ms, cancels the rest, and answers them all.
class Server {
 public:
  // Throws std::runtime_error if it cannot listen, or if an option is unusable.
  Server(Program program, const Options& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  std::uint16_t port() const;
  // Such as "http://127.0.0.1:8080".
  std::string url() const;
  // The full token, or nothing if clients need none.
  const std::string& token() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Prints the address, and any token that it had to make; then serves until SIGTERM or SIGINT. Call
// it before the process starts any thread, or else have those threads block both signals.
void serve(Program program, const Options& options);

// The `resolvent` command, on a program that the caller makes for the `--native` given. Returns the
// exit status.
int run_command_line(int argc, const char* const* argv,
                     const std::function<Program(Native)>& make_program);

}  // namespace resolvent::server
