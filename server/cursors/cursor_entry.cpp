#include "server/cursors/cursor_entry.hpp"

#include "server/cursors/page_job.hpp"
#include "server/query/inspection.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::server {
namespace {

using protocol::Error;
using protocol::ErrorCode;
using Operation = CursorRequest::Operation;

class NextJob final : public PageJob {
 public:
  NextJob(QueryService& service, const CursorRequest& request, std::string_view entry_id,
          std::unique_ptr<QueryExecution> execution)
      : PageJob(service, request.request_id, request.arrival_time), entry_id_(entry_id) {
    set_request({.op = protocol::Op::Next, .settings = {request.paging}},
                execution->get_settings().paging, true);
    set_execution(std::move(execution));
  }

 private:
  std::string create_cursor() override { return entry_id_ + new_secret(); }

  std::string entry_id_;
};

}  // namespace

Error make_cursor_gone_error() {
  return {ErrorCode::CursorGone, "the cursor is unknown, released, expired or too old"};
}

CursorEntry::CursorEntry(StateCache& cache, CursorRegistry& registry, std::string key,
                         std::unique_ptr<CursorState> state)
    : PersistentState(cache, std::move(key), state ? Status::Dirty : Status::Evicted),
      registry_(registry),
      state_(std::move(state)) {
  if (state_) update_counts(true, 0);
}

CursorEntry::~CursorEntry() {
  if (state_ && state_->next.execution && get_status() == Status::Clean) {
    state_->next.execution->skip_cleanup();
  }
}

void CursorEntry::enqueue(std::shared_ptr<CursorRequest> request) {
  if (job_ && request->operation == Operation::Release &&
      matches_secret(request->cursor, state_->used_cursor)) {
    job_->cancel();
  }
  requests_.push_back(std::move(request));
  activate();
}

void CursorEntry::interrupt(const CursorRequest& request) {
  if (job_ && requests_.front().get() == &request) job_->interrupt();
}

Awaitable<> CursorEntry::serve_next() {
  const std::shared_ptr<CursorRequest> request = requests_.front();
  ResponsePtr response;
  try {
    while (!response) response = co_await serve(*request);
  } catch (const Error& error) {
    response = make_error_response(error);
    const bool is_unknown = error.code == ErrorCode::CursorGone || get_handle().version == 0;
    if (!state_ && is_unknown) remove_from_memory();
  }
  requests_.pop_front();
  request->sink->respond(std::move(response));
}

Awaitable<ResponsePtr> CursorEntry::serve(const CursorRequest& request) {
  if (request.operation == Operation::Open) {
    co_return co_await commit_page(std::exchange(state_->page, nullptr));
  }
  if (has_expired()) {
    is_store_shared() ? remove_from_memory() : remove();
    throw make_cursor_gone_error();
  }
  const auto names_unused_cursor = [&] {
    return state_->next.execution && matches_secret(request.cursor, state_->next.cursor);
  };
  // Another server may have advanced the query. For a new page, the commit would detect that.
  if (is_store_shared() && get_status() == Status::Clean &&
      !(request.operation == Operation::Next && names_unused_cursor())) {
    evict();
  }
  if (!state_) co_await load(make_cursor_gone_error());
  const bool is_retry = matches_secret(request.cursor, state_->used_cursor);
  if (!is_retry && !names_unused_cursor()) throw make_cursor_gone_error();
  record_use();

  if (request.operation == Operation::Release) {
    if (get_handle().version != 0) co_await get_repository().erase(get_loop(), get_key());
    release_memory(false);
    remove_from_memory();
    co_return std::make_shared<const Response>(Response{kNoContent});
  }
  if (request.operation == Operation::Next) {
    // Not a conditional expression: GCC 16 evaluates a co_await in either of its branches.
    if (is_retry) co_return state_->page;
    co_return co_await run_page(request);
  }
  if (is_retry) {
    throw Error{ErrorCode::CursorGone,
                "the cursor has already been used; inspect the 'cursor' of the latest page"};
  }
  std::string members;
  co_await run_off_loop(false, [&] {
    members = inspect_query(*state_->next.execution, registry_.get_service().get_limits());
  });
  co_return std::make_shared<const Response>(Response{.body = "{" + members + "}\n"});
}

Awaitable<ResponsePtr> CursorEntry::run_page(const CursorRequest& request) {
  if (request.error) throw Error(*request.error);
  const auto job = std::make_shared<NextJob>(registry_.get_service(), request,
                                             get_key().substr(kKeyPrefix.size()),
                                             std::move(state_->next.execution));
  state_->used_cursor = std::exchange(state_->next.cursor, {});
  state_->page.reset();
  job_ = job;
  if (request.is_abandoned) job->interrupt();
  co_await job->run(get_loop());
  job_.reset();
  state_->page = job->take_page();
  state_->next = job->take_open_query();
  if (!state_->next.execution) state_->request.reset();
  record_use();
  mark_dirty();
  co_return co_await commit_page(state_->page);
}

Awaitable<ResponsePtr> CursorEntry::commit_page(ResponsePtr page) {
  if (get_policy().is_write_through()) {
    CommitResult result = co_await commit();
    // The page is discarded, so the record remains the only truth and its cursor stays unused.
    if (result.status != CommitStatus::Committed) evict();
    if (result.status == CommitStatus::Conflict && get_handle().version != 0) co_return nullptr;
    if (result.status != CommitStatus::Committed) throw std::move(result.error);
  }
  update_counts();
  co_return page;
}

bool CursorEntry::is_large() const {
  const QueryExecution* const execution = state_->next.execution.get();
  return is_large_state((execution != nullptr ? execution->get_memory_used() : 0) +
                        (state_->page ? state_->page->body.size() : 0));
}

Awaitable<StateWrite> CursorEntry::encode(bool needs_record) {
  // A state that is about to be evicted would have to be replayed for every request.
  if (!needs_record && !is_store_shared() && get_policy().retains_saved_states() &&
      state_->can_log_position()) {
    co_return StateWrite{state_->encode_log_entry()};
  }
  StateWrite write;
  // A first record also has the request, and perhaps a theory or its layers to encode.
  co_await run_encoder(is_large() || get_handle().version == 0, [&] {
    write.content = state_->encode_record(get_handle(), get_repository());
  });
  co_return write;
}

Awaitable<> CursorEntry::decode(const LoadedRecord& loaded) {
  std::unique_ptr<CursorState> state;
  co_await run_decoder(loaded, [&] {
    state = CursorState::decode(loaded, get_repository(), registry_.get_service());
  });
  state_ = std::move(state);
  update_counts();
}

void CursorEntry::on_committed() {
  if (state_->request) state_->request->on_saved();
}

void CursorEntry::release_memory(bool is_stored) {
  if (!state_) return;
  if (is_stored && state_->next.execution) state_->next.execution->skip_cleanup();
  registry_.get_service().get_scheduler().discard(std::move(state_));
}

// A load would start again after each restore, and so might never finish.
bool CursorEntry::can_evict() const {
  const QueryExecution* const execution = state_->next.execution.get();
  return execution == nullptr || !execution->has_query() || execution->is_solving();
}

// In a shared store, only the record says where a cursor is.
Clock::duration CursorEntry::get_evict_delay() const {
  return is_store_shared() ? Clock::duration::zero() : get_policy().get_evict_delay();
}

void CursorEntry::update_counts() {
  constexpr std::size_t kEntryOverheadBytes = 512;
  const bool is_open = state_->next.execution != nullptr;
  update_counts(is_open, is_open ? 0 : state_->page->body.size() + kEntryOverheadBytes);
}

void CursorEntry::update_counts(bool is_open, std::size_t retry_bytes) {
  if (std::exchange(is_open_, is_open) != is_open) registry_.open_count_ += is_open ? 1 : -1;
  if (retry_bytes == retry_bytes_) return;
  if (retry_bytes_ != 0) registry_.remove_retry_page(retry_position_);
  retry_bytes_ = retry_bytes;
  if (retry_bytes == 0) return;
  retry_position_ = registry_.add_retry_page(
      std::static_pointer_cast<CursorEntry>(shared_from_this()), retry_bytes);
}

}  // namespace resolvent::server
