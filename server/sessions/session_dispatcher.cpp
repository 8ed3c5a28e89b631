// The operations of a session, which its coroutine runs one at a time.
#include "server/query/inspection.hpp"
#include "server/sessions/server_session.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::server {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Limits;
using protocol::Op;

Awaitable<> ServerSession::serve_request(QueuedRequest queued) {
  const std::string id = queued.request.id;
  is_serving_ = true;
  may_have_many_changes_ = false;
  header_.running_id = id;
  if (id != "null") header_.last_request_id = id;
  protocol::EventWriter events;
  std::optional<Error> rejection;
  try {
    rejection = co_await dispatch(queued, events);
  } catch (...) {
    events.refuse(service_.get_errors().convert_current_exception());
  }
  if (std::exchange(is_provisional_, false) && !job_->has_loaded()) reset_state();
  job_.reset();
  record_use();
  header_.running_id.clear();
  // The store must stop listing the request as running.
  const std::optional<ProgressMark> committed_progress = std::exchange(committed_progress_, {});
  if (!rejection) {
    events_.append(id, events.text());
    rejection = co_await flush_events(committed_progress.has_value());
  }
  if (rejection) co_await roll_back(id, std::move(*rejection), committed_progress);
  is_serving_ = false;
}

Awaitable<std::optional<Error>> ServerSession::dispatch(QueuedRequest& queued,
                                                        protocol::EventWriter& events) {
  protocol::Request& request = queued.request;
  if (request.error) throw std::move(*request.error);
  if (request.op != Op::Reset && request.op != Op::Close) {
    if (std::optional<Error> error = admission_.get_overload_error()) throw std::move(*error);
  }
  if (request.op == Op::Solve || request.op == Op::Consult) co_return co_await start_query(queued);
  if (!state_ && request.op != Op::Reset) {
    state_ = std::make_unique<SessionState>(service_, calls_, nullptr);
  }
  if (request.op == Op::Next || request.op == Op::Step) co_return co_await continue_query(queued);

  protocol::Ending trailer;
  if (request.op == Op::Reset) {
    reset_state();
  } else if (request.op == Op::Provide) {
    co_await run_off_loop(
        false, [&] { state_->get_current().session.provide(request.name, request.arity); });
  } else if (SessionState::SessionQuery& query = state_->find_query(request.cursor);
             request.op == Op::Close) {
    Session session = query.generation->shared.session;
    co_await run_off_loop(false, [&] { query.execution.reset(); });
    if (session.has_output()) events.add_output(session.take_output());
    state_->remove_query(query);
  } else {
    trailer = {.status = protocol::Status::More, .cursor = query.cursor};
    co_await run_off_loop(false, [&] {
      trailer.inspection = inspect_query(*query.execution, service_.get_limits());
    });
  }
  events.end(trailer);
  co_return std::nullopt;
}

void ServerSession::reset_state() {
  release_memory(false);
  replace_state();
}

// Moves the session to the version of its stored theory that `request` must see.
Awaitable<> ServerSession::select_theory(const protocol::Request& request) {
  const bool is_empty = !state_ || state_->is_empty();
  const VersionPtr current = is_empty ? nullptr : state_->get_current().theory;
  if (request.use && !is_empty && (!current || current->name != *request.use)) {
    throw Error{ErrorCode::Conflict, current ? "the session uses the stored theory " +
                                                   protocol::in_quotes(current->name) +
                                                   "; send 'reset' first"
                                             : "'use' needs an empty session; send 'reset' first"};
  }
  if (!current && !request.use) co_return;

  const std::string& name = current ? current->name : *request.use;
  const std::uint64_t pinned = request.use ? request.version : state_->get_pinned_version();
  // On a replica that lags, the session must not go back to an earlier version.
  const std::uint64_t min_version =
      std::max(request.min_version, current && pinned == 0 ? current->number : 0);
  TheoryService& theories = service_.get_theories();
  VersionPtr version = theories.find_version(name, min_version, pinned);
  if (!version) {
    version = co_await get_loop().await_result<VersionPtr>([&](Done<VersionPtr> done) {
      theories.fetch_version(name, min_version, pinned, std::move(done));
    });
  }
  if (!current) {
    auto state = std::make_unique<SessionState>(service_, calls_, std::move(version));
    release_memory(false);
    state_ = std::move(state);
    is_provisional_ = true;
  } else if (version->number != current->number) {
    co_await run_off_loop(is_large_state(state_->get_memory_used()),
                          [&] { state_->rebase(version); });
  }
}

Awaitable<std::optional<Error>> ServerSession::start_query(QueuedRequest& queued) {
  protocol::Request& request = queued.request;
  const protocol::QuerySettings settings = request.settings;
  const bool is_solve = request.op == Op::Solve;
  // First, so that a `cancel` or a lost connection reaches the request while it waits.
  job_ = std::make_shared<SessionJob>(service_, request, protocol::Paging{},
                                      is_solve && settings.keep.value_or(true), queued.arrival_time,
                                      new_secret());
  const bool is_kept = is_solve && job_->is_kept();
  if (is_kept && state_ && state_->get_query_count() >= service_.get_limits().session_queries) {
    throw overloaded(service_.get_limits(), &Limits::session_queries);
  }
  co_await select_theory(request);
  if (!state_) state_ = std::make_unique<SessionState>(service_, calls_, nullptr);
  const std::optional<std::uint64_t> pinned_version =
      request.use && !is_solve ? std::optional(request.version) : std::nullopt;
  const std::size_t memory_limit = state_->update_memory_limit(settings.memory_mb);
  job_->set_execution(std::make_unique<QueryExecution>(service_, std::move(request),
                                                       state_->get_current(), memory_limit));
  std::optional<Error> rejection = co_await run_job(is_kept ? &state_->add_query() : nullptr);
  if (pinned_version && job_->has_loaded()) state_->set_pinned_version(*pinned_version);
  co_return rejection;
}

Awaitable<std::optional<Error>> ServerSession::continue_query(QueuedRequest& queued) {
  SessionState::SessionQuery& query = state_->find_query(queued.request.cursor);
  const protocol::QuerySettings& settings = query.execution->get_settings();
  if (queued.request.op == Op::Step && settings.trace == 0) {
    throw Error{ErrorCode::BadRequest, "'step' needs a query that was started with 'trace'"};
  }
  job_ = std::make_shared<SessionJob>(service_, queued.request, settings.paging, true,
                                      queued.arrival_time, new_secret());
  job_->set_execution(std::move(query.execution));
  return run_job(&query);
}

Awaitable<std::optional<Error>> ServerSession::run_job(SessionState::SessionQuery* query) {
  // The job runs for at least this multiple of the time that each commit pauses it.
  constexpr int kRunTimePerCommitTime = 4;
  // A request that ends within this time needs at most one commit.
  constexpr std::chrono::milliseconds kFirstYieldDelay{10};
  if (get_policy().is_write_through()) job_->defer_yield(service_.get_time() + kFirstYieldDelay);
  if (query != nullptr) query->cursor = job_->get_cursor();
  std::optional<Error> rejection;
  for (;;) {
    job_->set_blocked(events_.is_full());
    const Clock::duration previous_run_time = job_->get_run_time();
    co_await job_->run(get_loop());
    may_have_many_changes_ =
        job_->get_run_time() - previous_run_time > std::chrono::milliseconds(1);
    if (!rejection) events_.append(header_.running_id, job_->get_events().text());
    job_->get_events().clear();
    if (job_->has_replied()) break;
    if (rejection) continue;
    const Clock::time_point start = service_.get_time();
    // The store must know how to end the request, but need not have its events if it changes
    // nothing.
    const bool is_solving = job_->get_execution()->is_solving();
    rejection = co_await flush_events(!committed_progress_ ||
                                      committed_progress_->is_solving != is_solving);
    if (rejection) job_->cancel();
    const Clock::time_point now = service_.get_time();
    job_->defer_yield(now + kRunTimePerCommitTime * (now - start));
  }
  if (query != nullptr) {
    query->execution = job_->take_open_query().execution;
    if (!query->execution) state_->remove_query(*query);
  }
  co_return rejection;
}

}  // namespace resolvent::server
