// One query, from its request to its last solution.
#pragma once

#include "engine/term/byte_stream.hpp"
#include "protocol/term_encoder.hpp"
#include "server/query/pending_calls.hpp"
#include "server/query/query_service.hpp"

namespace resolvent::server {

// An engine session that outlives its queries.
struct SharedSession {
  Session session;
  std::shared_ptr<PendingCalls> calls;
  // The stored theory under `session`, or null.
  VersionPtr theory;
};

// How much of a query's results has been delivered.
struct QueryPosition {
  // `members` is the solution's JSON without its braces.
  void add_solution(std::string_view members);
  void transfer(this auto& self, auto& codec) {
    codec.transfer_varints(self.solution_count, self.output_bytes, self.checksum);
  }

  std::uint64_t solution_count = 0;
  std::uint64_t output_bytes = 0;
  // Of all those solutions, in order.
  std::uint64_t checksum = 0;
};

struct PaginationState {
  bool is_replaying() const { return position.solution_count < replay_target.solution_count; }

  QueryPosition position;
  // For a query that runs again from its start: the position that the first run had reached.
  QueryPosition replay_target;
  // The members of a solution that did not fit in the previous page.
  std::string deferred_solution;
  // Whether the next page is expected to fit in an inline slice.
  bool is_fast = true;
};

// A suspended query as bytes. Valid only under the fingerprint that it was saved with.
struct QueryImage {
  std::string metadata;
  std::string machine;
};

// Runs up to three engine queries in turn: the theory's load, the facts' load, and the goal. Used
// by one thread at a time; in a shared session, only by the thread that has the session.
class QueryExecution {
 public:
  enum class SaveKind : std::uint8_t { None, Position, Image };

  // In a session of its own on `theory`, which may be null. Throws LimitReached.
  QueryExecution(QueryService& service, protocol::Request request, VersionPtr theory);
  QueryExecution(QueryService& service, protocol::Request request, const SharedSession& shared,
                 std::size_t memory_limit);
  // Restores `image` in `shared.session`, which is its own if `shared.calls` is null; `compiled` is
  // then the inline theory under it, or null. Throws BadSnapshot or LimitReached.
  QueryExecution(QueryService& service, const QueryImage& image, const SharedSession& shared,
                 std::shared_ptr<const CompiledTheory> compiled = nullptr);
  QueryExecution(const QueryExecution&) = delete;
  QueryExecution& operator=(const QueryExecution&) = delete;
  ~QueryExecution();

  const protocol::QuerySettings& get_settings() const { return settings_; }
  std::size_t get_memory_limit() const { return memory_limit_; }
  std::size_t get_memory_used() const { return session_ ? session_->get_memory_used() : 0; }
  PaginationState& get_pagination() { return pagination_; }
  const VersionPtr& get_theory() const { return theory_; }
  const CompiledTheory* get_compiled_theory() const { return compiled_.get(); }
  bool has_own_session() const { return !calls_; }
  bool has_query() const { return query_.has_value(); }
  // Whether everything that the request loads has been loaded.
  bool has_loaded() const { return stage_ == Stage::Goal; }
  bool is_solving() const { return has_loaded() && has_query(); }
  // A load must not stay open in a shared session.
  bool can_suspend() const { return has_own_session() || is_solving(); }
  // These four require has_query().
  Query& get_query() { return query_.value(); }
  Session& get_session() { return session_.value(); }
  protocol::TermEncoder make_encoder(std::string& out, std::size_t max_bytes);
  // The current solution's JSON, without braces. Throws LimitReached or protocol::ReplyTooLarge.
  void append_solution_members(std::string& out);

  // Before each request's first slice: resets the limits, and sets the task that branches wake.
  void attach_task(std::weak_ptr<Task> task);
  // Required while !has_query(). Throws Refusal or LimitReached.
  void begin_stage(const Slice& slice);
  // After Progress::Done. Returns whether another stage follows.
  bool end_stage();
  // Runs the query, unless it is still sleeping or waiting for a reply. Throws LimitReached.
  Progress run(const Slice& slice);
  // Detaches the engine from the slice's observer and cancellation flag.
  void end_slice(Clock::duration run_time);
  // After Progress::Calling: the number of the call, unless the client already has it.
  std::optional<std::uint64_t> open_call();
  // Stops the query's branches and frees spare memory.
  void suspend();
  // These two return what has accumulated since their previous call.
  std::vector<std::string> take_warnings();
  Statistics take_statistics();

  // What the store needs to reproduce the query's present state. Requires is_solving().
  SaveKind get_required_save(bool has_session_changed);
  // Requires is_solving(). The query can continue afterwards. Throws LimitReached.
  QueryImage encode_image();
  void encode_position(ByteWriter& writer);
  // After restoring an image: runs on to a position that was saved later, which can take some
  // tens of milliseconds. Throws BadSnapshot.
  void fast_forward(const QueryPosition& target);
  // Makes the destructor skip the cleanup handlers, for a query that continues from the store.
  void skip_cleanup() { skips_cleanup_ = true; }

 private:
  enum class Stage : std::uint8_t { Theory, Facts, Goal };
  struct BranchWaker;

  void charge_request();
  void find_compiled_theory();
  bool needs_layer() const;
  void create_session(const Program& program);
  void apply_limits();
  void begin_theory();
  void begin_shared_load();
  void begin_goal(const Slice& slice);
  void cache_theory();
  Stage get_stage_after_theory() const;
  QueryOptions make_query_options();
  bool apply_reply();
  void reset_replay_allowance(Clock::time_point coding_start);
  void transfer_metadata(auto& codec);

  QueryService& service_;
  protocol::QuerySettings settings_;
  std::unique_ptr<protocol::Request> request_;
  Charge request_charge_{service_.get_budget().get_account()};
  std::size_t memory_limit_ = 0;
  std::shared_ptr<PendingCalls> calls_;
  std::shared_ptr<BranchWaker> waker_;
  VersionPtr theory_;
  // The stored theory's static predicates that the request has facts for.
  Indicators extended_predicates_;
  std::shared_ptr<const CompiledTheory> compiled_;
  std::optional<Session> session_;
  std::optional<Query> query_;
  std::uint64_t call_number_ = 0;
  std::vector<std::string> warnings_;
  Statistics reported_statistics_;
  PaginationState pagination_;
  // How much more run time a replay from the last image may take.
  Clock::duration replay_allowance_{0};
  Stage stage_ = Stage::Theory;
  Progress progress_ = Progress::Paused;
  bool has_image_ = false;
  bool has_run_since_image_ = false;
  bool has_run_since_save_ = false;
  bool skips_cleanup_ = false;
};

// A query that a request has left open.
struct OpenQuery {
  std::string cursor;
  std::unique_ptr<QueryExecution> execution;
};

}  // namespace resolvent::server
