// The parts of an HTTP request that the server uses.
#pragma once

#include "server/auth/authorizer.hpp"
#include "server/metrics/metrics_registry.hpp"
#include "server/query/response.hpp"
#include "server/theories/precondition.hpp"

namespace resolvent::server {

struct HttpRequest;
using ResponseSinkPtr = std::shared_ptr<ResponseSink>;
using RequestHandlePtr = std::shared_ptr<RequestHandle>;

struct Route {
  // Called on an I/O loop. Responds now or later, or throws protocol::Error; may take the body.
  // Returns a handle if the work can be abandoned.
  using Handler = std::function<RequestHandlePtr(HttpRequest&, const ResponseSinkPtr&)>;

  std::string_view method;
  // "*" matches one segment, and a final "**" the remainder.
  std::string_view path_pattern;
  Endpoint endpoint;
  Permission permission;
  Handler handler;
  std::size_t protocol::Limits::* body_limit = &protocol::Limits::request_bytes;
};

// A connection reuses one object, so that the strings keep their capacity.
struct HttpRequest {
  void reset(std::uint64_t new_id);
  bool is_preflight() const {
    return method == "OPTIONS" && has_preflight_header && !credentials.origin.empty();
  }

  std::uint64_t id = 0;
  Clock::time_point arrival_time;
  std::size_t loop_index = 0;
  // A constant: "OTHER" for a method that HTTP does not define.
  std::string_view method;
  std::string path;
  // Empty, or starts with "?".
  std::string query;
  // Null until the request line has been parsed.
  const Route* route = nullptr;
  // What the "*" of the route's pattern matched.
  std::string path_parameter;
  bool is_http_1_0 = false;
  bool has_body = false;
  bool expects_continue = false;
  // Access-Control-Request-Method.
  bool has_preflight_header = false;
  bool is_websocket_upgrade = false;
  std::string websocket_key;
  std::string websocket_version;
  Credentials credentials;
  std::string content_type;
  Precondition precondition;
  std::optional<std::string> idempotency_key;
  std::string body;
};

}  // namespace resolvent::server
