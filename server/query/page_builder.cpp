#include "server/query/page_builder.hpp"

#include "protocol/trace_encoder.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;

// The time for encoding these after the deadline. A ball that takes longer is omitted.
constexpr Clock::duration kBallEncodingTime = 25ms;
constexpr Clock::duration kEffectsEncodingTime = 500ms;

std::size_t get_page_limit(const protocol::Paging& paging, const protocol::Paging& defaults,
                           const protocol::Limits& limits) {
  constexpr std::size_t kDefaultLimit = 100;
  if (paging.steps) return limits.solutions;
  // A query's own limit of 0 is no default for later pages, which would never make progress.
  const std::size_t query_limit = defaults.limit.value_or(0);
  return paging.limit.value_or(query_limit != 0 ? query_limit
                                                : std::min(kDefaultLimit, limits.solutions));
}

// Restores the size of `out` if `append` throws.
void append_atomically(std::string& out, const auto& append) {
  const std::size_t size = out.size();
  try {
    append();
  } catch (...) {
    out.resize(size);
    throw;
  }
}

}  // namespace

protocol::Error make_replay_error() {
  return {
      protocol::ErrorCode::CursorGone,
      "another version of the engine saved this cursor, and its query now gives other solutions"};
}

PageBuilder::PageBuilder(QueryExecution& execution, protocol::ReplyWriter& writer,
                         const protocol::Limits& limits, const protocol::Paging& paging,
                         bool is_kept)
    : execution_(execution),
      pagination_(execution.get_pagination()),
      writer_(writer),
      limits_(limits),
      limit_(get_page_limit(paging, execution.get_settings().paging, limits)),
      remaining_transitions_(paging.steps.value_or(execution.get_settings().trace)),
      is_step_(paging.steps.has_value()),
      is_kept_(is_kept) {
  const protocol::QuerySettings& settings = execution.get_settings();
  trailer_.concurrent = settings.concurrent;
  if (settings.continue_on_error) trailer_.errors.emplace();
  if (settings.trace != 0) trailer_.trace_truncated = false;
}

std::optional<protocol::Status> PageBuilder::check_completion() {
  if (!execution_.is_solving()) return std::nullopt;
  std::string& deferred = pagination_.deferred_solution;
  if (!deferred.empty() && solution_count_ == 0 && limit_ > 0) {
    writer_.begin_solution(pagination_.position.solution_count);
    advance_position(deferred);
    writer_.text() += std::exchange(deferred, {});
    writer_.end_solution();
    ++solution_count_;
  }
  if (deferred.empty() && !execution_.get_query().is_open()) return protocol::Status::Done;
  if (has_reached_limit() || !deferred.empty() || (is_step_ && remaining_transitions_ == 0)) {
    return protocol::Status::More;
  }
  return std::nullopt;
}

Progress PageBuilder::run_query(const Slice& slice) {
  const bool is_traced = trailer_.trace_truncated.has_value() && execution_.is_solving();
  const bool reports_transitions = is_traced && !pagination_.is_replaying();
  // Half of a page stays free for solutions.
  if (reports_transitions && writer_.reply_size() > limits_.reply_bytes / 2) {
    remaining_transitions_ = 0;
  }
  if (is_traced) {
    execution_.get_query().set_stepping(reports_transitions && remaining_transitions_ != 0);
  }
  const Progress progress = execution_.run(slice);
  if (reports_transitions && remaining_transitions_ == 0) {
    trailer_.trace_truncated = true;
  } else if (reports_transitions &&
             (progress == Progress::Transition || progress == Progress::Solution ||
              progress == Progress::Done || progress == Progress::Halted)) {
    --remaining_transitions_;
    add_transition();
  }
  if (execution_.get_session().has_output()) add_output();
  return progress;
}

void PageBuilder::add_transition() {
  Transition transition = execution_.get_query().transition();
  std::string members;
  const auto encode = [&] {
    protocol::TermEncoder encoder = execution_.make_encoder(members, limits_.reply_bytes / 4);
    append_transition(encoder, transition);
  };
  try {
    encode();
  } catch (const protocol::ReplyTooLarge&) {
    members.clear();
    transition.goal = kNoCell;
    encode();
  }
  writer_.add_transition(members);
}

void PageBuilder::add_output() {
  const std::string output = execution_.get_session().take_output();
  const std::uint64_t delivered_bytes = pagination_.replay_target.output_bytes;
  std::uint64_t& output_bytes = pagination_.position.output_bytes;
  const std::size_t repeated_bytes = std::min<std::uint64_t>(
      output.size(), delivered_bytes - std::min(delivered_bytes, output_bytes));
  output_bytes += output.size();
  if (repeated_bytes > 0) execution_.get_session().set_output_limit(limits_.output_bytes);
  if (repeated_bytes < output.size()) {
    writer_.add_output(std::string_view(output).substr(repeated_bytes));
  }
}

void PageBuilder::advance_position(std::string_view members) {
  if (is_kept_) return pagination_.position.add_solution(members);
  ++pagination_.position.solution_count;
}

void PageBuilder::add_solution() {
  std::string& out = writer_.text();
  const std::size_t solution_offset = out.size();
  std::size_t members_offset = 0;
  append_atomically(out, [&] {
    writer_.begin_solution(pagination_.position.solution_count);
    members_offset = out.size();
    execution_.append_solution_members(out);
  });
  const std::string_view members = std::string_view(out).substr(members_offset);
  if (pagination_.is_replaying()) {
    advance_position(members);
    out.resize(solution_offset);
    execution_.take_warnings();
    execution_.get_query().take_effects();
    if (!pagination_.is_replaying() &&
        pagination_.position.checksum != pagination_.replay_target.checksum) {
      throw make_replay_error();
    }
  } else if (solution_count_ > 0 && exceeds_reply_limit()) {
    pagination_.deferred_solution = members;
    out.resize(solution_offset);
  } else {
    advance_position(members);
    writer_.end_solution();
    ++solution_count_;
  }
}

void PageBuilder::add_call() {
  const std::optional<std::uint64_t> number = execution_.open_call();
  if (!number) return;
  append_atomically(writer_.text(), [&] {
    protocol::TermEncoder encoder = execution_.make_encoder(writer_.text(), limits_.reply_bytes);
    dynamic_cast<protocol::EventWriter&>(writer_).add_call(*number, execution_.get_query().call(),
                                                           encoder);
  });
}

bool PageBuilder::add_branch_error(const Halt& halt) {
  if (pagination_.is_replaying() || !trailer_.errors) return false;
  if (!trailer_.errors->empty()) *trailer_.errors += ',';
  append_halt(*trailer_.errors, halt);
  return exceeds_reply_limit();
}

void PageBuilder::set_halt(const Halt& halt, Clock::time_point deadline) {
  trailer_.error.clear();
  if (halt.term != kNoCell) extend_deadline(deadline, kBallEncodingTime);
  append_halt(trailer_.error, halt);
}

void PageBuilder::append_halt(std::string& out, const Halt& halt) {
  if (halt.term == kNoCell) return protocol::append_halt(out, halt, nullptr);
  protocol::TermEncoder encoder = execution_.make_encoder(out, limits_.reply_bytes);
  protocol::append_halt(out, halt, &encoder);
}

// After a failure the list stays empty, and a second call does nothing.
void PageBuilder::add_effects(Clock::time_point deadline) {
  if (!execution_.get_settings().effects || !trailer_.effects.empty()) return;
  trailer_.effects = "[]";
  if (!execution_.is_solving()) return;
  extend_deadline(deadline, kEffectsEncodingTime);
  std::string effects;
  const std::vector<Cell> terms = execution_.get_query().take_effects();
  execution_.make_encoder(effects, limits_.reply_bytes).append_array(terms);
  trailer_.effects = std::move(effects);
}

void PageBuilder::extend_deadline(Clock::time_point deadline, Clock::duration min_time) {
  Pace& pace = execution_.get_query().heap().pace();
  pace.begin({.pause_at = pace.slice().pause_at,
              .deadline = std::max(deadline, Clock::now() + min_time),
              .observer = pace.slice().observer});
}

protocol::Ending PageBuilder::take_trailer() {
  if (execution_.get_theory()) trailer_.version = execution_.get_theory()->number;
  trailer_.warnings = execution_.take_warnings();
  trailer_.statistics = execution_.take_statistics();
  return std::move(trailer_);
}

bool PageBuilder::exceeds_reply_limit() const {
  const std::size_t error_bytes = trailer_.errors ? trailer_.errors->size() : 0;
  return writer_.reply_size() + error_bytes > limits_.reply_bytes;
}

}  // namespace resolvent::server
