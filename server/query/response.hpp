// An HTTP response, and the two interfaces between a connection and the request in progress.
#pragma once

#include <memory>
#include <optional>

#include "engine/term/memory.hpp"
#include "protocol/error.hpp"

namespace resolvent::server {

inline constexpr unsigned kNoContent = 204;

struct Response {
  unsigned status = 200;
  std::string body;
  // The version of a stored theory, or zero for no ETag.
  std::uint64_t etag = 0;
  std::string_view content_type = "application/json";
  // Each is preceded by CRLF.
  std::string extra_headers;
  // For a large body.
  std::optional<Charge> charge;
};
using ResponsePtr = std::shared_ptr<const Response>;

ResponsePtr make_error_response(const protocol::Error& error);

class ResponseSink {
 public:
  virtual ~ResponseSink() = default;
  // Called once for each request, from any thread.
  virtual void respond(ResponsePtr response) = 0;
  void respond(Response response) {
    respond(std::make_shared<const Response>(std::move(response)));
  }
};

class RequestHandle {
 public:
  virtual ~RequestHandle() = default;
  // Stops the work, because the client has disconnected or the server is stopping. Thread-safe.
  virtual void abandon() = 0;
};

}  // namespace resolvent::server
