#include "server/query/response.hpp"

#include "protocol/reply.hpp"

namespace resolvent::server {

ResponsePtr make_error_response(const protocol::Error& error) {
  return std::make_shared<const Response>(Response{http_status(error.code), error_page(error)});
}

}  // namespace resolvent::server
