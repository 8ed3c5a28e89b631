// The handlers for /v1/theories. Each is a Route::Handler.
#pragma once

#include "server/api/http_request.hpp"
#include "server/theories/theory_service.hpp"

namespace resolvent::server {

// Thread-safe. `theories` outlives it.
class TheoryHandlers {
 public:
  explicit TheoryHandlers(TheoryService& theories) : theories_(theories) {}

  RequestHandlePtr list_theories(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr get_theory(HttpRequest& request, const ResponseSinkPtr& sink);
  RequestHandlePtr write_theory(TheoryWrite::Kind kind, HttpRequest& request,
                                const ResponseSinkPtr& sink);

 private:
  TheoryService& theories_;
};

}  // namespace resolvent::server
