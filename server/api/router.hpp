// Maps each HTTP request to its handler, permission and body limit.
#pragma once

#include "server/api/admin_handlers.hpp"
#include "server/api/query_handlers.hpp"
#include "server/api/theory_handlers.hpp"

namespace resolvent::server {

// Thread-safe. The constructor's references outlive it.
class Router {
 public:
  Router(QueryHandlers& queries, TheoryHandlers& theories, AdminHandlers& admin,
         const Authorizer& authorizer, MetricsRegistry& metrics, const Log& log);

  // Sets `route` and `path_parameter` from the method and the path. An unknown path or method gets
  // a route that responds with 404 or 405.
  void match(HttpRequest& request) const;
  // Needs only the header, so that the body of a refused request is not read.
  std::optional<protocol::Error> check_access(const HttpRequest& request) const;
  RequestHandlePtr dispatch(HttpRequest& request, const ResponseSinkPtr& sink) const;

  std::uint64_t create_request_id() const { return metrics_.generate_request_id(); }
  // Counts and logs a request.
  void record_response(const HttpRequest& request, unsigned status, Clock::time_point now) const;

 private:
  RequestHandlePtr handle_unmatched(const HttpRequest& request, const ResponseSinkPtr& sink) const;

  const Authorizer& authorizer_;
  MetricsRegistry& metrics_;
  const Log& log_;
  const std::vector<Route> routes_;
  const Route unmatched_route_;
};

}  // namespace resolvent::server
