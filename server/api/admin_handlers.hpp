// The operator's handlers: health, metrics and running queries. Each is a Route::Handler.
#pragma once

#include "server/api/http_request.hpp"
#include "server/cursors/cursor_registry.hpp"

namespace resolvent::server {

struct ConnectionCounts {
  std::atomic<std::size_t> connection_count{0};
  // The connections that carry a session.
  std::atomic<std::size_t> session_count{0};
};

// Thread-safe. The constructor's references outlive it.
class AdminHandlers {
 public:
  AdminHandlers(QueryService& service, const CursorRegistry& cursors,
                const AdmissionController& admission, const Store& store,
                const ConnectionCounts& counts)
      : service_(service),
        cursors_(cursors),
        admission_(admission),
        store_(store),
        counts_(counts) {}

  static RequestHandlePtr check_health(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr check_readiness(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr list_queries(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr cancel_query(HttpRequest& request, const ResponseSinkPtr& sink);
  // In metrics_handler.cpp.
  RequestHandlePtr get_metrics(HttpRequest& request, const ResponseSinkPtr& sink);

 private:
  QueryService& service_;
  const CursorRegistry& cursors_;
  const AdmissionController& admission_;
  const Store& store_;
  const ConnectionCounts& counts_;
};

}  // namespace resolvent::server
