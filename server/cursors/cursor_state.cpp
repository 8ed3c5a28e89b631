#include "server/cursors/cursor_state.hpp"

#include <format>

namespace resolvent::server {
namespace {

// Everything before the fingerprint opens in every later release, and so do log entries.
constexpr std::uint64_t kFormat = 1;

// Returns null if the image is for another engine.
std::unique_ptr<QueryExecution> restore_execution(RecordReader& reader, const VersionPtr& theory,
                                                  StateRepository& repository,
                                                  QueryService& service) try {
  if (reader.read_utf8() != repository.get_fingerprint()) return nullptr;
  const Program& parent = service.get_program(theory);
  std::shared_ptr<const CompiledTheory> compiled;
  if (reader.read_bool()) {
    compiled = std::make_shared<const CompiledTheory>(
        CompiledTheory{.parent = parent,
                       .program = repository.get_programs().restore(reader.read_part(), parent)});
  }
  const SessionOptions options = service.get_budget().get_restore_options(reader.read_varint());
  const Session session = restore_session(reader.read_blob(), compiled ? compiled->program : parent,
                                          options, reader.get_externals());
  const QueryImage image{reader.read_blob(), reader.read_blob()};
  return std::make_unique<QueryExecution>(service, image, SharedSession{session, nullptr, theory},
                                          compiled);
} catch (const BadSnapshot& error) {
  if (error.kind() == BadSnapshot::Kind::Damaged) throw;
  return nullptr;
}

std::unique_ptr<QueryExecution> restart_execution(std::string_view text, VersionPtr theory,
                                                  QueryService& service) {
  protocol::Request request = read_request(text, protocol::Route::Solve, service.get_limits());
  if (request.error) {
    throw protocol::Error{protocol::ErrorCode::CursorGone,
                          "cannot run the cursor's query again: " + request.error->message};
  }
  return std::make_unique<QueryExecution>(service, std::move(request), std::move(theory));
}

ResponsePtr make_page(std::uint64_t status, std::string body) {
  return std::make_shared<const Response>(Response{static_cast<unsigned>(status), std::move(body)});
}

}  // namespace

bool CursorState::can_log_position() const {
  return next.execution && next.execution->is_solving() &&
         next.execution->get_required_save(false) == QueryExecution::SaveKind::Position;
}

std::string CursorState::encode_log_entry() const {
  ByteWriter writer;
  writer.write_string(used_cursor);
  writer.write_varint(page->status);
  writer.write_string(page->body);
  writer.write_string(next.cursor);
  next.execution->encode_position(writer);
  writer.end_sections();
  return writer.take_bytes();
}

EncodedRecord CursorState::encode_record(const RecordHandle& handle,
                                         StateRepository& repository) const {
  RecordWriter writer(handle);
  writer.write_varint(kFormat);
  writer.write_string(used_cursor);
  if (!used_cursor.empty()) {
    writer.write_varint(page->status);
    writer.write_blob(page->body);
  }
  writer.write_string(next.cursor);
  if (!next.execution) return std::move(writer).finish();

  QueryExecution& execution = *next.execution;
  const VersionPtr& theory = execution.get_theory();
  repository.write_theory_version(writer, theory);
  writer.write_nested(request->encode(handle));
  const PaginationState& pagination = execution.get_pagination();
  QueryPosition position =
      pagination.is_replaying() ? pagination.replay_target : pagination.position;
  position.output_bytes = std::max(position.output_bytes, pagination.replay_target.output_bytes);
  position.transfer(writer);
  // A query that is still loading has no image.
  writer.write_string(execution.is_solving() ? repository.get_fingerprint() : "");
  if (!execution.is_solving()) return std::move(writer).finish();

  const CompiledTheory* const compiled = execution.get_compiled_theory();
  if (writer.write_bool(compiled != nullptr) && compiled != nullptr) {
    const std::string suffix = theory ? std::format("/{}/{}", theory->name, theory->number) : "";
    writer.write_part(repository.get_programs().save(compiled->program, suffix));
  }
  writer.write_varint(execution.get_memory_limit());
  writer.write_blob(save_session(execution.get_session(), &writer));
  const QueryImage image = execution.encode_image();
  writer.write_blob(image.metadata);
  writer.write_blob(image.machine);
  return std::move(writer).finish();
}

std::unique_ptr<CursorState> CursorState::decode(const LoadedRecord& loaded,
                                                 StateRepository& repository,
                                                 QueryService& service) {
  const Record& record = loaded.record;
  auto state = std::make_unique<CursorState>();
  RecordReader reader(record.body, record);
  reader.read_format(kFormat);
  state->used_cursor = reader.read_utf8();
  if (!state->used_cursor.empty()) {
    const std::uint64_t status = reader.read_varint();
    state->page = make_page(status, reader.read_blob());
  }
  state->next.cursor = reader.read_utf8();
  if (state->next.cursor.empty()) return state;

  const VersionPtr theory = repository.read_theory_version(reader, loaded);
  state->request =
      std::make_unique<OriginalRequest>(reader.read_nested(), service.get_budget().get_account());
  QueryPosition position;
  position.transfer(reader);
  if (!record.log.empty()) {
    ByteReader entry(record.log.back());
    state->used_cursor = entry.read_utf8();
    const std::uint64_t status = entry.read_varint();
    state->page = make_page(status, std::string(entry.read_string()));
    state->next.cursor = entry.read_utf8();
    position.transfer(entry);
    entry.end_sections();
  }
  std::unique_ptr<QueryExecution>& execution = state->next.execution;
  execution = restore_execution(reader, theory, repository, service);
  if (!execution) {
    execution = restart_execution(state->request->decode(record), theory, service);
    execution->get_pagination() = {.replay_target = position, .is_fast = false};
  } else if (!record.log.empty()) {
    execution->fast_forward(position);
  }
  return state;
}

}  // namespace resolvent::server
