// The tokens that a server accepts, from its options.
#pragma once

#include <string>

#include "server/options.hpp"
#include "server/util/log.hpp"

namespace resolvent::server {

// Authentication is disabled if `full` is empty.
struct Tokens {
  std::string full;
  // Permits everything except writing theories and managing other clients' queries.
  std::string query;
};

// Generates and stores a full token if one is required and `options` has none. Throws
// std::runtime_error.
Tokens load_tokens(const Options& options, bool is_loopback, const Log& log);

}  // namespace resolvent::server
