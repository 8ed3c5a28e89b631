// Encodes a SessionState as a record and as log entries, and decodes it. In both, the fields up to
// the newest generation's bytes open in every later release; the remainder depends on the
// fingerprint.
#include <ranges>

#include "server/sessions/session_state.hpp"

namespace resolvent::server {
namespace {

using QuerySaveKind = QueryExecution::SaveKind;

// Null for a query that is still loading, which cannot be saved.
QueryExecution* get_saved_execution(const SessionState::SessionQuery& query,
                                    QueryExecution* running) {
  QueryExecution* const execution = query.execution ? query.execution.get() : running;
  return execution != nullptr && execution->is_solving() ? execution : nullptr;
}

}  // namespace

std::size_t SessionState::get_generation_index(const Generation* generation) const {
  const auto newest_first = generations_ | std::views::reverse;
  return std::ranges::distance(newest_first.begin(),
                               std::ranges::find_if(newest_first, [&](const Generation& candidate) {
                                 return &candidate == generation;
                               }));
}

SessionState::SaveKind SessionState::collect_changes(QueryExecution* running) {
  if (running != nullptr && running->is_solving()) running->suspend();
  if (needs_record_) return SaveKind::Record;
  generation_changes_.clear();
  bool has_session_changed = false;
  for (Generation& generation : generations_ | std::views::reverse) {
    std::optional<std::string> changes = save_session_changes(generation.shared.session);
    if (!changes) return SaveKind::Record;
    has_session_changed |= !changes->empty();
    generation_changes_.push_back(std::move(*changes));
  }
  changed_queries_.clear();
  bool has_image = false;
  for (const auto& [index, query] : std::views::enumerate(queries_)) {
    QueryExecution* const execution = get_saved_execution(query, running);
    const QuerySaveKind kind = execution != nullptr
                                   ? execution->get_required_save(has_session_changed)
                                   : QuerySaveKind::None;
    if (kind != QuerySaveKind::None) changed_queries_.emplace_back(index, kind);
    has_image |= kind == QuerySaveKind::Image;
  }
  if (has_image) return SaveKind::LogEntryWithImages;
  return has_session_changed || has_new_settings_ || !closed_query_ids_.empty() ||
                 !changed_queries_.empty()
             ? SaveKind::LogEntry
             : SaveKind::None;
}

std::string SessionState::encode_log_entry(QueryExecution* running) {
  ByteWriter writer;
  writer.transfer_varints(memory_limit_, pinned_version_);
  writer.end_sections();
  for (const std::string& changes : std::exchange(generation_changes_, {})) {
    writer.write_string(changes);
  }
  writer.write_list(closed_query_ids_, [&](std::uint64_t id) { writer.write_varint(id); });
  writer.write_varint(changed_queries_.size());
  for (const auto& [index, kind] : changed_queries_) {
    SessionQuery& query = queries_[index];
    QueryExecution& execution = *get_saved_execution(query, running);
    writer.transfer_varints(query.id, get_generation_index(query.generation));
    writer.write_string(query.cursor);
    if (writer.write_bool(kind == QuerySaveKind::Position)) {
      execution.encode_position(writer);
    } else {
      const QueryImage image = execution.encode_image();
      writer.write_string(image.metadata);
      writer.write_string(image.machine);
    }
    query.is_stored = true;
  }
  has_new_settings_ = false;
  closed_query_ids_.clear();
  return writer.take_bytes();
}

EncodedRecord SessionState::encode_record(const RecordHandle& handle, StateRepository& repository,
                                          QueryExecution* running) {
  if (running != nullptr && running->is_solving()) running->suspend();
  RecordWriter writer(handle);
  const auto write_generation = [&](Generation& generation) {
    repository.write_theory_version(writer, generation.shared.theory);
    writer.write_varint(memory_limit_);
    writer.write_blob(save_session(generation.shared.session, &writer));
  };
  write_generation(generations_.back());
  writer.write_varint(pinned_version_);
  writer.end_sections();
  writer.write_string(repository.get_fingerprint());
  writer.write_varint(generations_.size() - 1);
  std::ranges::for_each(generations_ | std::views::reverse | std::views::drop(1), write_generation);
  for (SessionQuery& query : queries_) {
    QueryExecution* const execution = get_saved_execution(query, running);
    if (execution == nullptr) continue;
    writer.transfer_varints(query.id, get_generation_index(query.generation));
    writer.write_string(query.cursor);
    const QueryImage image = execution->encode_image();
    writer.write_blob(image.metadata);
    writer.write_blob(image.machine);
    query.is_stored = true;
  }
  writer.write_varint(0);
  needs_record_ = has_new_settings_ = false;
  closed_query_ids_.clear();
  generation_changes_.clear();
  return std::move(writer).finish();
}

class SessionState::Decoder {
 public:
  Decoder(SessionState& state, const LoadedRecord& loaded, StateRepository& repository,
          const std::shared_ptr<PendingCalls>& calls)
      : state_(state), loaded_(loaded), repository_(repository), calls_(calls) {}

  void read_record(RecordReader& reader, std::uint64_t format) {
    read_generation(reader);
    if (format >= 2) {
      state_.pinned_version_ = reader.read_varint();
      reader.end_sections();
    }
    // Under another engine the open queries are lost. They cannot run again, since their changes
    // are already in the session.
    has_queries_ = format >= 2 && reader.read_utf8() == repository_.get_fingerprint();
    state_.needs_record_ = !has_queries_;
    if (!has_queries_) return;
    reader.read_list([&] { read_generation(reader); });
    while (const std::uint64_t id = reader.read_varint()) {
      SavedQuery& query = read_query_header(reader, id);
      query.image = {reader.read_blob(), reader.read_blob()};
    }
  }

  void read_log_entry(ByteReader reader) {
    reader.transfer_varints(state_.memory_limit_, state_.pinned_version_);
    reader.end_sections();
    for (Generation* generation : generations_) {
      const std::string_view changes = reader.read_string();
      generation->shared.session.set_memory_limit(state_.make_session_options().memory_limit);
      if (!changes.empty()) restore_session_changes(changes, generation->shared.session);
    }
    if (!has_queries_) return;
    reader.read_list([&] { queries_.erase(reader.read_varint()); });
    reader.read_list([&] {
      SavedQuery& query = read_query_header(reader, reader.read_varint());
      if (reader.read_bool()) {
        query.position.emplace(QueryPosition{}).transfer(reader);
      } else {
        query.image = {std::string(reader.read_string()), std::string(reader.read_string())};
      }
    });
  }

  // All images are restored before any query runs.
  void restore_queries() {
    for (auto& [id, query] : queries_) {
      ++query.generation->query_count;
      state_.last_query_id_ = id;
      state_.queries_.emplace_back(
          id, std::move(query.cursor), query.generation,
          std::make_unique<QueryExecution>(state_.service_, std::exchange(query.image, {}),
                                           query.generation->shared),
          true);
    }
    for (const SessionQuery& query : state_.queries_) {
      const std::optional<QueryPosition>& position = queries_.at(query.id).position;
      if (position) query.execution->fast_forward(*position);
    }
  }

 private:
  struct SavedQuery {
    Generation* generation = nullptr;
    std::string cursor;
    QueryImage image;
    // Set if the query has advanced since its image.
    std::optional<QueryPosition> position;
  };

  void read_generation(RecordReader& reader) {
    VersionPtr theory = repository_.read_theory_version(reader, loaded_);
    state_.memory_limit_ = reader.read_varint();
    Session session = restore_session(reader.read_blob(), state_.service_.get_program(theory),
                                      state_.make_session_options(), reader.get_externals());
    state_.generations_.push_front({{std::move(session), calls_, std::move(theory)}});
    generations_.push_back(&state_.generations_.front());
  }

  SavedQuery& read_query_header(ByteReader& reader, std::uint64_t id) {
    SavedQuery& query = queries_[id];
    query.generation = generations_[reader.read_varint(generations_.size() - 1)];
    query.cursor = reader.read_utf8();
    query.position.reset();
    return query;
  }

  SessionState& state_;
  const LoadedRecord& loaded_;
  StateRepository& repository_;
  const std::shared_ptr<PendingCalls>& calls_;
  // Newest first.
  std::vector<Generation*> generations_;
  std::map<std::uint64_t, SavedQuery> queries_;
  bool has_queries_ = false;
};

std::unique_ptr<SessionState> SessionState::decode(std::string_view body, std::uint64_t format,
                                                   std::span<const std::string_view> entries,
                                                   const LoadedRecord& loaded,
                                                   StateRepository& repository,
                                                   QueryService& service,
                                                   const std::shared_ptr<PendingCalls>& calls) {
  std::unique_ptr<SessionState> state(new SessionState(service));
  Decoder decoder(*state, loaded, repository, calls);
  RecordReader reader(body, loaded.record);
  decoder.read_record(reader, format);
  for (const std::string_view entry : entries) decoder.read_log_entry(ByteReader(entry));
  decoder.restore_queries();
  state->forward_changes_to_current();
  return state;
}

}  // namespace resolvent::server
