// The codec of a query image: the machine, and all other state that the query owns.
#include "engine/library/tabling/tables.hpp"
#include "engine/machine/code_reference_codec.hpp"
#include "engine/machine/machine_codec.hpp"
#include "engine/machine/tracer.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/solver/snapshot/source_codec.hpp"

namespace resolvent {
namespace {

using WallClock = std::chrono::system_clock;

// Converts to the wall clock, since the steady clock differs between processes.
void write_time_point(Encoder& out, Clock::time_point time) {
  const auto wall = WallClock::now().time_since_epoch() + (time - Clock::now());
  out.write_signed_varint(std::chrono::ceil<std::chrono::microseconds>(wall).count());
}

Clock::time_point read_time_point(Decoder& in) {
  constexpr std::int64_t kMaxMicroseconds = std::int64_t{1} << 52;
  const std::chrono::microseconds wall(
      std::clamp<std::int64_t>(in.read_signed_varint(), 0, kMaxMicroseconds));
  const auto remaining = wall - WallClock::now().time_since_epoch();
  return Clock::now() + remaining;
}

void transfer_statistics(auto& codec, auto& statistics) {
  auto& [inferences, branches, steals, bytes_copied] = statistics;
  codec.transfer_varints(inferences, branches, steals, bytes_copied);
}

void transfer_pending_stop(auto& codec, auto& pending_stop) {
  codec.transfer_optional(pending_stop,
                          [&](auto& stop) { codec.transfer_enum(stop, Stop::Limit); });
}

// `extension` may be null.
void write_extension(ImageWriter& out, QueryExtension* extension, Heap& heap) {
  out.write_bool(extension != nullptr);
  if (extension != nullptr) extension->save(out, heap);
}

}  // namespace

void Answers::save(Encoder& out) const {
  for (RecordView remaining = cells(); out.write_bool(!remaining.empty());) {
    out.write_record(remaining.subspan(1, index_of(remaining[0])));
    remaining = remaining.subspan(1 + index_of(remaining[0]));
  }
}

void Answers::restore(Decoder& in) {
  while (in.read_bool()) {
    const std::size_t size = in.read_count();
    cells_.push_back(pointer_to(size, Tag::Ref));
    in.read_record_cells(cells_, size, 1);
  }
}

void Search::save(Encoder& out) const {
  const Statistics totals = statistics();
  transfer_statistics(out, totals);
  pending_solutions_.save(out);
  transfer_pending_stop(out, unreported_stop_);
}

void Search::restore(Decoder& in) {
  transfer_statistics(in, statistics_);
  pending_solutions_.restore(in);
  transfer_pending_stop(in, unreported_stop_);
}

void Query::State::transfer_warnings(auto& codec) {
  codec.transfer_list(warnings_, [&](auto& warning) { codec.transfer_string(warning); });
  codec.transfer_varint(warning_count_);
}

void Query::State::transfer_goal_state(auto& codec) {
  codec.transfer_list(names_, [&](auto& name) { codec.transfer_utf8(name); });
  codec.transfer_varints(streams_.input, streams_.output);
  codec.transfer_bool(has_effects_);
}

void Query::State::save(ImageWriter& out) {
  out.write_enum(phase_);
  transfer_warnings(out);
  const Cell* effect = effects_.data();
  out.write_list(effect_sizes_, [&](std::size_t size) {
    out.write_record({std::exchange(effect, effect + size), size});
  });
  write_extension(out, extensions_.find<Loading>(), machine_.heap());
  if (phase_ == Phase::Ended) return;

  bindable_.clear();  // collection moves its cells
  MachineCodec::collect(machine_);
  if (phase_ == Phase::Calling) handle_request(machine_.heap(), machine_.term());
  MachineCodec::save(machine_, out);
  if (phase_ == Phase::Sleeping) write_time_point(out, wake_time_);
  transfer_goal_state(out);
  if (out.write_bool(source_.has_value()) && source_) {
    Heap scratch(session_->layer().symbols(), layer().account());
    write_load_source(out, *source_, phase_ == Phase::Unstarted, scratch);
  }
  durable_.save(out, {}, layer().account());
  text_names_.save(out, {}, layer().account());
  write_extension(out, extensions_.find<Tables>(), machine_.heap());
  if (out.write_bool(search_ != nullptr)) search_->save(out);
}

Query::State::Phase Query::State::restore(ImageReader& in) {
  phase_ = Phase::Ended;
  const Phase phase = in.read_enum(Phase::Ended);
  transfer_warnings(in);
  in.read_list([&] {
    const std::size_t start = effects_.size();
    in.read_record(effects_);
    effect_sizes_.push_back(effects_.size() - start);
  });
  if (in.read_bool()) extensions_.get_or_create<Loading>().restore(in, machine_.heap());
  if (phase != Phase::Ended) restore_progress(in, phase);
  if (phase == Phase::Calling) handle_request(machine_.heap(), machine_.term());
  phase_ = Phase::Ended;
  return phase;
}

void Query::State::restore_progress(ImageReader& in, Phase phase) {
  Heap& heap = machine_.heap();
  MachineCodec::restore(machine_, in);
  if (phase == Phase::Sleeping) wake_time_ = read_time_point(in);
  transfer_goal_state(in);
  if (in.read_bool()) source_ = read_load_source(in);
  durable_.restore(in, layer().account());
  text_names_.restore(in, layer().account());
  if (in.read_bool()) extensions_.get_or_create<Tables>().restore(in, heap);

  const Cell query = heap.root(Root::Query);
  validate(source_ ? query == kNil : is_struct(query) && heap.arity_of(query) > kGoal,
           "the query has no goal");
  validate((phase == Phase::Unstarted) == (machine_.stacks().choice == 0),
           "the machine's state does not match the query's phase");
  if (Tracer::find(heap)) options_.concurrency.reset();
  if (in.read_bool()) {
    search_ =
        std::make_shared<Search>(machine_, *this, options_.concurrency.value_or(Concurrency{}));
    search_->restore(in);
  }
}

}  // namespace resolvent
