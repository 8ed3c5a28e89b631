#include "server/api/query_handlers.hpp"

#include <format>

namespace resolvent::server {

using protocol::Error;
using protocol::ErrorCode;

RequestHandlePtr QueryHandlers::solve(HttpRequest& request, const ResponseSinkPtr& sink) {
  // Not thrown, since a refusal must cost far less than a query.
  if (const std::optional<Error> error = admission_.get_overload_error()) {
    sink->respond(make_error_response(*error));
    return nullptr;
  }
  return cursors_.solve(request.body, sink, request.id, request.loop_index);
}

CursorRequest QueryHandlers::make_cursor_request(CursorRequest::Operation operation,
                                                 const HttpRequest& request,
                                                 const ResponseSinkPtr& sink) const {
  // Clients that disconnect could otherwise queue unlimited reads behind a slow store.
  constexpr std::size_t kMaxStoreBacklog = 100'000;
  if (store_.backlog() >= kMaxStoreBacklog) {
    throw Error{ErrorCode::Overloaded,
                std::format("the store's queue is full: {} pending operations", kMaxStoreBacklog)};
  }
  return {operation, request.path_parameter, sink, request.id, cursors_.get_service().get_time()};
}

RequestHandlePtr QueryHandlers::get_next_page(HttpRequest& request, const ResponseSinkPtr& sink) {
  CursorRequest next = make_cursor_request(CursorRequest::Operation::Next, request, sink);
  if (request.body.size() > kSmallRequestBytes) {
    next.error = {ErrorCode::TooLarge,
                  std::format("the body of a 'next' is at most {} bytes", kSmallRequestBytes)};
  } else {
    protocol::Request body =
        cursors_.get_service().get_budget().parse_request(request.body, protocol::Route::Next);
    next.paging = body.settings.paging;
    next.error = body.error ? std::move(body.error) : admission_.get_overload_error();
  }
  return cursors_.submit(std::move(next));
}

RequestHandlePtr QueryHandlers::inspect_cursor(HttpRequest& request, const ResponseSinkPtr& sink) {
  return cursors_.submit(make_cursor_request(CursorRequest::Operation::Inspect, request, sink));
}

RequestHandlePtr QueryHandlers::release_cursor(HttpRequest& request, const ResponseSinkPtr& sink) {
  return cursors_.submit(make_cursor_request(CursorRequest::Operation::Release, request, sink));
}

RequestHandlePtr QueryHandlers::reject_session(HttpRequest& /*request*/,
                                               const ResponseSinkPtr& /*sink*/) {
  throw Error{ErrorCode::BadRequest, "this path takes a WebSocket"};
}

}  // namespace resolvent::server
