#include "server/net/response_header_writer.hpp"

#include <boost/beast/http/status.hpp>
#include <iomanip>
#include <sstream>

#include "protocol/json_writer.hpp"

namespace resolvent::server {
namespace {

using Status = boost::beast::http::status;

// Appends the header fields that `response.status` requires.
void add_status_fields(std::string& header, const Response& response) {
  switch (static_cast<Status>(response.status)) {
    case Status::unauthorized: header += "\r\nWWW-Authenticate: Bearer"; break;
    case Status::unsupported_media_type: header += "\r\nAccept-Encoding: identity"; break;
    case Status::upgrade_required:
      header += "\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Version: 13";
      break;
    case Status::service_unavailable: header += "\r\nRetry-After: 1"; break;
    default: break;
  }
}

}  // namespace

void ResponseHeaderWriter::write(std::string& header, const HttpRequest& request,
                                 const Response& response, bool will_close) {
  const auto status = static_cast<Status>(response.status);
  header = "HTTP/1.1 ";
  protocol::append_integer(header, response.status);
  header.append(" ").append(boost::beast::http::obsolete_reason(status));
  if (status != Status::no_content && status != Status::not_modified) {
    header.append("\r\nContent-Type: ")
        .append(response.content_type)
        .append("\r\nContent-Length: ");
    protocol::append_integer(header, response.body.size());
  }
  add_date(header);
  append_request_id(header += "\r\nX-Request-Id: ", request.id);
  if (response.etag != 0) header += "\r\nETag: \"" + std::to_string(response.etag) + '"';
  header += response.extra_headers;
  add_status_fields(header, response);
  if (authorizer_.has_cors_origins()) add_cors(header, request);
  if (will_close) {
    header += "\r\nConnection: close";
  } else if (request.is_http_1_0) {
    header += "\r\nConnection: keep-alive";
  }
  header += "\r\n\r\n";
}

void ResponseHeaderWriter::add_date(std::string& header) {
  if (const std::time_t now = std::time(nullptr); std::exchange(date_field_time_, now) != now) {
    std::tm utc_time{};
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::put_time(gmtime_r(&now, &utc_time), "\r\nDate: %a, %d %b %Y %H:%M:%S GMT");
    date_field_ = text.str();
  }
  header += date_field_;
}

void ResponseHeaderWriter::add_cors(std::string& header, const HttpRequest& request) const {
  header += "\r\nVary: Origin";
  const std::string_view origin = authorizer_.match_cors_origin(request.credentials.origin);
  if (origin.empty()) return;
  header.append("\r\nAccess-Control-Allow-Origin: ").append(origin);
  if (!request.is_preflight()) {
    header += "\r\nAccess-Control-Expose-Headers: ETag, Retry-After, X-Request-Id";
    return;
  }
  // The wildcard does not cover Authorization.
  header +=
      "\r\nAccess-Control-Allow-Methods: GET, POST, PUT, DELETE"
      "\r\nAccess-Control-Allow-Headers: Authorization, Content-Type, *"
      "\r\nAccess-Control-Allow-Private-Network: true"
      "\r\nAccess-Control-Max-Age: 7200";
}

}  // namespace resolvent::server
