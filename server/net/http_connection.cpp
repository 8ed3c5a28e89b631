// One HTTP connection. Handles its requests sequentially, on the context's event loop.
#include "server/net/backoff.hpp"
#include "server/net/connection.hpp"
#include "server/net/connection_timeout.hpp"
#include "server/net/http_parser.hpp"
#include "server/net/read_buffer.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;
using protocol::Error;
using protocol::Limits;

// A body up to this size shares a TLS record with its header.
constexpr std::size_t kMaxCoalescedBodyBytes = 8192;
// After this many headers and body chunks, the connection yields to other connections.
constexpr int kMaxParseSteps = 16;
// After a rejection, further input is read and discarded for this long. Closing immediately would
// reset the connection before the client had read the response.
constexpr Clock::duration kLingerTimeout = 5s;

class HttpConnection final : public Connection,
                             public ResponseSink,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(ConnectionContext& context, Transport transport)
      : context_(context),
        limits_(context.limits),
        transport_(std::move(transport)),
        timer_(context.loop.get_context().get_executor()),
        timeout_(limits_),
        reservation_(context.budget.get_buffer_account()) {}

  void start() {
    context_.add(shared_from_this());
    if (!transport_.is_tls()) return begin_serving();
    timeout_.begin_transfer(Clock::now());
    schedule_timer();
    transport_.async_handshake([self = shared_from_this()](IoError error, std::size_t /*size*/) {
      if (self->state_ != State::Closed) error ? self->close() : self->begin_serving();
    });
  }

  void start_with_error(HttpRequest request, const Error& error) {
    context_.add(shared_from_this());
    request_ = std::move(request);
    reject_request(error);
    schedule_timer();
    advance();
  }

  void stop(ShutdownPhase phase) override {
    is_draining_ = true;
    if (phase == ShutdownPhase::Cancel) abandon_request();
    const bool is_idle = state_ == State::Handshaking || (state_ == State::Reading && !parser_);
    if (phase == ShutdownPhase::Close || is_idle || state_ == State::Lingering) close();
  }

  void respond(std::shared_ptr<const Response> response) override {
    auto deliver = [self = shared_from_this(), response = std::move(response)]() mutable {
      if (self->state_ == State::Closed) return;
      self->send(std::move(response));
      self->advance();
    };
    if (context_.loop.is_current()) return deliver();
    context_.loop.post(std::move(deliver));
  }

 private:
  enum class State : std::uint8_t {
    Handshaking,  // TLS
    Reading,
    BackingOff,
    Processing,
    Writing,
    Upgrading,
    Lingering,
    Closed
  };

  void begin_serving() {
    await_request(Clock::now());
    schedule_timer();
    if (context_.counts.connection_count > limits_.connections) {
      begin_request();
      reject_request(overloaded(limits_, &Limits::connections));
    }
    advance();
  }

  void await_request(Clock::time_point now) {
    parser_.reset();
    state_ = State::Reading;
    timeout_.begin_idle(now);
  }

  void begin_request() {
    request_.reset(context_.router.create_request_id());
    request_.loop_index = context_.loop_index;
    parser_.emplace(request_, context_.router, limits_);
    timeout_.begin_transfer(request_.arrival_time);
  }

  // Makes all progress that is possible without blocking. A read stays pending while a request is
  // processed, in order to detect a client disconnect.
  void advance() {
    if (std::exchange(is_advancing_, true)) return;
    int step_count = 0;
    try {
      while (state_ == State::Reading && ++step_count < kMaxParseSteps && parse_some()) {
      }
    } catch (...) {
      close();
      throw;
    }
    is_advancing_ = false;
    if (state_ == State::Closed) return;
    if (step_count == kMaxParseSteps) {
      return context_.loop.post([self = shared_from_this()] { self->advance(); });
    }
    if (state_ == State::Upgrading) return complete_upgrade();
    if (state_ == State::Lingering) read_buffer_.consume(read_buffer_.bytes().size());
    if (!is_input_closed_) return start_read();
    if (state_ == State::Processing) return abandon_request();
    if (state_ != State::Writing) close();
  }

  void start_read() {
    if (is_reading_) return;
    const std::size_t capacity = read_buffer_.capacity();
    const std::span<char> free_space =
        read_buffer_.prepare(kLargeBodyBytes, std::max(limits_.header_bytes, kLargeBodyBytes));
    if (free_space.empty()) return;
    if (read_buffer_.capacity() != capacity) update_reservation();
    is_reading_ = true;
    transport_.async_read_some(asio::buffer(free_space.data(), free_space.size()),
                               [self = shared_from_this()](IoError error, std::size_t size) {
                                 self->is_reading_ = false;
                                 self->read_buffer_.commit(size);
                                 if (error) self->is_input_closed_ = true;
                                 self->advance();
                               });
  }

  void update_reservation() {
    reservation_.set(sizeof *this + read_buffer_.capacity() + large_body_bytes_);
  }

  // Returns true if parsing made progress.
  bool parse_some() {
    // RFC 9112, section 2.2: empty lines may come before a request.
    while (!parser_ &&
           (read_buffer_.bytes().starts_with('\r') || read_buffer_.bytes().starts_with('\n'))) {
      read_buffer_.consume(1);
    }
    if (read_buffer_.bytes().empty()) return false;
    if (!parser_) begin_request();
    const bool is_in_header = !parser_->is_header_done();
    HttpParser::ParseResult result = parser_->parse(read_buffer_.bytes());
    read_buffer_.consume(result.consumed_bytes);
    if (!result.error && result.needs_more_input) return false;
    if (!result.error)
      result.error = is_in_header ? check_header() : check_body(result.consumed_bytes);
    if (result.error) {
      reject_request(*result.error);
    } else if (parser_->is_done()) {
      on_request_parsed();
    } else if (is_in_header && request_.expects_continue) {
      header_ = "HTTP/1.1 100 Continue\r\n\r\n";
      write({});
    }
    return true;
  }

  std::optional<Error> check_header() const {
    if (auto error = context_.router.check_access(request_)) return error;
    const std::size_t size = parser_->get_content_length();
    if (size > context_.budget.get_account().limit())
      return too_large(limits_, &Limits::total_memory_mb);
    if (size <= kLargeBodyBytes || !context_.budget.is_low(size)) return std::nullopt;
    return overloaded(limits_, &Limits::total_memory_mb);
  }

  std::optional<Error> check_body(std::size_t bytes_read) {
    timeout_.record_progress(bytes_read);
    if (request_.body.size() <= kLargeBodyBytes) return std::nullopt;
    large_body_bytes_ = request_.body.size();
    update_reservation();
    if (!context_.budget.is_low()) return std::nullopt;
    return overloaded(limits_, &Limits::total_memory_mb);
  }

  void on_request_parsed() {
    must_close_ = !parser_->keep_alive();
    if (request_.is_websocket_upgrade) return begin_upgrade();
    const bool is_query = request_.route->endpoint == Endpoint::Solve ||
                          request_.route->endpoint == Endpoint::Cursors;
    if (!is_query || request_.arrival_time >= backoff_.get_end_time() ||
        !context_.admission.is_shedding()) {
      return dispatch_request();
    }
    state_ = State::BackingOff;
    timeout_.set_deadline(backoff_.get_end_time());
    schedule_timer();
  }

  void dispatch_request() {
    state_ = State::Processing;
    // A theory write accounts for its own body. A query's body is accounted for here until the
    // response is sent.
    if (request_.route->endpoint == Endpoint::Theories) release_body_reservation();
    request_handle_ = context_.router.dispatch(request_, shared_from_this());
    if (request_.body.capacity() > kLargeBodyBytes) std::string().swap(request_.body);
  }

  void abandon_request() {
    if (request_handle_) std::exchange(request_handle_, nullptr)->abandon();
  }

  void release_body_reservation() {
    if (std::exchange(large_body_bytes_, 0) != 0) update_reservation();
  }

  void begin_upgrade() {
    try {
      resume_parameters_ = ResumeParameters::parse(request_.query);
    } catch (const Error& error) {
      return reject_request(error);
    }
    if (const auto error = context_.admission.get_readiness_error()) return reject_request(*error);
    if (context_.counts.session_count >= limits_.sessions)
      return reject_request(overloaded(limits_, &Limits::sessions));
    state_ = State::Upgrading;
  }

  void complete_upgrade() {
    if (is_reading_) return transport_.cancel_read();
    serve_websocket(context_, std::move(transport_),
                    {std::move(request_), std::move(resume_parameters_)});
    close();
  }

  // Responds without reading the rest of the request, so the connection must then close.
  void reject_request(const Error& error) {
    must_close_ = true;
    std::string().swap(request_.body);
    send(make_error_response(error));
  }

  void send(std::shared_ptr<const Response> response) {
    response_ = std::move(response);
    request_handle_.reset();
    must_close_ = must_close_ || is_draining_;
    last_write_time_ = Clock::now();
    context_.router.record_response(request_, response_->status, last_write_time_);
    backoff_.record_response(response_->status, last_write_time_);
    release_body_reservation();
    timeout_.begin_transfer(last_write_time_);
    context_.header_writer.write(header_, request_, *response_, must_close_);
    write(request_.method == "HEAD" ? std::string_view() : response_->body);
  }

  void write(std::string_view body) {
    state_ = State::Writing;
    if (transport_.is_tls() && body.size() <= kMaxCoalescedBodyBytes)
      header_ += std::exchange(body, {});
    unsent_ = {asio::buffer(header_), asio::buffer(body)};
    write_some();
  }

  // Writes synchronously first, because nearly every response fits in the socket's send buffer.
  void write_some() {
    const std::size_t size = asio::buffer_size(unsent_);
    if (transport_.write_some(unsent_)) return close();
    if (asio::buffer_size(unsent_) == 0) return end_write();
    timeout_.record_progress(size - asio::buffer_size(unsent_));
    if (std::exchange(is_awaiting_writable_, true)) return;
    transport_.socket().async_wait(Socket::wait_write, [self = shared_from_this()](IoError) {
      self->is_awaiting_writable_ = false;
      if (self->state_ != State::Writing) return;
      self->last_write_time_ = Clock::now();
      self->write_some();
      self->advance();
    });
  }

  void end_write() {
    if (!std::exchange(response_, nullptr)) {
      state_ = State::Reading;  // the write was "100 Continue"
    } else if (!must_close_) {
      await_request(last_write_time_);
    } else if (is_draining_) {
      close();
    } else {
      transport_.shutdown_send();
      state_ = State::Lingering;
      timeout_.set_deadline(Clock::now() + kLingerTimeout);
      schedule_timer();
    }
  }

  // The timer is not reset for every request, because an occasional early expiry is cheaper.
  void schedule_timer() {
    timer_.expires_at(timeout_.get_next_check_time());
    timer_.async_wait([self = shared_from_this()](IoError error) {
      if (error || self->state_ == State::Closed) return;
      if (self->timeout_.is_expired()) self->on_timeout();
      if (self->state_ != State::Closed) self->schedule_timer();
    });
  }

  void on_timeout() {
    last_write_time_ = Clock::now();
    if (state_ == State::BackingOff) {
      is_advancing_ = true;  // a synchronous response must not start the next request
      dispatch_request();
      is_advancing_ = false;
    } else if (state_ == State::Reading && parser_) {
      reject_request(
          {protocol::ErrorCode::RequestTimeout,
           "the request took longer than " + describe_limit(limits_, &Limits::stall_ms)});
    } else if (state_ == State::Writing) {
      // The kernel reports writability only when much of the send buffer is free, so try a write.
      write_some();
    }
    if (state_ == State::Processing) timeout_.begin_idle(last_write_time_);
    timeout_.is_expired() ? close() : advance();
  }

  void close() {
    state_ = State::Closed;
    abandon_request();
    transport_.close();
    timer_.cancel();
    context_.remove(shared_from_this());
  }

  ConnectionContext& context_;
  const Limits& limits_;
  Transport transport_;
  Timer timer_;
  ConnectionTimeout timeout_;
  Charge reservation_;

  ReadBuffer read_buffer_;
  HttpRequest request_;
  // Empty between requests.
  std::optional<HttpParser> parser_;
  // The size of the request body if it exceeds kLargeBodyBytes, and otherwise zero.
  std::size_t large_body_bytes_ = 0;
  RequestHandlePtr request_handle_;
  ResumeParameters resume_parameters_;

  std::string header_;
  std::shared_ptr<const Response> response_;
  Transport::Buffers unsent_;
  // When the latest response, or its latest chunk, was written.
  Clock::time_point last_write_time_;
  Backoff backoff_;

  State state_ = State::Handshaking;
  bool is_reading_ = false;
  bool is_awaiting_writable_ = false;
  bool is_advancing_ = false;
  bool is_input_closed_ = false;
  bool must_close_ = false;
  bool is_draining_ = false;
};

}  // namespace

void serve_http(ConnectionContext& context, Transport transport) {
  std::make_shared<HttpConnection>(context, std::move(transport))->start();
}

void reject_http(ConnectionContext& context, Transport transport, HttpRequest request,
                 const Error& error) {
  std::make_shared<HttpConnection>(context, std::move(transport))
      ->start_with_error(std::move(request), error);
}

}  // namespace resolvent::server
