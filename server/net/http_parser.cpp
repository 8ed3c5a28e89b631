#include "server/net/http_parser.hpp"

#include <boost/beast/http/rfc7230.hpp>

namespace resolvent::server {
namespace {

namespace http = boost::beast::http;
using boost::beast::iequals;
using protocol::Error;
using protocol::ErrorCode;
using protocol::Limits;

// Repeated header fields are combined into a comma-separated list.
void append_field_value(std::string& list, std::string_view value) {
  if (!list.empty()) list += ',';
  list += value;
}

// For a field whose empty value differs from its absence.
void append_field_value(std::optional<std::string>& list, std::string_view value) {
  append_field_value(list ? *list : list.emplace(), value);
}

Error make_malformed_error(const std::string& reason) {
  return {ErrorCode::BadRequest, "malformed HTTP: " + reason};
}

// RFC 6455, section 4.2.1.
std::optional<Error> check_handshake(const HttpRequest& request) {
  constexpr std::size_t kKeySize = 24;  // 16 bytes in base 64
  if (request.method != "GET" || request.websocket_key.size() != kKeySize) {
    return Error{ErrorCode::BadRequest, "malformed WebSocket handshake"};
  }
  if (request.websocket_version == "13") return std::nullopt;
  return Error{ErrorCode::UpgradeRequired, "the WebSocket version must be 13"};
}

}  // namespace

void HttpRequest::reset(std::uint64_t new_id) {
  id = new_id;
  arrival_time = Clock::now();
  method = "OTHER";
  route = nullptr;
  is_http_1_0 = expects_continue = has_preflight_header = is_websocket_upgrade = false;
  for (std::string* text :
       {&path, &query, &body, &credentials.host, &credentials.origin, &credentials.authorization,
        &credentials.subprotocols, &websocket_key, &websocket_version, &content_type}) {
    text->clear();
  }
  precondition = {};
  idempotency_key.reset();
}

HttpParser::HttpParser(HttpRequest& request, const Router& router, const Limits& limits)
    : request_(request), router_(router), limits_(limits) {
  header_limit(static_cast<std::uint32_t>(std::min<std::size_t>(limits.header_bytes, INT32_MAX)));
}

HttpParser::ParseResult HttpParser::parse(std::string_view bytes) {
  const bool is_in_header = !is_header_done();
  BeastError error;
  ParseResult result{put(boost::asio::buffer(bytes), error), error == http::error::need_more};
  // Beast counts only the unparsed remainder of a header that arrives in several reads, and does
  // not limit chunk extensions or the trailer.
  if (is_in_header) header_bytes_ += result.consumed_bytes;
  const std::size_t buffered_bytes =
      result.needs_more_input ? bytes.size() - result.consumed_bytes : 0;
  if ((is_in_header ? header_bytes_ : 0) + buffered_bytes > limits_.header_bytes) {
    result.error = convert_error(http::error::header_limit);
  } else if (error && !result.needs_more_input) {
    result.error = convert_error(error);
  } else if (is_in_header && is_header_done()) {
    result.error = check_header();
  }
  return result;
}

std::size_t HttpParser::get_content_length() const { return content_length().value_or(0); }

Error HttpParser::convert_error(BeastError error) const {
  if (error == http::error::body_limit) return too_large(limits_, request_.route->body_limit);
  if (error == http::error::header_limit) return too_large(limits_, &Limits::header_bytes);
  return make_malformed_error(error.message());
}

// Rejects requests that RFC 9112 requires a server to reject but Beast accepts.
std::optional<Error> HttpParser::check_header() {
  if (host_field_count_ > 1 || (host_field_count_ == 0 && !request_.is_http_1_0)) {
    return make_malformed_error("a request needs exactly one Host");
  }
  // Beast would parse the body as the next request.
  if (has_unknown_transfer_coding_ || (has_transfer_coding_ && request_.is_http_1_0)) {
    return make_malformed_error("the only Transfer-Encoding is chunked, in HTTP/1.1");
  }
  if (has_content_coding_) {
    return Error{ErrorCode::UnsupportedEncoding, "a body cannot have a Content-Encoding"};
  }
  request_.has_body = !is_done();
  request_.is_websocket_upgrade =
      request_.is_websocket_upgrade && upgrade() && request_.path == "/v1/session";
  return request_.is_websocket_upgrade ? check_handshake(request_) : std::nullopt;
}

void HttpParser::on_request_impl(http::verb verb, Text /*method*/, Text target, int version,
                                 BeastError& /*error*/) {
  if (verb != http::verb::unknown) request_.method = std::string_view(http::to_string(verb));
  // In the absolute form, the target's host overrides the Host field.
  for (const Text scheme : {"http://", "https://"}) {
    if (target.front() == '/' || !iequals(target.substr(0, scheme.size()), scheme)) continue;
    const std::size_t end = std::min(target.find_first_of("/?", scheme.size()), target.size());
    request_.credentials.host = std::string_view(target.substr(scheme.size(), end - scheme.size()));
    has_host_in_target_ = true;
    target.remove_prefix(end);
    break;
  }
  const std::size_t query_start = std::min(target.find('?'), target.size());
  request_.path = query_start == 0 ? "/" : std::string_view(target.substr(0, query_start));
  request_.query = std::string_view(target.substr(query_start));
  router_.match(request_);
  request_.is_http_1_0 = version < 11;
  body_limit(limits_.*request_.route->body_limit);
}

void HttpParser::on_field_impl(Field field, Text name, Text value, BeastError& /*error*/) {
  if (is_header_done()) return;  // a trailer
  Credentials& credentials = request_.credentials;
  switch (field) {
    case Field::host:
      ++host_field_count_;
      if (!has_host_in_target_) append_field_value(credentials.host, value);
      break;
    case Field::origin: return append_field_value(credentials.origin, value);
    case Field::authorization: return append_field_value(credentials.authorization, value);
    case Field::sec_websocket_protocol: return append_field_value(credentials.subprotocols, value);
    case Field::sec_websocket_key: return append_field_value(request_.websocket_key, value);
    case Field::sec_websocket_version: return append_field_value(request_.websocket_version, value);
    case Field::content_type: return append_field_value(request_.content_type, value);
    case Field::if_match: return append_field_value(request_.precondition.if_match, value);
    case Field::if_none_match:
      return append_field_value(request_.precondition.if_none_match, value);
    case Field::access_control_request_method: request_.has_preflight_header = true; break;
    case Field::content_encoding:
      has_content_coding_ |= !value.empty() && !iequals(value, "identity");
      break;
    case Field::transfer_encoding:
      has_transfer_coding_ = true;
      has_unknown_transfer_coding_ |= !iequals(value, "chunked");
      break;
    case Field::upgrade:
      request_.is_websocket_upgrade |=
          !request_.is_http_1_0 && http::token_list(value).exists("websocket");
      break;
    case Field::expect:
      request_.expects_continue = !request_.is_http_1_0 && iequals(value, "100-continue");
      break;
    default:
      if (iequals(name, "Idempotency-Key")) append_field_value(request_.idempotency_key, value);
  }
}

std::size_t HttpParser::on_body_impl(Text chunk, BeastError& /*error*/) {
  std::string& body = request_.body;
  // Incremental growth would copy the body several times, on a thread that serves other
  // connections.
  if (body.size() >= kLargeBodyBytes && body.capacity() < get_content_length()) {
    body.reserve(get_content_length());
  }
  body.append(chunk.data(), chunk.size());
  return chunk.size();
}

}  // namespace resolvent::server
