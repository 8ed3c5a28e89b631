#include "clients/cli/remote/resumable_session.hpp"

#include <condition_variable>

#include "clients/cli/output/diagnostics.hpp"

namespace resolvent::cli {
namespace {

constexpr std::chrono::seconds kKeepAliveInterval{10};
constexpr std::chrono::seconds kResumeTimeout{10};
constexpr std::chrono::milliseconds kRetryInterval{200};

bool is_overloaded(const ErrorInfo& error) { return error.code == "overloaded"; }

// Removes the solutions and output that an earlier execution of the same request has delivered.
class DuplicateFilter {
 public:
  // Call before the request is sent again.
  void restart() { solutions_.position = output_bytes_.position = 0; }

  // Removes duplicate text from `event`. Returns false if the whole event is a duplicate.
  bool trim(Reply& event) {
    if (event.event == "solution") return solutions_.advance(1) == 0;
    if (event.event != "output") return true;
    event.output.erase(0, output_bytes_.advance(event.output.size()));
    return !event.output.empty();
  }

 private:
  struct StreamPosition {
    // Consumes `count` items, and returns how many of them are duplicates.
    std::size_t advance(std::size_t count) {
      const std::size_t duplicate_count = std::min(count, delivered_count - position);
      position += count;
      delivered_count = std::max(delivered_count, position);
      return duplicate_count;
    }

    std::size_t position = 0;
    std::size_t delivered_count = 0;
  };

  StreamPosition solutions_;
  StreamPosition output_bytes_;
};

}  // namespace

ResumableSession::ResumableSession(const ServerOptions& server, std::function<void()> on_wait)
    // The token file may be a pipe, so it is read only once.
    : server_{.url = server.url, .token = load_token(server)}, on_wait_(std::move(on_wait)) {
  connect();
  interrupted_ = &install_interrupt_handler();
  keep_alive_thread_ =
      std::jthread([this](const std::stop_token& stop) { run_keep_alive_loop(stop); });
}

Reply ResumableSession::execute_request(std::string request, const OnEvent& on_event) {
  const std::lock_guard lock(mutex_);
  const std::int64_t id = assign_id(request);
  cancellable_id_ = id;
  send_message(request);
  DuplicateFilter duplicates;
  for (;;) {
    std::optional<Reply> event = receive_event();
    if (!event) {
      resume();
      cancellable_id_ = id;
      if (last_received_id_ == id) continue;
      // The request was lost in transit, or it changed nothing and the server crashed.
      duplicates.restart();
      send_message(request);
    } else if (event->id.value_or(id) == id && duplicates.trim(*event)) {
      // An error has no id if the server could not parse that far.
      resume_deadline_.reset();
      if (event->event == "end" || event->event == "error") return std::move(*event);
      on_event(*event);
    }
  }
}

std::int64_t ResumableSession::assign_id(std::string& request) {
  request += R"(,"id":)" + std::to_string(++last_id_) + "}";
  return last_id_;
}

void ResumableSession::connect() {
  cancellable_id_.reset();
  const std::string query =
      session_id_.empty() ? "" : "resume=" + session_id_ + "&after=" + std::to_string(last_seq_);
  socket_.emplace(server_, query, [this] {
    on_wait_();
    cancel_if_interrupted();
  });
  const Reply hello = parse_reply(socket_->receive_message());
  session_id_ = hello.session;
  last_received_id_ = hello.last_request_id;
  connected_at_ = Clock::now();
}

void ResumableSession::resume() {
  // A connection that lasted this long counts as a successful resume, even if it had no events.
  if (Clock::now() - connected_at_ > kResumeTimeout) resume_deadline_.reset();
  for (int attempt = 0;; ++attempt) {
    if (!resume_deadline_) {
      resume_deadline_ = Clock::now() + kResumeTimeout;
    } else if (Clock::now() < *resume_deadline_ && !*interrupted_) {
      if (attempt == 1) report_failure("the connection was lost; trying to resume the session");
      std::this_thread::sleep_for(kRetryInterval);
    } else {
      break;
    }
    try {
      return connect();
    } catch (const SessionRejectedError& rejection) {
      drop_connection(rejection.error.message);
      if (!is_overloaded(rejection.error)) break;
    } catch (const std::runtime_error& error) {
      drop_connection(error.what());
    }
  }
  throw std::runtime_error("the connection was lost, and the session cannot be resumed: " +
                           disconnect_reason_);
}

void ResumableSession::send_message(std::string_view message) {
  try {
    if (socket_) socket_->send_message(message);
  } catch (const std::runtime_error& error) {
    drop_connection(error.what());
  }
}

std::optional<Reply> ResumableSession::receive_event() {
  if (!socket_) return std::nullopt;
  std::string_view frame;
  try {
    frame = socket_->receive_message();
  } catch (const std::runtime_error& error) {
    drop_connection(error.what());
    return std::nullopt;
  }
  Reply event = parse_reply(frame);
  last_seq_ = event.seq;
  return event;
}

void ResumableSession::drop_connection(std::string reason) {
  if (socket_) socket_->disconnect();
  socket_.reset();
  disconnect_reason_ = std::move(reason);
}

// Called from SessionSocket::receive_message(), which propagates a send failure.
void ResumableSession::cancel_if_interrupted() {
  if (!socket_ || !cancellable_id_ || !*interrupted_) return;
  std::string cancel = R"({"op":"cancel","target":)" + std::to_string(*cancellable_id_);
  cancellable_id_.reset();
  assign_id(cancel);
  socket_->send_message(cancel);
}

// No thread answers the server's pings while the REPL waits for input, so send unsolicited pongs.
void ResumableSession::run_keep_alive_loop(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  const auto is_stopped = [&] { return stop.stop_requested(); };
  while (!stopped.wait_for(lock, stop, kKeepAliveInterval, is_stopped)) {
    if (socket_) socket_->send_keep_alive();
  }
}

}  // namespace resolvent::cli
