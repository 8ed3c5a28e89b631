// The handlers for /v1/solve and /v1/cursors. Each is a Route::Handler.
#pragma once

#include "server/api/http_request.hpp"
#include "server/cursors/cursor_registry.hpp"

namespace resolvent::server {

// Thread-safe. The constructor's references outlive it.
class QueryHandlers {
 public:
  QueryHandlers(CursorRegistry& cursors, const AdmissionController& admission, const Store& store)
      : cursors_(cursors), admission_(admission), store_(store) {}

  RequestHandlePtr solve(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr get_next_page(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr inspect_cursor(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr release_cursor(HttpRequest& request, const ResponseSinkPtr& sink);
  // For /v1/session without a WebSocket upgrade.
  static RequestHandlePtr reject_session(HttpRequest& request, const ResponseSinkPtr& sink);

 private:
  CursorRequest make_cursor_request(CursorRequest::Operation operation, const HttpRequest& request,
                                    const ResponseSinkPtr& sink) const;

  CursorRegistry& cursors_;
  const AdmissionController& admission_;
  const Store& store_;
};

}  // namespace resolvent::server
