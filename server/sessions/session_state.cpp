#include "server/sessions/session_state.hpp"

#include <ranges>

#include "engine/solver/session/rebase.hpp"

namespace resolvent::server {

SessionState::SessionState(QueryService& service, std::shared_ptr<PendingCalls> calls,
                           VersionPtr theory)
    : service_(service), memory_limit_(service.get_budget().get_query_limit(std::nullopt)) {
  Session session(service.get_program(theory), make_session_options());
  generations_.push_back({{std::move(session), std::move(calls), std::move(theory)}});
}

SessionOptions SessionState::make_session_options() const {
  SessionOptions options = service_.get_budget().get_restore_options(memory_limit_);
  options.is_rebasable = true;
  return options;
}

bool SessionState::is_empty() {
  return !get_current().theory && queries_.empty() && get_current().session.is_empty();
}

std::size_t SessionState::get_memory_used() const {
  std::size_t size = 0;
  for (const Generation& generation : generations_) {
    size += generation.shared.session.get_memory_used();
  }
  return size;
}

std::size_t SessionState::update_memory_limit(std::optional<std::size_t> memory_mb) {
  if (!memory_mb) return memory_limit_;
  const std::size_t limit = service_.get_budget().get_query_limit(memory_mb);
  if (limit > memory_limit_) has_new_settings_ = true;
  memory_limit_ = std::max(memory_limit_, limit);
  return limit;
}

void SessionState::set_pinned_version(std::uint64_t version) {
  if (std::exchange(pinned_version_, version) != version) has_new_settings_ = true;
}

void SessionState::rebase(VersionPtr version) {
  SharedSession& current = get_current();
  Session session = rebase_session(current.session, version->program, make_session_options());
  generations_.push_back({{std::move(session), current.calls, std::move(version)}});
  needs_record_ = true;
  remove_unused_generations();
  forward_changes_to_current();
}

void SessionState::forward_changes_to_current() {
  for (Generation& generation : generations_ | std::views::take(generations_.size() - 1)) {
    forward_changes(generation.shared.session, &get_current().session);
  }
}

void SessionState::remove_unused_generations() {
  for (auto next = generations_.begin(); &*next != &generations_.back();) {
    const auto generation = next++;
    if (generation->query_count != 0) continue;
    // It may be the last owner of a large version.
    service_.get_scheduler().discard(std::make_shared<Generation>(std::move(*generation)));
    generations_.erase(generation);
    needs_record_ = true;
  }
}

SessionState::SessionQuery& SessionState::add_query() {
  ++generations_.back().query_count;
  return queries_.emplace_back(++last_query_id_, "", &generations_.back());
}

SessionState::SessionQuery& SessionState::find_query(const std::optional<std::string>& cursor) {
  for (SessionQuery& query : queries_ | std::views::reverse) {
    if (!cursor || query.cursor == *cursor) return query;
  }
  throw protocol::Error{protocol::ErrorCode::CursorGone,
                        cursor ? "no open query has this cursor" : "the session has no open query"};
}

void SessionState::remove_query(const SessionQuery& query) {
  if (query.is_stored) closed_query_ids_.push_back(query.id);
  --query.generation->query_count;
  queries_.erase(queries_.begin() + (&query - queries_.data()));
  remove_unused_generations();
}

void SessionState::skip_cleanup() {
  for (const SessionQuery& query : queries_) {
    if (query.execution) query.execution->skip_cleanup();
  }
}

}  // namespace resolvent::server
