// Authentication and authorization of requests.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/error.hpp"
#include "server/auth/auth_tokens.hpp"

namespace resolvent::server {

// The header fields that determine access. An absent field is empty.
struct Credentials {
  std::string host;
  std::string origin;
  std::string authorization;
  std::string subprotocols;
};

// The permission that a route requires or a token grants, in ascending order.
enum class Permission : std::uint8_t { None, Query, Full };

// Immutable after construction, and therefore thread-safe.
class Authorizer {
 public:
  // Throws std::runtime_error for an invalid token or origin.
  Authorizer(const Options& options, bool is_loopback, const Log& log);

  // Returns the full token, or an empty string if authentication is disabled.
  const std::string& get_token() const { return tokens_.full; }
  // Returns an error if `credentials` do not grant `required`.
  std::optional<protocol::Error> authorize(Permission required,
                                           const Credentials& credentials) const;
  // Returns the WebSocket subprotocol for the response, which browsers require. Empty if none.
  std::string select_subprotocol(const Credentials& credentials) const;

  bool has_cors_origins() const { return !cors_origins_.empty(); }
  // Returns the --cors-origin value that allows `origin`, or an empty string.
  std::string_view match_cors_origin(std::string_view origin) const;

 private:
  Permission get_permission(const Credentials& credentials) const;
  Permission get_token_permission(std::string_view token) const;
  Permission get_subprotocol_permission(std::string_view word) const;

  Tokens tokens_;
  bool is_loopback_;
  std::vector<std::string> cors_origins_;
};

}  // namespace resolvent::server
