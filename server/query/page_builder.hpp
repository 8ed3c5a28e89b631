// Writes one request's share of a query's results.
#pragma once

#include "protocol/reply.hpp"
#include "server/query/query_execution.hpp"

namespace resolvent::server {

// The error for a query that ran again from its start and gave other results.
protocol::Error make_replay_error();

// Omits what the client already has from a query that is being replayed. Used by one thread at a
// time. Methods that encode terms throw LimitReached or protocol::ReplyTooLarge, and then leave the
// page as it was. The constructor's references outlive it.
class PageBuilder {
 public:
  // `paging` overrides the query's own settings. The page's position is checksummed if `is_kept`.
  PageBuilder(QueryExecution& execution, protocol::ReplyWriter& writer,
              const protocol::Limits& limits, const protocol::Paging& paging, bool is_kept);

  std::size_t get_solution_count() const { return solution_count_; }
  bool has_reached_limit() const { return solution_count_ == limit_; }
  // Adds a solution that the previous page deferred. Returns a status if the page is complete.
  std::optional<protocol::Status> check_completion();

  // Runs the query as QueryExecution::run does, and adds its output and the transition at which it
  // stops. After the requested transitions, the query runs without stopping.
  Progress run_query(const Slice& slice);
  void add_solution();
  // Only for a protocol::EventWriter.
  void add_call();
  // Under `on_error: continue`. Returns whether the page is now full.
  bool add_branch_error(const Halt& halt);
  // These two may take until `deadline`, or a little longer if that is near.
  void set_halt(const Halt& halt, Clock::time_point deadline);
  void add_effects(Clock::time_point deadline);
  // Adds what remains to be reported, except the status, the cursor and the time.
  protocol::Ending take_trailer();

 private:
  void add_output();
  void add_transition();
  void advance_position(std::string_view members);
  void append_halt(std::string& out, const Halt& halt);
  void extend_deadline(Clock::time_point deadline, Clock::duration min_time);
  bool exceeds_reply_limit() const;

  QueryExecution& execution_;
  PaginationState& pagination_;
  protocol::ReplyWriter& writer_;
  const protocol::Limits& limits_;
  protocol::Ending trailer_;
  std::size_t limit_;
  std::size_t solution_count_ = 0;
  std::size_t remaining_transitions_;
  // A `step` request ends after its transitions.
  const bool is_step_;
  const bool is_kept_;
};

}  // namespace resolvent::server
