#include "server/api/router.hpp"

#include "protocol/reply.hpp"
#include "server/api/static_files.hpp"

namespace resolvent::server {
namespace {

using protocol::Error;
using protocol::ErrorCode;

// Returns what the wildcard matched, or an empty view if the pattern has none.
std::optional<std::string_view> match_path(std::string_view pattern, std::string_view path) {
  const std::size_t wildcard = pattern.find('*');
  if (wildcard == std::string_view::npos) {
    return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  }
  if (!path.starts_with(pattern.substr(0, wildcard))) return std::nullopt;
  path.remove_prefix(wildcard);
  if (pattern.ends_with("**")) return path;
  const std::string_view segment = path.substr(0, path.find('/'));
  if (path.substr(segment.size()) != pattern.substr(wildcard + 1)) return std::nullopt;
  return segment;
}

std::vector<Route> make_routes(QueryHandlers& queries, TheoryHandlers& theories,
                               AdminHandlers& admin) {
  using enum Endpoint;
  using std::bind_front;
  constexpr auto kTheoryLimit = &protocol::Limits::theory_bytes;
  // clang-format off
  return {
    {"POST", "/v1/solve", Solve, Permission::Query, bind_front(&QueryHandlers::solve, &queries)},
    {"POST", "/v1/cursors/*/next", Cursors, Permission::Query, bind_front(&QueryHandlers::get_next_page, &queries)},
    {"GET", "/v1/cursors/*", Cursors, Permission::Query, bind_front(&QueryHandlers::inspect_cursor, &queries)},
    {"DELETE", "/v1/cursors/*", Cursors, Permission::Query, bind_front(&QueryHandlers::release_cursor, &queries)},
    {"GET", "/v1/session", Session, Permission::Query, QueryHandlers::reject_session},
    {"GET", "/v1/theories", Theories, Permission::Query, bind_front(&TheoryHandlers::list_theories, &theories)},
    {"GET", "/v1/theories/*", Theories, Permission::Query, bind_front(&TheoryHandlers::get_theory, &theories)},
    {"PUT", "/v1/theories/*", Theories, Permission::Full, bind_front(&TheoryHandlers::write_theory, &theories, TheoryWrite::Kind::Put), kTheoryLimit},
    {"DELETE", "/v1/theories/*", Theories, Permission::Full, bind_front(&TheoryHandlers::write_theory, &theories, TheoryWrite::Kind::Delete)},
    {"POST", "/v1/theories/*/facts", Theories, Permission::Full, bind_front(&TheoryHandlers::write_theory, &theories, TheoryWrite::Kind::Update), kTheoryLimit},
    {"GET", "/v1/queries", Queries, Permission::Full, bind_front(&AdminHandlers::list_queries, &admin)},
    {"DELETE", "/v1/queries/*", Queries, Permission::Full, bind_front(&AdminHandlers::cancel_query, &admin)},
    {"GET", "/healthz", Health, Permission::None, AdminHandlers::check_health},
    {"GET", "/readyz", Health, Permission::None, bind_front(&AdminHandlers::check_readiness, &admin)},
    {"GET", "/metrics", Metrics, Permission::Query, bind_front(&AdminHandlers::get_metrics, &admin)},
    {"GET", "/openapi.json", Other, Permission::Query, get_api_description},
    // The playground needs no token, since it is what asks for one.
    {"GET", "/", Other, Permission::None, get_playground_file},
    {"GET", "/playground/**", Other, Permission::None, get_playground_file},
  };
  // clang-format on
}

}  // namespace

Router::Router(QueryHandlers& queries, TheoryHandlers& theories, AdminHandlers& admin,
               const Authorizer& authorizer, MetricsRegistry& metrics, const Log& log)
    : authorizer_(authorizer),
      metrics_(metrics),
      log_(log),
      routes_(make_routes(queries, theories, admin)),
      unmatched_route_{"", "", Endpoint::Other, Permission::Query,
                       std::bind_front(&Router::handle_unmatched, this)} {}

void Router::match(HttpRequest& request) const {
  // The connection omits the body of the response to HEAD.
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method;
  request.route = &unmatched_route_;
  for (const Route& route : routes_) {
    if (route.method != method) continue;
    if (const auto parameter = match_path(route.path_pattern, request.path)) {
      request.route = &route;
      request.path_parameter = *parameter;
      return;
    }
  }
}

RequestHandlePtr Router::handle_unmatched(const HttpRequest& request,
                                          const ResponseSinkPtr& sink) const {
  if (request.is_preflight()) {
    sink->respond(Response{kNoContent});
    return nullptr;
  }
  std::string methods;
  for (const Route& route : routes_) {
    if (!match_path(route.path_pattern, request.path)) continue;
    methods.append(methods.empty() ? "" : ", ").append(route.method);
    if (route.method == "GET") methods += ", HEAD";
  }
  if (methods.empty()) throw Error{ErrorCode::NotFound, "no such path"};
  const Error error{ErrorCode::MethodNotAllowed, "this path takes " + methods};
  sink->respond(Response{.status = http_status(error.code),
                         .body = error_page(error),
                         .extra_headers = "\r\nAllow: " + methods});
  return nullptr;
}

std::optional<Error> Router::check_access(const HttpRequest& request) const {
  if (request.is_preflight() && authorizer_.match_cors_origin(request.credentials.origin).empty()) {
    return Error{ErrorCode::Forbidden, "no --cors-origin names this Origin"};
  }
  // A browser sends no token with a preflight. A body always needs one, since it takes memory.
  const Permission permission =
      request.is_preflight() ? Permission::None : request.route->permission;
  return authorizer_.authorize(
      std::max(permission, request.has_body ? Permission::Query : Permission::None),
      request.credentials);
}

RequestHandlePtr Router::dispatch(HttpRequest& request, const ResponseSinkPtr& sink) const {
  try {
    return request.route->handler(request, sink);
  } catch (const Error& error) {
    sink->respond(make_error_response(error));
    return nullptr;
  }
}

void Router::record_response(const HttpRequest& request, unsigned status,
                             Clock::time_point now) const {
  const Clock::duration elapsed = now - request.arrival_time;
  const Endpoint endpoint = request.route != nullptr ? request.route->endpoint : Endpoint::Other;
  metrics_.count_request(endpoint, status, elapsed);
  if (!log_.is_debugging()) return;
  log_.debug("request",
             {{"request_id", format_request_id(request.id)},
              {"method", request.method},
              {"endpoint", get_enum_name(kEndpointNames, endpoint)},
              {"status", std::uint64_t{status}},
              {"time_us", static_cast<std::uint64_t>(elapsed / std::chrono::microseconds(1))}});
}

}  // namespace resolvent::server
