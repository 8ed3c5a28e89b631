// The handlers for files that are built into the program. Each is a Route::Handler.
#pragma once

#include "server/api/http_request.hpp"

namespace resolvent::server {

RequestHandlePtr get_playground_file(HttpRequest& request, const ResponseSinkPtr& sink);
RequestHandlePtr get_api_description(HttpRequest& request, const ResponseSinkPtr& sink);

}  // namespace resolvent::server
