#include "clients/cli/remote/transport.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include "clients/cli/remote/tcp_connection.hpp"
#include "clients/cli/source/sources.hpp"
#include "engine/syntax/position.hpp"

namespace resolvent::cli {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;

using Response = http::response<http::string_body>;

// A larger body is sent with "Expect: 100-continue", in chunks of this size.
constexpr std::size_t kChunkBytes = std::size_t{256} << 10;
constexpr std::chrono::seconds kShortTimeout{1};

boost::urls::url parse_server_url(const ServerOptions& server) {
  const auto url = boost::urls::parse_uri(server.url);
  using boost::urls::scheme;
  if (!url || (url->scheme_id() != scheme::http && url->scheme_id() != scheme::https) ||
      url->encoded_host().empty() || url->has_userinfo() || url->has_query()) {
    throw std::runtime_error("the URL must be http://HOST[:PORT][/PATH], or the same with https");
  }
  return *url;
}

// Adapts a TcpConnection to Beast's SyncStream concept.
class ServerStream {
 public:
  using executor_type = asio::io_context::executor_type;

  explicit ServerStream(const ServerOptions& server)
      : url_(parse_server_url(server)),
        token_(load_token(server)),
        connection_(url_.host_address(), get_port(), is_https()) {}

  TcpConnection& get_connection() { return connection_; }
  std::string get_host() const { return std::string(url_.encoded_host_and_port()); }
  std::string make_target(const std::vector<std::string>& path) const {
    boost::urls::url url = url_;
    if (!url.segments().empty() && url.segments().back().empty()) url.segments().pop_back();
    for (const std::string& segment : path) url.segments().push_back(segment);
    return std::string(url.encoded_path());
  }
  void add_common_headers(http::fields& fields) const {
    fields.set(http::field::user_agent, "resolvent/" RESOLVENT_VERSION);
    if (!token_.empty()) fields.set(http::field::authorization, "Bearer " + token_);
  }

  executor_type get_executor() { return context_.get_executor(); }
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, beast::error_code& error) {
    error = {};
    for (const asio::mutable_buffer buffer : beast::buffers_range_ref(buffers)) {
      if (buffer.size() == 0) continue;
      const std::size_t bytes =
          connection_.read({static_cast<char*>(buffer.data()), buffer.size()});
      if (bytes == 0) error = asio::error::eof;
      return bytes;
    }
    return 0;
  }
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, beast::error_code& error) {
    error = {};
    const std::string bytes = beast::buffers_to_string(buffers);
    connection_.write(bytes);
    return bytes.size();
  }
  // SyncStream requires these declarations, but only the overloads above are called.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);

  // The TcpConnection destructor closes the socket.
  friend void teardown(beast::role_type /*role*/, ServerStream& /*self*/,
                       beast::error_code& error) {
    error = {};
  }
  [[maybe_unused]] friend void beast_close_socket(ServerStream& /*self*/) {}

 private:
  bool is_https() const { return url_.scheme_id() == boost::urls::scheme::https; }
  std::string get_port() const {
    return url_.has_port() ? std::string(url_.port()) : is_https() ? "443" : "80";
  }

  boost::urls::url url_;
  std::string token_;
  TcpConnection connection_;
  asio::io_context context_;
};

void throw_if_error(const beast::error_code& error) {
  if (error) throw std::runtime_error("the connection to the server failed: " + error.message());
}

Response read_response(ServerStream& stream, beast::flat_buffer& buffer) {
  http::response_parser<http::string_body> parser;
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  beast::error_code error;
  http::read(stream, buffer, parser, error);
  throw_if_error(error);
  return parser.release();
}

// Returns the body of a success or of a protocol error. Throws for any other response, such as a
// proxy's error page.
std::string get_protocol_body(Response response) {
  const bool is_success =
      http::to_status_class(response.result()) == http::status_class::successful;
  if (is_success || response.body().starts_with(R"({"error":{)")) return std::move(response.body());
  throw std::runtime_error("unexpected HTTP status " + std::to_string(response.result_int()) + " " +
                           std::string(response.reason()));
}

}  // namespace

std::string load_token(const ServerOptions& server) {
  std::string token = server.token;
  if (!server.token_file.empty()) {
    token = read_file(server.token_file);
    if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
    token.erase(token.find_last_not_of(" \t\r\n") + 1);
    if (token.empty()) throw std::runtime_error(server.token_file + " contains no token");
  }
  if (std::ranges::any_of(token, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; })) {
    throw std::runtime_error("the token contains a newline or another control character");
  }
  return token;
}

std::string send_request(const ServerOptions& server, const HttpRequest& request) {
  ServerStream stream(server);
  const bool is_large = request.body.size() > kChunkBytes;
  http::request<http::empty_body> header;
  header.method_string(request.method);
  header.target(stream.make_target(request.path));
  header.set(http::field::host, stream.get_host());
  stream.add_common_headers(header);
  for (const auto& [name, value] : request.headers) header.set(name, value);
  if (!request.body.empty()) {
    header.set(http::field::content_type, "application/json");
    header.content_length(request.body.size());
  }
  if (is_large) header.set(http::field::expect, "100-continue");
  beast::error_code error;
  http::write(stream, header, error);
  throw_if_error(error);

  beast::flat_buffer buffer;
  if (is_large && stream.get_connection().wait_until_readable(kShortTimeout)) {
    Response early_response = read_response(stream, buffer);
    if (early_response.result() != http::status::continue_)
      return get_protocol_body(std::move(early_response));
  }
  for (std::size_t sent_bytes = 0; sent_bytes < request.body.size();) {
    const std::string_view chunk = std::string_view(request.body).substr(sent_bytes, kChunkBytes);
    stream.get_connection().write(chunk);
    sent_bytes += chunk.size();
    if (request.on_progress) request.on_progress(sent_bytes);
  }
  // No read timeout: the server enforces `timeout_ms` on loading.
  if (!request.body.empty()) stream.get_connection().set_read_timeout(std::nullopt);
  for (;;) {
    Response response = read_response(stream, buffer);
    if (response.result() != http::status::continue_) return get_protocol_body(std::move(response));
  }
}

struct SessionSocket::State {
  explicit State(const ServerOptions& server) : stream(server) {}

  websocket::stream<ServerStream, false> stream;
  beast::flat_buffer buffer;
};

SessionSocket::SessionSocket(const ServerOptions& server, const std::string& query,
                             std::function<void()> on_wait)
    : state_(std::make_unique<State>(server)) {
  auto& websocket_stream = state_->stream;
  ServerStream& stream = websocket_stream.next_layer();
  websocket_stream.set_option(websocket::stream_base::decorator(
      [&stream](websocket::request_type& request) { stream.add_common_headers(request); }));
  websocket_stream.read_message_max(0);
  websocket_stream.write_buffer_bytes(kChunkBytes);
  beast::error_code error;
  Response response;
  const std::string target =
      stream.make_target({"v1", "session"}) + (query.empty() ? "" : "?") + query;
  websocket_stream.handshake(response, stream.get_host(), target, error);
  if (error == websocket::error::upgrade_declined && response.result_int() >= 300) {
    throw SessionRejectedError{parse_reply(get_protocol_body(std::move(response))).error};
  }
  throw_if_error(error);
  stream.get_connection().set_read_timeout(std::nullopt);
  stream.get_connection().set_on_wait(std::move(on_wait));
}

SessionSocket::~SessionSocket() {
  if (!state_) return;
  TcpConnection& connection = state_->stream.next_layer().get_connection();
  connection.set_on_wait(nullptr);
  connection.set_read_timeout(kShortTimeout);
  try {
    beast::error_code ignored;
    state_->stream.close(websocket::close_code::normal, ignored);
  } catch (const std::runtime_error&) {
    // The session expires on the server instead.
  }
}

void SessionSocket::send_message(std::string_view message) {
  beast::error_code error;
  state_->stream.write(asio::const_buffer(message.data(), message.size()), error);
  throw_if_error(error);
}

std::string_view SessionSocket::receive_message() {
  beast::flat_buffer& buffer = state_->buffer;
  buffer.clear();
  beast::error_code error;
  state_->stream.read(buffer, error);
  if (error == websocket::error::closed) {
    const websocket::close_reason& close_reason = state_->stream.reason();
    throw std::runtime_error(
        "the server closed the session with code " + std::to_string(close_reason.code) +
        (close_reason.reason.empty() ? "" : ": ") + close_reason.reason.c_str());
  }
  throw_if_error(error);
  return {static_cast<const char*>(buffer.data().data()), buffer.size()};
}

void SessionSocket::disconnect() { state_.reset(); }

void SessionSocket::send_keep_alive() {
  try {
    beast::error_code ignored;
    state_->stream.pong({}, ignored);
  } catch (const std::runtime_error&) {
    // The next send_message() or receive_message() reports the failure.
  }
}

}  // namespace resolvent::cli
