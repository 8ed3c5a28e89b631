#include "server/query/query_job.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;
using protocol::Limits;
using protocol::Status;
using std::chrono::milliseconds;
using Action = SliceResult::Action;

QueryOutcome get_outcome(Status status, const std::optional<Halt>& halt) {
  if (!halt) return status == Status::Done ? QueryOutcome::Done : QueryOutcome::More;
  return static_cast<QueryOutcome>(std::to_underlying(QueryOutcome::FirstHalt) +
                                   std::to_underlying(halt->code));
}

}  // namespace

void QueryJob::set_request(const protocol::Request& request, const protocol::Paging& defaults,
                           bool keep) {
  constexpr std::size_t kDefaultTimeoutMs = 10'000;
  constexpr std::size_t kMaxSummaryBytes = 200;
  paging_ = request.settings.paging;
  summary_.timeout = milliseconds(paging_.timeout_ms.value_or(
      defaults.timeout_ms.value_or(std::min(kDefaultTimeoutMs, service_.get_limits().timeout_ms))));
  deadline_ = arrival_time_ + summary_.timeout;
  suspends_on_timeout_ =
      paging_.suspend_on_timeout.value_or(defaults.suspend_on_timeout.value_or(false));
  is_kept_ = paging_.keeps(keep);
  if (request.use) summary_.use = protocol::valid_prefix(*request.use, kMaxSummaryBytes);
  if (request.op == protocol::Op::Solve) {
    summary_.goal = protocol::valid_prefix(request.goal, kMaxSummaryBytes);
  }
  has_summary_ = true;
}

void QueryJob::set_execution(std::unique_ptr<QueryExecution> execution) {
  execution_ = std::move(execution);
  // A replay may take as long as all earlier pages together.
  if (execution_->get_pagination().is_replaying()) suspends_on_timeout_ = true;
  page_.emplace(*execution_, writer_, service_.get_limits(), paging_, is_kept_);
}

void QueryJob::start(EventLoop& loop) {
  if (execution_ && !is_attached_ && execution_->get_pagination().is_fast) {
    return loop.run_inline(shared_from_this());
  }
  service_.get_scheduler().schedule(shared_from_this(), {.deadline = deadline_});
}

Awaitable<> QueryJob::run(EventLoop& loop) {
  return loop.await_result<void>([this, &loop](Done<void> done) {
    on_finished_ = std::move(done);
    start(loop);
  });
}

void QueryJob::cancel() {
  is_cancelled_ = true;
  if (!has_replied_) service_.get_scheduler().expedite(*this);
}

void QueryJob::interrupt() {
  is_interrupted_ = true;
  if (!has_replied_) service_.get_scheduler().expedite(*this);
}

void QueryJob::stop() {
  is_stopped_ = true;
  interrupt();
}

SliceResult QueryJob::run_slice(const Slice& slice) {
  slice_start_ = service_.get_time();
  SliceResult result;
  try {
    result = run_checked(slice);
  } catch (...) {
    result = reply_with_error(service_.get_errors().convert_current_exception());
  }
  if (!execution_) return result;
  const Clock::duration slice_time = service_.get_time() - slice_start_;
  run_time_ += slice_time;
  execution_->end_slice(slice_time);
  if (!has_replied_) return result;
  // Freeing a large query can take milliseconds. A shared session must wait for that, since the
  // query's cleanup handlers can change it.
  constexpr std::size_t kLargeQueryBytes = 4 * protocol::kMebibyte;
  if (!open_query_.cursor.empty()) {
    open_query_.execution = std::move(execution_);
  } else if (execution_->get_memory_used() > kLargeQueryBytes && execution_->has_own_session()) {
    service_.get_scheduler().discard(std::move(execution_));
  } else if (run_time_ > 1ms && slice.observer != nullptr) {
    slice.observer->on_long_step();
  }
  execution_.reset();
  return result;
}

SliceResult QueryJob::run_checked(const Slice& slice) {
  try {
    if (!execution_) {
      if (is_cancelled_) throw LimitReached{Limit::Cancelled};
      if (slice_start_ >= deadline_) throw LimitReached{Limit::Time};
      prepare();
      if (!execution_) return {Action::Wait, kNever, deadline_};
    }
    const SliceResult result = run_query(slice);
    const std::size_t size = has_replied_ ? 0 : writer_.reply_size();
    if (size > kUncountedBytes) reply_charge_.set(size);
    return result;
  } catch (const LimitReached& reached) {
    return reply_with_halt(halt_for(reached.limit));
  } catch (const protocol::ReplyTooLarge&) {
    return reply_with_halt(make_size_halt());
  } catch (const std::bad_alloc&) {
    return reply_with_halt(halt_for(Limit::Memory));
  }
}

SliceResult QueryJob::run_query(Slice slice) {
  if (!std::exchange(is_attached_, true)) execution_->attach_task(weak_from_this());
  if (is_stopped_ && execution_->has_query() && !execution_->can_suspend()) is_cancelled_ = true;
  const bool is_overdue = slice_start_ >= deadline_;
  const bool must_suspend = is_interrupted_ || (is_overdue && suspends_on_timeout_);
  if (must_suspend && !is_cancelled_ && execution_->can_suspend()) return reply(Status::More);
  slice.cancelled = &is_cancelled_;
  if (is_overdue || is_cancelled_) return halt_now(slice);
  if (is_blocked()) return pause(Action::Wait);

  slice.pause_at = std::min(slice.pause_at, deadline_);
  const auto update_deadline = [&] {
    // A step that cannot pause may finish late, rather than lose a query that is to be suspended.
    const bool has_grace = suspends_on_timeout_ && execution_->can_suspend();
    slice.deadline = deadline_ + milliseconds(has_grace ? service_.get_limits().timeout_ms : 0);
  };
  for (bool is_first = true;; is_first = false) {
    if (!execution_->has_query()) {
      update_deadline();
      execution_->begin_stage(slice);
    }
    if (const std::optional<Status> status = get_page().check_completion()) return reply(*status);
    if (!is_first && Clock::now() >= slice.pause_at) return pause(Action::Requeue);
    update_deadline();
    if (const auto result = handle_progress(get_page().run_query(slice))) return *result;
  }
}

// Lets the engine report the halt, so that the reply says where the query was.
SliceResult QueryJob::halt_now(const Slice& slice) {
  const Limit limit = is_cancelled_ ? Limit::Cancelled : Limit::Time;
  Slice expired = slice;
  expired.deadline = {};
  Progress progress = Progress::Transition;
  while (execution_->has_query() && progress == Progress::Transition) {
    progress = get_page().run_query(expired);
  }
  if (progress != Progress::Halted) throw LimitReached{limit};
  return reply_with_halt(execution_->get_query().halt());
}

std::optional<SliceResult> QueryJob::handle_progress(Progress progress) {
  Query& query = execution_->get_query();
  switch (progress) {
    case Progress::Solution: get_page().add_solution(); return std::nullopt;
    case Progress::Done:
      if (execution_->end_stage()) return std::nullopt;
      has_halted_ = execution_->is_solving() && query.halt().code == Halt::Code::Halted;
      return reply(Status::Done);
    case Progress::Transition: return std::nullopt;
    case Progress::Paused: return pause(Action::Requeue);
    case Progress::Blocked: return pause(Action::Wait);
    case Progress::Sleeping: return pause(Action::Wait, query.wake_time());
    case Progress::Calling: get_page().add_call(); return pause(Action::Wait);
    case Progress::Refused: return reply_with_error(protocol::to_error(query.refusal()));
    case Progress::Halted: break;
  }
  // The last branch's error is listed like any other, although it also closes the query.
  if (!execution_->get_settings().continue_on_error || !execution_->is_solving() ||
      query.halt().code != Halt::Code::Exception) {
    return reply_with_halt(query.halt());
  }
  if (get_page().add_branch_error(query.halt()) && query.is_open()) return reply(Status::More);
  return std::nullopt;
}

SliceResult QueryJob::pause(Action action, Clock::time_point wake_at) {
  if (is_interrupted_ && execution_->can_suspend()) action = Action::Requeue;
  if (should_yield(action == Action::Wait)) action = Action::Finish;
  return {action, wake_at, deadline_};
}

SliceResult QueryJob::reply_with_halt(Halt halt) {
  // The engine does not know the options behind its limits.
  const Limits& limits = service_.get_limits();
  if (halt.code == Halt::Code::MemoryLimit && execution_ &&
      service_.get_budget().get_account().available() < execution_->get_memory_limit()) {
    halt.message = "the query reached its memory_mb, or the remainder of " +
                   describe_limit(limits, &Limits::total_memory_mb);
  }
  if (halt.code == Halt::Code::OutputLimit && halt.message != make_size_halt().message) {
    halt.message = "the output exceeds " + describe_limit(limits, &Limits::output_bytes);
  }
  const bool is_from_program =
      halt.code == Halt::Code::Exception || halt.code == Halt::Code::Halted;
  if (is_from_program && execution_->get_pagination().is_replaying()) throw make_replay_error();
  if (execution_) get_page().set_halt(halt, deadline_);
  halt_ = std::move(halt);
  return reply(Status::Halt);
}

SliceResult QueryJob::reply(Status status) {
  constexpr Clock::duration kFastPageTime = 200us;
  protocol::Ending trailer;
  if (execution_) {
    PaginationState& pagination = execution_->get_pagination();
    if (status == Status::Done && pagination.is_replaying()) throw make_replay_error();
    try {
      get_page().add_effects(deadline_);
    } catch (const protocol::ReplyTooLarge&) {
      if (status != Status::Halt) return reply_with_halt(make_size_halt());
    } catch (const LimitReached& reached) {
      if (status != Status::Halt) return reply_with_halt(halt_for(reached.limit));
    }
    trailer = get_page().take_trailer();
    if (status == Status::More && is_kept_) {
      pagination.is_fast = get_page().has_reached_limit() && !trailer.concurrent &&
                           run_time_ + (service_.get_time() - slice_start_) < kFastPageTime;
      execution_->suspend();
      trailer.cursor = open_query_.cursor = create_cursor();
    }
  } else if (halt_) {
    protocol::append_halt(trailer.error, *halt_, nullptr);
  }
  trailer.status = status;
  trailer.halted = has_halted_;
  trailer.time =
      std::chrono::duration_cast<std::chrono::microseconds>(service_.get_time() - arrival_time_);
  writer_.end(trailer);
  return finish(get_outcome(status, halt_), trailer.statistics.inferences);
}

SliceResult QueryJob::reply_with_error(const protocol::Error& error) {
  constexpr unsigned kBadRequest = 400;
  const bool is_replaying = execution_ && execution_->get_pagination().is_replaying();
  writer_.refuse(is_replaying && http_status(error.code) == kBadRequest ? make_replay_error()
                                                                        : error);
  open_query_.cursor.clear();
  return finish(QueryOutcome::Refused, 0);
}

SliceResult QueryJob::finish(QueryOutcome outcome, std::uint64_t inference_count) {
  const Clock::duration elapsed = service_.get_time() - arrival_time_;
  const std::size_t solution_count = page_ ? page_->get_solution_count() : 0;
  service_.get_metrics().count_query(transport_, outcome, elapsed, solution_count, inference_count);
  if (const Log& log = service_.get_log(); log.is_debugging()) {
    log.debug("query", {{"request_id", format_request_id(request_id_)},
                        {"transport", get_enum_name(kTransportNames, transport_)},
                        {"outcome", get_enum_name(kOutcomeNames, outcome)},
                        {"solutions", solution_count},
                        {"inferences", inference_count},
                        {"time_us", static_cast<std::uint64_t>(elapsed / 1us)}});
  }
  page_.reset();
  reply_charge_.set(0);
  has_loaded_ = execution_ && execution_->has_loaded();
  has_replied_ = true;
  return {Action::Finish};
}

Halt QueryJob::make_size_halt() const {
  return {Halt::Code::OutputLimit,
          "a term exceeds " + describe_limit(service_.get_limits(), &Limits::reply_bytes)};
}

}  // namespace resolvent::server
