// The engine's side of a WebSocket session: its clauses, flags and open queries.
#pragma once

#include <list>

#include "server/persistence/state_repository.hpp"
#include "server/query/query_execution.hpp"

namespace resolvent::server {

// Used by one thread at a time.
//
// An open query keeps the version of the stored theory that it started on. So there is one engine
// session, a generation, for each version in use. New queries run in the newest generation, and the
// older ones forward their changes to it.
class SessionState {
 public:
  struct Generation {
    SharedSession shared;
    std::size_t query_count = 0;
  };
  struct SessionQuery {
    // Ascending in the order in which the queries started.
    std::uint64_t id;
    std::string cursor;
    Generation* generation;
    // Null while a job has the query.
    std::unique_ptr<QueryExecution> execution;
    bool is_stored = false;
  };
  // What the next commit must write, by ascending cost.
  enum class SaveKind : std::uint8_t { None, LogEntry, LogEntryWithImages, Record };

  // `theory` may be null. Throws LimitReached.
  SessionState(QueryService& service, std::shared_ptr<PendingCalls> calls, VersionPtr theory);

  SharedSession& get_current() { return generations_.back().shared; }
  // Whether a request may still choose any stored theory.
  bool is_empty();
  std::size_t get_memory_used() const;
  // Returns the limit for a request. One that gives none gets the largest so far, or the default.
  std::size_t update_memory_limit(std::optional<std::size_t> memory_mb);
  // The version that a `consult` has pinned, or zero.
  std::uint64_t get_pinned_version() const { return pinned_version_; }
  void set_pinned_version(std::uint64_t version);
  // Starts a generation on `version`. Throws LimitReached or Refusal, and then changes nothing.
  void rebase(VersionPtr version);

  std::size_t get_query_count() const { return queries_.size(); }
  // Adds a query without an execution. The reference is valid until the next add or remove.
  SessionQuery& add_query();
  // Without `cursor`, the newest. Throws protocol::Error.
  SessionQuery& find_query(const std::optional<std::string>& cursor);
  void remove_query(const SessionQuery& query);
  // For a state that continues from the store.
  void skip_cleanup();

  // The remaining functions are in session_state_codec.cpp, and throw LimitReached. `running` is
  // the execution that a yielded job has, or null. Call first. Unless the result is None, the
  // matching encode function must follow.
  SaveKind collect_changes(QueryExecution* running);
  std::string encode_log_entry(QueryExecution* running);
  EncodedRecord encode_record(const RecordHandle& handle, StateRepository& repository,
                              QueryExecution* running);
  // `entries` are the results of encode_log_entry() since `body`. Also throws BadSnapshot.
  static std::unique_ptr<SessionState> decode(std::string_view body, std::uint64_t format,
                                              std::span<const std::string_view> entries,
                                              const LoadedRecord& loaded,
                                              StateRepository& repository, QueryService& service,
                                              const std::shared_ptr<PendingCalls>& calls);

 private:
  class Decoder;

  explicit SessionState(QueryService& service) : service_(service) {}
  SessionOptions make_session_options() const;
  void forward_changes_to_current();
  void remove_unused_generations();
  std::size_t get_generation_index(const Generation* generation) const;

  QueryService& service_;
  // Oldest first; never empty.
  std::list<Generation> generations_;
  // Ordered by id.
  std::vector<SessionQuery> queries_;
  std::uint64_t last_query_id_ = 0;
  std::size_t memory_limit_ = 0;
  std::uint64_t pinned_version_ = 0;

  // Since the last commit.
  bool needs_record_ = true;
  bool has_new_settings_ = false;
  std::vector<std::uint64_t> closed_query_ids_;
  // From collect_changes(): each generation's changes, and the indexes of the queries to save.
  std::vector<std::string> generation_changes_;
  std::vector<std::pair<std::size_t, QueryExecution::SaveKind>> changed_queries_;
};

}  // namespace resolvent::server
