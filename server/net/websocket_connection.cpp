// One WebSocket connection, which carries one session. Runs on the session's event loop.
#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "server/net/connection.hpp"
#include "server/net/connection_timeout.hpp"
#include "server/net/websocket_write_mux.hpp"

namespace resolvent::server {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using namespace std::chrono_literals;
using protocol::Limits;

constexpr Clock::duration kHandshakeTimeout = 10s;
// Short, because a client that does not answer the close frame can resume without loss.
constexpr Clock::duration kCloseTimeout = 500ms;
// Less than the idle timeouts of common proxies, which are 30 s or more. Beast's own ping comes
// only after half of --connection-idle-ms.
constexpr Clock::duration kPingInterval = 20s;
constexpr std::string_view kPingFrame{"\x89\x00", 2};
constexpr std::size_t kReadBytes = 65'536;
// A larger buffer is freed when it becomes idle.
constexpr std::size_t kIdleBufferBytes = 4096;
// The approximate base size of a connection and its session.
constexpr std::size_t kConnectionBytes = 8192;

class WebSocketConnection final : public Connection,
                                  public SessionConnection,
                                  public std::enable_shared_from_this<WebSocketConnection> {
 public:
  WebSocketConnection(ConnectionContext& context, Transport transport)
      : context_(context), stream_(std::move(transport)) {}

  void start(const UpgradeRequest& upgrade, std::shared_ptr<ServerSession> session) {
    context_.add(shared_from_this());
    session_ = std::move(session);
    session_->attach(*this, upgrade.parameters.after.value_or(0));
    is_resumable_ = upgrade.parameters.after.has_value();
    stream_.next_layer().set_connection(weak_from_this());
    // validate_message() checks the size instead, so that the session survives a rejected message.
    stream_.read_message_max(0);
    stream_.set_option(websocket::stream_base::timeout{
        kHandshakeTimeout, std::chrono::milliseconds(context_.limits.connection_idle_ms), true});
    stream_.set_option(websocket::stream_base::decorator(
        [subprotocol = context_.authorizer.select_subprotocol(upgrade.request.credentials),
         id = upgrade.request.id](websocket::response_type& response) {
          response.set("X-Request-Id", format_request_id(id));
          response.set(http::field::server, "resolvent");
          if (!subprotocol.empty()) response.set(http::field::sec_websocket_protocol, subprotocol);
        }));
    stream_.control_callback([this](websocket::frame_type, beast::string_view) {
      context_.loop.post([self = shared_from_this()] { self->check_stall_timeout(); });
    });
    websocket::request_type request(http::verb::get, "/", 11);
    request.set(http::field::host, "resolvent");
    request.set(http::field::connection, "upgrade");
    request.set(http::field::upgrade, "websocket");
    request.set(http::field::sec_websocket_key, upgrade.request.websocket_key);
    request.set(http::field::sec_websocket_version, upgrade.request.websocket_version);
    context_.router.record_response(
        upgrade.request, static_cast<unsigned>(http::status::switching_protocols), Clock::now());
    stream_.async_accept(request, [self = shared_from_this()](IoError error) {
      if (error || self->is_closed_ || !self->session_) return self->close();
      self->schedule_ping();
      self->on_session_changed();
    });
  }

  void stop(ShutdownPhase phase) override {
    is_draining_ = true;
    if (phase == ShutdownPhase::Close) return close();
    if (phase == ShutdownPhase::Cancel && session_) session_->stop();
    on_session_changed();
  }

  void on_session_changed() override {
    // Close the session before the close frame is answered, so that a resume cannot precede it.
    if (session_ && has_received_normal_close()) std::exchange(session_, nullptr)->close();
    write();
    // Rounded down to a multiple of kReadBytes, because all event loops share the account.
    reservation_.set(kConnectionBytes +
                     (message_.size() + write_buffer_.size()) / kReadBytes * kReadBytes);
    if (!session_ || !stream_.is_open()) return;
    start_read();
    if (is_draining_ && !is_writing_ && session_->is_idle())
      begin_close(websocket::close_code::service_restart);
  }

  void on_detached(CloseCode code, std::string_view reason) override {
    session_.reset();
    if (!stream_.is_open()) return close();
    begin_close({static_cast<websocket::close_code>(code),
                 beast::string_view(reason.substr(0, websocket::reason_string::static_capacity))});
  }

 private:
  void schedule_ping() {
    ping_timer_.expires_after(kPingInterval);
    ping_timer_.async_wait([self = shared_from_this()](IoError error) {
      if (error || self->is_closed_) return;
      self->is_ping_due_ = true;
      self->write();
      self->schedule_ping();
    });
  }

  void begin_close(const websocket::close_reason& reason) {
    if (std::exchange(is_closing_, true)) return;
    stream_.set_option(
        websocket::stream_base::timeout{kCloseTimeout, websocket::stream_base::none(), false});
    stream_.async_close(reason, [self = shared_from_this()](IoError /*error*/) { self->close(); });
  }

  // Without this check, pings would keep alive a connection that never finishes its message.
  void check_stall_timeout() {
    if (is_closed_ || !is_in_message_ || !timeout_.is_expired()) return;
    begin_close({websocket::close_code::policy_error, "a message took longer than --max-stall-ms"});
  }

  void start_read() {
    if (is_reading_ || !session_->can_receive()) return;
    is_reading_ = true;
    const std::size_t read_size =
        message_.size() < kIdleBufferBytes ? kIdleBufferBytes / 2 : kReadBytes;
    stream_.async_read_some(message_.prepare(read_size),
                            [self = shared_from_this()](IoError error, std::size_t size) {
                              self->is_reading_ = false;
                              if (error || self->is_closed_) return self->close();
                              self->message_.commit(size);
                              self->on_message_chunk(size);
                              self->on_session_changed();
                            });
  }

  // Returns an error if the incoming message must be rejected.
  std::optional<protocol::Error> validate_message() const {
    const Limits& limits = context_.limits;
    if (stream_.got_binary()) return protocol::Error{.message = "a request must be a text frame"};
    if (message_.size() > limits.request_bytes) return too_large(limits, &Limits::request_bytes);
    if (message_.size() <= kReadBytes || !context_.budget.is_low()) return std::nullopt;
    return overloaded(limits, &Limits::total_memory_mb);
  }

  void on_message_chunk(std::size_t size) {
    if (!session_) return;
    const bool is_first = !std::exchange(is_in_message_, !stream_.is_message_done());
    if (is_in_message_) {
      if (is_first) timeout_.begin_transfer(Clock::now());
      timeout_.record_progress(size);
      check_stall_timeout();
    }
    if (const auto error = is_skipping_ ? std::nullopt : validate_message()) {
      is_skipping_ = true;
      message_ = {};
      session_->reject_message(*error);
    }
    if (is_skipping_) message_.clear();
    if (!stream_.is_message_done()) return;
    if (!std::exchange(is_skipping_, false) && !is_closing_) {
      session_->receive({static_cast<const char*>(message_.data().data()), message_.size()});
    }
    message_.clear();
    if (message_.capacity() > kIdleBufferBytes) message_.shrink_to_fit();
  }

  void write() {
    if (is_writing_) return;
    on_sent_ = stream_.next_layer().take_control(write_buffer_);
    is_writing_ = true;  // take_frames() may start more work, which can re-enter this function
    if (!on_sent_ && session_ && stream_.is_open() && !is_closing_) {
      if (std::exchange(is_ping_due_, false)) write_buffer_ = kPingFrame;
      session_->take_frames(write_buffer_);
      is_resumable_ |= !write_buffer_.empty();
    }
    if (!on_sent_ && write_buffer_.empty()) {
      is_writing_ = false;
      if (write_buffer_.capacity() > kIdleBufferBytes) std::string().swap(write_buffer_);
      return;
    }
    unsent_ = {asio::buffer(write_buffer_)};
    write_some();
  }

  void write_some() {
    Transport& transport = stream_.next_layer().transport();
    const IoError error = transport.write_some(unsent_);
    if (error || unsent_[0].size() == 0) {
      return context_.loop.post([self = shared_from_this(), error] { self->end_write(error); });
    }
    transport.socket().async_wait(Socket::wait_write,
                                  [self = shared_from_this()](IoError) { self->write_some(); });
  }

  void end_write(IoError error) {
    const std::size_t size = error ? 0 : write_buffer_.size();
    write_buffer_.clear();
    if (on_sent_) std::exchange(on_sent_, nullptr)(error, size);
    is_writing_ = false;
    if (error) close();
    on_session_changed();
  }

  bool has_received_normal_close() const {
    // Code 1001 is excluded, because a proxy sends it whenever it reloads.
    return !is_closing_ && stream_.reason().code == websocket::close_code::normal;
  }

  void close() {
    if (std::exchange(is_closed_, true)) return;
    if (const std::shared_ptr<ServerSession> session = std::exchange(session_, nullptr)) {
      has_received_normal_close() || !is_resumable_ ? session->close() : session->detach();
    }
    stream_.next_layer().transport().close();
    ping_timer_.cancel();
    --context_.counts.session_count;
    context_.remove(shared_from_this());
  }

  ConnectionContext& context_;
  websocket::stream<WebSocketWriteMux, false> stream_;
  std::shared_ptr<ServerSession> session_;
  beast::flat_buffer message_;
  std::string write_buffer_;
  Transport::Buffers unsent_;
  Completion on_sent_;
  ConnectionTimeout timeout_{context_.limits};
  Charge reservation_{context_.budget.get_buffer_account()};
  Timer ping_timer_{context_.loop.get_context()};
  bool is_ping_due_ = false;
  bool is_in_message_ = false;
  bool is_reading_ = false;
  bool is_writing_ = false;
  // True while the remainder of the current message is discarded.
  bool is_skipping_ = false;
  // True if the client may have the session id, and so may resume the session.
  bool is_resumable_ = false;
  bool is_draining_ = false;
  bool is_closing_ = false;
  bool is_closed_ = false;
};

}  // namespace

void serve_websocket(ConnectionContext& context, Transport transport, UpgradeRequest upgrade) {
  ConnectionContext& owner =
      context.all_contexts[context.sessions.get_loop_index(upgrade.parameters.session_id)];
  if (!transport.move_to(owner.loop.get_context())) return;
  ++owner.counts.session_count;
  const auto on_opened = [&owner, upgrade,
                          shared_transport = std::make_shared<Transport>(std::move(transport))](
                             Result<std::shared_ptr<ServerSession>> session) {
    if (!session) {
      --owner.counts.session_count;
      return reject_http(owner, std::move(*shared_transport), upgrade.request, session.error());
    }
    std::make_shared<WebSocketConnection>(owner, std::move(*shared_transport))
        ->start(upgrade, std::move(*session));
  };
  owner.loop.post([&owner, parameters = std::move(upgrade.parameters), on_opened] {
    owner.sessions.open(parameters, on_opened);
  });
}

}  // namespace resolvent::server
