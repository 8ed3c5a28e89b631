// Commits a session before its events are sent, and restores it.
#include "server/sessions/server_session.hpp"

namespace resolvent::server {
namespace {

using protocol::Error;

constexpr std::uint64_t kFormat = 2;

}  // namespace

void ServerSession::Header::transfer(auto& codec, std::uint64_t format) {
  codec.transfer_varint(last_call_number);
  codec.transfer_utf8(running_id);
  codec.transfer_utf8(crash_event);
  if (format < 2) return;
  codec.transfer_utf8(last_request_id);
  codec.transfer_varint(ahead_marker);
  codec.end_sections();
}

// A request whose query was saved in progress ends with `more`; any other has changed nothing.
std::string ServerSession::ProgressMark::make_event(Error error) const {
  protocol::EventWriter events;
  if (is_solving) {
    events.end({.status = protocol::Status::More,
                .cursor = cursor,
                .warnings = {std::move(error.message)}});
  } else {
    events.refuse(error);
  }
  return std::move(events.text());
}

// Another replica can only continue from what the store has.
bool ServerSession::must_store_every_event() const {
  return is_store_shared() && get_policy().is_write_through();
}

std::uint64_t ServerSession::get_ahead_marker() const {
  return 1 + get_repository().get_store().get_restore_count();
}

void ServerSession::append_queued_answers() {
  for (const auto& [id, event] : std::exchange(queued_answers_, {})) events_.append(id, event);
}

void ServerSession::release_events() {
  if (!must_store_every_event()) append_queued_answers();
  events_.release_held();
  if (!get_policy().is_write_through()) mark_dirty();
}

Awaitable<std::optional<Error>> ServerSession::flush_events(bool is_forced) {
  is_forced |= std::exchange(needs_flush_, false);
  if (ending_ != Ending::None) co_return std::nullopt;
  const std::uint64_t connection_number = connection_number_;
  const bool is_attaching = is_attach_pending_;
  if (get_policy().is_write_through() || get_status() == Status::Evicted) {
    // Queued answers must survive a rollback, so they join only a commit that has no other events.
    if (!events_.has_held_events()) append_queued_answers();
    may_skip_commit_ = !is_forced && !must_store_every_event();
    is_committing_ = true;
    mark_dirty();
    CommitResult result = co_await commit();
    may_skip_commit_ = is_committing_ = false;
    if (result.status == CommitStatus::Rejected) co_return std::move(result.error);
    if (result.status == CommitStatus::Conflict) end_session(Ending::TakenOver);
    if (result.status == CommitStatus::Failed) {
      drop_connection(SessionConnection::CloseCode::TryAgainLater, result.error.message);
      // The cache retries in the background.
      needs_flush_ = false;
    }
    if (result.status != CommitStatus::Committed) co_return std::nullopt;
  }
  if (is_attaching && connection_number == connection_number_) is_attach_pending_ = false;
  needs_flush_ |= must_store_every_event() && !queued_answers_.empty();
  release_events();
  notify_connection();
  co_return std::nullopt;
}

// Returns to the state in the store, and ends request `id` accordingly.
Awaitable<> ServerSession::roll_back(std::string_view id, Error error,
                                     std::optional<ProgressMark> committed_progress) {
  events_.discard_held();
  evict();
  events_.append(id, committed_progress.value_or(ProgressMark{}).make_event(std::move(error)));
  if (const std::optional<Error> rejection = co_await flush_events(true)) {
    drop_connection(SessionConnection::CloseCode::TryAgainLater, rejection->message);
  }
}

Awaitable<StateWrite> ServerSession::encode(bool needs_record) {
  using SaveKind = SessionState::SaveKind;
  QueryExecution* const running = job_ ? job_->get_execution() : nullptr;
  SessionState* const state = is_provisional_ && !job_->has_loaded() ? nullptr : state_.get();
  const bool is_large = state != nullptr && is_large_state(state->get_memory_used());
  SaveKind kind = needs_record ? SaveKind::Record : SaveKind::None;
  if (state != nullptr && !needs_record) {
    co_await run_encoder(is_large && (may_have_many_changes_ || !is_committing_),
                         [&] { kind = state->collect_changes(running); });
  }
  if (kind == SaveKind::None && may_skip_commit_) co_return StateWrite{};
  std::string changes;
  EncodedRecord encoded_state;
  if (kind == SaveKind::LogEntry || kind == SaveKind::LogEntryWithImages) {
    // An entry is one row, whereas a record is split into parts.
    constexpr std::size_t kMaxLogEntryBytes = 4 * protocol::kMebibyte;
    co_await run_encoder(is_large && kind == SaveKind::LogEntryWithImages,
                         [&] { changes = state->encode_log_entry(running); });
    if (changes.size() > kMaxLogEntryBytes) kind = SaveKind::Record;
  }
  if (state != nullptr && kind == SaveKind::Record) {
    // A stored theory's layers may have to be encoded too.
    co_await run_encoder(is_large || state->get_current().theory, [&] {
      encoded_state = state->encode_record(get_handle(), get_repository(), running);
    });
  }

  if (!is_newly_loaded_) update_header(running);
  StateWrite write{.is_claim = is_attach_pending_ && get_handle().version != 0};
  if (kind == SaveKind::Record) {
    RecordWriter writer(get_handle());
    writer.write_varint(kFormat);
    writer.write_nested(encoded_state);
    events_.encode(writer);
    header_.transfer(writer, kFormat);
    write.content = std::move(writer).finish();
  } else {
    ByteWriter writer;
    writer.write_string(changes);
    events_.encode_unsaved(writer);
    header_.transfer(writer, kFormat);
    write.content = writer.take_bytes();
  }
  co_return write;
}

void ServerSession::update_header(const QueryExecution* running) {
  header_.last_call_number = calls_->get_last_number();
  const bool may_run_ahead =
      connection_ != nullptr && get_policy().is_write_through() && !must_store_every_event();
  header_.ahead_marker = may_run_ahead ? get_ahead_marker() : 0;
  header_.crash_event.clear();
  encoded_progress_.reset();
  if (running == nullptr) return;
  encoded_progress_ = {running->is_solving(), job_->is_kept() ? job_->get_cursor() : ""};
  header_.crash_event = encoded_progress_->make_event(
      {protocol::ErrorCode::Overloaded, "the server stopped during this request"});
}

void ServerSession::on_committed() {
  events_.on_saved();
  committed_progress_ = encoded_progress_;
}

Awaitable<> ServerSession::decode(const LoadedRecord& loaded) {
  const Record& record = loaded.record;
  Header header;
  EventLog events(service_.get_budget().get_account(), service_.get_limits().resume_bytes);
  std::unique_ptr<SessionState> state;
  co_await run_decoder(loaded, [&] {
    RecordReader reader(record.body, record);
    const std::uint64_t format = reader.read_format(kFormat);
    const EncodedRecord encoded_state = reader.read_nested();
    events.decode(reader);
    header.transfer(reader, format);
    std::vector<std::string_view> state_entries;
    for (const std::string& entry : record.log) {
      ByteReader entry_reader(entry);
      const std::string_view changes = entry_reader.read_string();
      if (!changes.empty()) state_entries.push_back(changes);
      events.decode_unsaved(entry_reader);
      header.transfer(entry_reader, kFormat);
    }
    if (encoded_state.body.empty()) return;
    state = SessionState::decode(encoded_state.body, format, state_entries, loaded,
                                 get_repository(), service_, calls_);
  });
  state_ = std::move(state);
  if (has_events_ && record.version == get_handle().version) co_return;
  drop_connection(SessionConnection::CloseCode::TakenOver,
                  "the session was resumed on another server");
  needs_flush_ = false;
  queued_answers_.clear();
  events_ = std::move(events);
  header_ = std::move(header);
  calls_->set_last_number(header_.last_call_number);
  has_events_ = is_newly_loaded_ = true;
}

}  // namespace resolvent::server
