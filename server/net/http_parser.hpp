// Parses bytes into an HttpRequest.
#pragma once

#include <boost/beast/http/basic_parser.hpp>

#include "server/api/router.hpp"

namespace resolvent::server {

// A body above this size is charged to the memory budget as it arrives.
inline constexpr std::size_t kLargeBodyBytes = 65'536;

// Parses one request. Unlike Beast's parser, which allocates for every header field, it stores only
// the fields that the server uses. Not thread-safe; the constructor's arguments must outlive it.
class HttpParser final : private boost::beast::http::basic_parser<true> {
 public:
  HttpParser(HttpRequest& request, const Router& router, const protocol::Limits& limits);

  struct ParseResult {
    std::size_t consumed_bytes = 0;
    // True if the parser needs more input to continue.
    bool needs_more_input = false;
    std::optional<protocol::Error> error;
  };
  // Parses the header, or one chunk of the body.
  ParseResult parse(std::string_view bytes);

  using basic_parser::is_done;
  using basic_parser::is_header_done;
  using basic_parser::keep_alive;
  // Returns the Content-Length, or zero if there is none. Requires is_header_done().
  std::size_t get_content_length() const;

 private:
  using Text = boost::beast::string_view;
  using Field = boost::beast::http::field;
  using BeastError = boost::system::error_code;

  protocol::Error convert_error(BeastError error) const;
  std::optional<protocol::Error> check_header();

  void on_request_impl(boost::beast::http::verb verb, Text method, Text target, int version,
                       BeastError& error) override;
  void on_field_impl(Field field, Text name, Text value, BeastError& error) override;
  std::size_t on_body_impl(Text chunk, BeastError& error) override;
  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text chunk,
                                 BeastError& error) override {
    return on_body_impl(chunk, error);
  }
  void on_response_impl(int, Text, int, BeastError&) override {}
  void on_header_impl(BeastError&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, BeastError&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, BeastError&) override {}
  void on_finish_impl(BeastError&) override {}

  HttpRequest& request_;
  const Router& router_;
  const protocol::Limits& limits_;
  std::size_t header_bytes_ = 0;
  std::size_t host_field_count_ = 0;
  bool has_host_in_target_ = false;
  bool has_transfer_coding_ = false;
  bool has_unknown_transfer_coding_ = false;
  bool has_content_coding_ = false;
};

}  // namespace resolvent::server
