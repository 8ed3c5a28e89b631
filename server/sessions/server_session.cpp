#include "server/sessions/server_session.hpp"

namespace resolvent::server {
namespace {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Limits;
using protocol::Op;
using CloseCode = SessionConnection::CloseCode;

}  // namespace

Error make_session_gone_error() {
  return {ErrorCode::CursorGone, "the session is unknown, ended or expired"};
}

ServerSession::ServerSession(StateCache& cache, QueryService& service,
                             const AdmissionController& admission, KeyedExecutor& parser_executor,
                             std::string key, bool is_new)
    : PersistentState(cache, std::move(key), is_new ? Status::Dirty : Status::Evicted),
      service_(service),
      admission_(admission),
      parser_executor_(parser_executor),
      events_(service.get_budget().get_account(), service.get_limits().resume_bytes),
      backlog_charge_(service.get_budget().get_buffer_account()),
      has_events_(is_new) {}

ServerSession::~ServerSession() {
  if (state_) state_->skip_cleanup();
}

bool ServerSession::has_work() const {
  if (!open_requests_.empty()) return true;
  if (get_status() == Status::Removed) return false;
  return ending_ != Ending::None || needs_flush_ || (!backlog_.empty() && !events_.is_full());
}

Awaitable<> ServerSession::serve_next() {
  if (ending_ != Ending::None && get_status() != Status::Removed) {
    co_return ending_ == Ending::Closed ? remove() : remove_from_memory();
  }
  if (!open_requests_.empty()) {
    Result<void> result;
    try {
      if (ending_ == Ending::Closed) throw make_session_gone_error();
      ending_ = Ending::None;
      if (get_status() == Status::Clean && is_store_shared()) evict();
      if (!has_events_ || (get_status() == Status::Evicted && is_store_shared())) {
        co_await load(make_session_gone_error());
      }
    } catch (...) {
      result = std::unexpected(service_.get_errors().convert_current_exception());
    }
    for (const OpenRequest& request : std::exchange(open_requests_, {})) {
      result ? finish_open(request) : request.on_opened(std::unexpected(result.error()));
    }
  } else if (needs_flush_) {
    if (const std::optional<Error> error = co_await flush_events(true)) {
      drop_connection(CloseCode::TryAgainLater, error->message);
      needs_flush_ = false;
    }
  } else if (protocol::Request& request = backlog_.front().request;
             get_status() == Status::Evicted && !request.error && request.op != Op::Reset) {
    try {
      co_await load({ErrorCode::CursorGone, "the session is no longer in the store"});
    } catch (...) {
      const Error error = service_.get_errors().convert_current_exception();
      if (!backlog_.empty()) backlog_.front().request.error = error;
    }
  } else {
    co_await serve_request(dequeue(backlog_.begin()));
  }
  notify_connection();
}

void ServerSession::open(std::uint64_t sequence, OnOpened on_opened) {
  OpenRequest request{sequence, std::move(on_opened)};
  // With a shared store, another server may have had the session while it was idle here.
  const bool is_current = !is_store_shared() || is_serving_ || get_handle().version == 0;
  if (has_events_ && ending_ == Ending::None && is_current) return finish_open(request);
  open_requests_.push_back(std::move(request));
  activate();
}

void ServerSession::finish_open(const OpenRequest& request) {
  if (has_expired()) return request.on_opened(std::unexpected(make_session_gone_error()));
  if (is_newly_loaded_ && header_.ahead_marker == get_ahead_marker() &&
      request.sequence > events_.get_sequence()) {
    events_.reset(request.sequence);
  }
  if (events_.can_rewind(request.sequence)) {
    return request.on_opened(std::static_pointer_cast<ServerSession>(shared_from_this()));
  }
  request.on_opened(std::unexpected(
      Error{ErrorCode::CursorGone,
            "the session does not have the events after this 'after': they are beyond " +
                describe_limit(service_.get_limits(), &Limits::resume_bytes) +
                ", were never sent, or are not in the store"}));
}

void ServerSession::attach(SessionConnection& connection, std::uint64_t sequence) {
  drop_connection(CloseCode::TakenOver, "the session was resumed on another connection");
  connection_ = &connection;
  events_.rewind(sequence);
  if (std::exchange(is_newly_loaded_, false)) {
    events_.append(std::exchange(header_.running_id, {}), std::exchange(header_.crash_event, {}));
  }
  hello_event_ = protocol::hello_event(get_key().substr(kKeyPrefix.size()), events_.get_sequence(),
                                       header_.last_request_id);
  is_attach_pending_ = true;
  request_flush();
}

void ServerSession::detach() {
  connection_ = nullptr;
  ++connection_number_;
  while (!backlog_.empty()) dequeue(backlog_.begin());
  if (job_) job_->interrupt();
  request_flush();
}

void ServerSession::request_flush() {
  record_use();
  needs_flush_ = true;
  if (job_ && connection_ != nullptr) job_->request_yield();
  activate();
}

void ServerSession::drop_connection(CloseCode code, std::string_view reason) {
  SessionConnection* const connection = connection_;
  if (connection == nullptr) return;
  detach();
  connection->on_detached(code, reason);
}

void ServerSession::close() {
  detach();
  end_session(Ending::Closed);
}

void ServerSession::on_claimed(RecordVersion version) {
  // A commit in progress is either this claim, or about to fail.
  if (has_events_ && !is_committing_ && get_handle().version < version) {
    end_session(Ending::TakenOver);
  }
}

void ServerSession::end_session(Ending ending) {
  if (ending_ == Ending::None) ending_ = ending;
  if (job_) job_->cancel();
  if (is_attach_pending_) {
    drop_connection(CloseCode::TryAgainLater, "another server was still saving the session");
  }
  drop_connection(CloseCode::TakenOver, "the session was resumed on another server");
  activate();
}

void ServerSession::on_removed() {
  has_events_ = false;
  drop_connection(CloseCode::TakenOver, "the session was resumed on another server");
}

void ServerSession::release_memory(bool is_stored) {
  if (!state_) return;
  if (is_stored) state_->skip_cleanup();
  service_.get_scheduler().discard(std::move(state_));
}

void ServerSession::stop() {
  while (!backlog_.empty()) {
    answer(dequeue(backlog_.begin()).request.id,
           Error{ErrorCode::Overloaded, "the server is shutting down"});
  }
  if (job_) job_->stop();
}

bool ServerSession::is_idle() const {
  return !is_serving_ && !is_parsing_ && backlog_.empty() && queued_answers_.empty() &&
         hello_event_.empty() && events_.is_drained();
}

bool ServerSession::can_receive() const {
  // Backpressure on a client that reads none of its answers.
  constexpr std::size_t kMaxUnreadAnswers = 1000;
  return !is_parsing_ && unread_answer_count_ < kMaxUnreadAnswers;
}

void ServerSession::receive(std::string_view message) {
  MemoryBudget& budget = service_.get_budget();
  const Clock::time_point now = service_.get_time();
  if (message.size() <= kSmallRequestBytes) {
    return enqueue({budget.parse_request(message, protocol::Route::Session), now, message.size()});
  }
  is_parsing_ = true;
  Charge charge(budget.get_buffer_account());
  charge.set(message.size());
  auto parse = [this, self = shared_from_this(), text = std::string(message), now,
                number = connection_number_, charge = std::move(charge)](auto&&... /*slice*/) {
    QueuedRequest queued{service_.get_budget().parse_request(text, protocol::Route::Session), now,
                         text.size()};
    get_loop().post([this, self, number, queued = std::move(queued)]() mutable {
      is_parsing_ = false;
      if (number == connection_number_) enqueue(std::move(queued));
      notify_connection();
    });
  };
  message.size() > kLargeRequestBytes ? parser_executor_.post(std::move(parse))
                                      : service_.get_scheduler().post(std::move(parse));
}

void ServerSession::enqueue(QueuedRequest queued) {
  // The backlog may hold this many times --max-request-bytes.
  constexpr std::size_t kBacklogSizeFactor = 4;
  protocol::Request& request = queued.request;
  const Limits& limits = service_.get_limits();
  record_use();
  if (request.op == Op::Reply && request.call != 0) {
    calls_->add_reply(std::move(request));
    if (job_) job_->wake();
  } else if (request.op == Op::Reply || request.op == Op::Cancel) {
    request.error ? answer(request.id, *request.error) : cancel_request(request);
  } else if (backlog_.size() >= limits.session_backlog) {
    answer(request.id, overloaded(limits, &Limits::session_backlog));
  } else if (backlog_bytes_ >= kBacklogSizeFactor * limits.request_bytes) {
    answer(request.id,
           Error{ErrorCode::Overloaded, "the requests waiting in this session hold " +
                                            std::to_string(kBacklogSizeFactor) + " times " +
                                            describe_limit(limits, &Limits::request_bytes)});
  } else if (!backlog_.empty() && service_.get_budget().is_low()) {
    answer(request.id, overloaded(limits, &Limits::total_memory_mb));
  } else {
    queued.size = std::max(queued.size, request.bytes());
    backlog_bytes_ += queued.size;
    backlog_charge_.add(sizeof queued + queued.size);
    backlog_.push_back(std::move(queued));
    activate();
  }
}

ServerSession::QueuedRequest ServerSession::dequeue(Backlog::iterator position) {
  QueuedRequest queued = std::move(*position);
  backlog_.erase(position);
  backlog_bytes_ -= queued.size;
  backlog_charge_.set(backlog_.size() * sizeof queued + backlog_bytes_);
  return queued;
}

// A target that has already ended is no error, since the client cannot know that in time.
void ServerSession::cancel_request(const protocol::Request& request) {
  const auto queued = std::ranges::find_if(backlog_, [&](const QueuedRequest& candidate) {
    return !request.target || candidate.request.id == *request.target;
  });
  if (job_ && !job_->has_replied() &&
      request.target.value_or(header_.running_id) == header_.running_id) {
    job_->cancel();
  } else if (queued != backlog_.end()) {
    protocol::Ending trailer{protocol::Status::Halt};
    protocol::append_halt(trailer.error, {Halt::Code::Cancelled, "the request was cancelled"},
                          nullptr);
    answer(dequeue(queued).request.id, trailer);
  }
  answer(request.id, protocol::Ending{});
}

void ServerSession::answer(std::string_view id, const Error& error) {
  protocol::EventWriter events;
  events.refuse(error);
  queue_answer(id, std::move(events.text()));
}

void ServerSession::answer(std::string_view id, const protocol::Ending& trailer) {
  protocol::EventWriter events;
  events.end(trailer);
  queue_answer(id, std::move(events.text()));
}

void ServerSession::queue_answer(std::string_view id, std::string event) {
  ++unread_answer_count_;
  queued_answers_.emplace_back(id, std::move(event));
  if (must_store_every_event()) return request_flush();
  if (!events_.has_held_events()) release_events();
}

void ServerSession::take_frames(std::string& frames) {
  if (is_attach_pending_) return;
  if (!hello_event_.empty()) append_text_frame(frames, std::exchange(hello_event_, {}));
  if (queued_answers_.empty()) unread_answer_count_ = 0;
  const bool was_full = events_.is_full();
  events_.take_frames(frames);
  if (!was_full) return;
  if (job_) job_->set_blocked(events_.is_full());
  activate();
}

void ServerSession::notify_connection() {
  if (connection_ != nullptr) connection_->on_session_changed();
}

}  // namespace resolvent::server
