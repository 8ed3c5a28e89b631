// Saves a QueryExecution as an image or as a position, and restores it.
#include "engine/solver/snapshot.hpp"
#include "server/query/query_execution.hpp"

namespace resolvent::server {
namespace {

// A replay may take this long, or this multiple of the time to encode the image if that is more.
constexpr std::chrono::milliseconds kMinReplayAllowance{20};
constexpr int kReplayTimePerEncodingTime = 8;

}  // namespace

// Stored cursors rely on this formula.
void QueryPosition::add_solution(std::string_view members) {
  constexpr std::uint64_t kChecksumBase = 31;
  ++solution_count;
  checksum = checksum * kChecksumBase + resolvent::checksum(members);
}

// The structured bindings make an omitted member a compile error.
void QueryExecution::transfer_metadata(auto& codec) {
  const auto transfer_optional = [&](auto&... values) {
    (codec.transfer_optional(values, [&](auto& value) { codec.transfer_varint(value); }), ...);
  };
  auto& [paging, memory_mb, keep, terms, concurrent, ordered, continue_on_error, effects, explain,
         trace] = settings_;
  auto& [limit, timeout_ms, suspend_on_timeout, steps] = paging;
  transfer_optional(limit, timeout_ms, suspend_on_timeout, steps, memory_mb, keep);
  codec.transfer_enum(terms, protocol::TermFormat::Text);
  codec.transfer_varints(concurrent, ordered, continue_on_error, effects, explain, trace);
  auto& [inferences, branches, steals, bytes_copied] = reported_statistics_;
  codec.transfer_varints(inferences, branches, steals, bytes_copied);
  auto& [position, replay_target, deferred_solution, is_fast] = pagination_;
  position.transfer(codec);
  replay_target.transfer(codec);
  codec.transfer_string(deferred_solution);
  codec.transfer_varints(is_fast, memory_limit_);
  codec.transfer_enum(progress_, Progress::Transition);
  codec.transfer_list(warnings_, [&](auto& warning) { codec.transfer_string(warning); });
}

QueryExecution::QueryExecution(QueryService& service, const QueryImage& image,
                               const SharedSession& shared,
                               std::shared_ptr<const CompiledTheory> compiled)
    : service_(service),
      calls_(shared.calls),
      theory_(shared.theory),
      compiled_(std::move(compiled)),
      session_(shared.session),
      stage_(Stage::Goal),
      has_image_(true) {
  ByteReader reader(image.metadata);
  transfer_metadata(reader);
  const Clock::time_point start = service_.get_time();
  query_ = restore_query(image.machine, get_session(), make_query_options());
  reset_replay_allowance(start);
}

void QueryExecution::reset_replay_allowance(Clock::time_point coding_start) {
  replay_allowance_ = std::max<Clock::duration>(
      kMinReplayAllowance, kReplayTimePerEncodingTime * (service_.get_time() - coding_start));
}

QueryExecution::SaveKind QueryExecution::get_required_save(bool has_session_changed) {
  // A session of its own is saved together with the image, and a replay repeats its changes.
  if (!has_image_ || (!has_own_session() && !is_image_current(get_query()))) return SaveKind::Image;
  // A replay must see the session that the query saw.
  if (has_run_since_image_ && has_session_changed) return SaveKind::Image;
  if (!has_run_since_save_) return SaveKind::None;
  const bool is_at_delivered_solution = progress_ == Progress::Solution &&
                                        pagination_.deferred_solution.empty() &&
                                        !pagination_.is_replaying();
  const bool can_replay = is_at_delivered_solution && settings_.trace == 0 &&
                          !settings_.concurrent && replay_allowance_ > Clock::duration::zero() &&
                          is_replayable(get_query());
  return can_replay ? SaveKind::Position : SaveKind::Image;
}

QueryImage QueryExecution::encode_image() {
  const Clock::time_point start = service_.get_time();
  suspend();
  ByteWriter writer;
  transfer_metadata(writer);
  QueryImage image{writer.take_bytes(), save_query(get_query())};
  reset_replay_allowance(start);
  has_image_ = true;
  has_run_since_image_ = has_run_since_save_ = false;
  return image;
}

void QueryExecution::encode_position(ByteWriter& writer) {
  pagination_.position.transfer(writer);
  has_run_since_save_ = false;
}

void QueryExecution::fast_forward(const QueryPosition& target) {
  const Clock::time_point start = service_.get_time();
  QueryPosition& position = pagination_.position;
  if (!pagination_.deferred_solution.empty()) {
    position.add_solution(std::exchange(pagination_.deferred_solution, {}));
  }
  Query& query = get_query();
  while (position.solution_count < target.solution_count) {
    get_session().set_output_limit(MemoryAccount::kUnlimited);
    progress_ = query.run();
    get_session().take_output();
    if (progress_ == Progress::Paused) continue;
    validate(progress_ == Progress::Solution, "the query's replay ended early");
    std::string members;
    append_solution_members(members);
    position.add_solution(members);
    query.take_effects();
  }
  validate(position.checksum == target.checksum, "the query's replay gave other solutions");
  position = target;
  take_warnings();
  take_statistics();
  has_run_since_image_ = true;
  end_slice(service_.get_time() - start);
  suspend();
}

}  // namespace resolvent::server
