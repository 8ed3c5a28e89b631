// How a server is set up.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/limits.hpp"
#include "server/util/system_resources.hpp"

namespace resolvent::server {

struct Options {
  std::string host = "127.0.0.1";
  // Zero takes any free port.
  std::uint16_t port = 8080;
  std::size_t threads = usable_cpus();
  std::size_t io_threads = usable_cpus();

  // Without one, a server that is not on loopback makes its own, unless `no_auth`.
  std::string token;
  std::string token_file;
  // It may not write theories, nor see or cancel running queries.
  std::string query_token;
  std::string query_token_file;
  bool no_auth = false;
  // The web pages that may use the server: each "scheme://host[:port]", or "*".
  std::vector<std::string> cors_origins;
  // PEM files, both or neither. With them the server speaks only TLS.
  std::string tls_cert;
  std::string tls_key;
  // Where a generated token and the default store are kept. Empty means the user's data folder.
  std::string data_dir;

  // "memory", a file or a URL. Empty means a file in `data_dir`, as on the command line.
  std::string store = "memory";
  // If absent: 0, or 1000 for a store in memory.
  std::optional<std::size_t> save_after_ms;
  std::size_t evict_after_ms = 60'000;
  // Stands in for the engine's own. Set it if primitives of your own keep state in choice points,
  // and change it when they change.
  std::string fingerprint;
  // Each NAME=FILE.
  std::vector<std::string> theories;
  bool read_only = false;
  // With a shared store: how long a theory is served after its version was last confirmed.
  std::size_t max_staleness_ms = 30'000;
  std::string log_level = "info";
  // How long running requests may go on once the server is stopping.
  std::size_t drain_ms = 3000;
  protocol::Limits limits;
};

}  // namespace resolvent::server
