#include "engine/solver/solutions.hpp"

#include <thread>

#include "engine/solver/query/transitions.hpp"
#include "engine/term/errors.hpp"

namespace resolvent {
namespace {

// How often a waiting thread checks for cancellation and for finished branches.
constexpr auto kPollInterval = std::chrono::milliseconds(5);

// Runs `query`, answering each call of a provided predicate with an existence error.
Progress run_without_provider(Query& query, const Slice& slice) {
  for (;;) {
    const Progress progress = run_blocking(query, slice);
    if (progress != Progress::Calling) return progress;
    Heap& heap = query.heap();
    const Cell called = functor(heap.atom(query.call().name), query.call().args.size());
    query.reply_error(existence_error(heap, "provider", heap.make_indicator(called)).ball);
  }
}

// Runs `query` to Solution, Done or Refused. Throws QueryHalted.
Progress run_to_result(Query& query, const Slice& slice) {
  query.set_stepping(false);
  const Progress progress = run_without_provider(query, slice);
  if (progress == Progress::Halted) throw QueryHalted(query.halt());
  return progress;
}

}  // namespace

Progress run_blocking(Query& query, const Slice& slice) {
  Slice unpaused_slice = slice;
  unpaused_slice.pause_at = Clock::time_point::max();
  for (;;) {
    const Progress progress = query.run(unpaused_slice);
    if (progress == Progress::Sleeping || progress == Progress::Blocked) {
      const auto poll_at = std::min(Clock::now() + kPollInterval, slice.deadline);
      const bool is_sleeping = progress == Progress::Sleeping;
      std::this_thread::sleep_until(is_sleeping ? std::min(poll_at, query.wake_time()) : poll_at);
    } else if (progress != Progress::Paused) {
      return progress;
    }
  }
}

void load(Session& session, Source source, const Slice& slice) {
  Query query = session.consult(std::move(source));
  if (run_to_result(query, slice) == Progress::Refused) throw Refusal(query.refusal());
}

void Transitions::fetch() {
  is_finished_ = !query_.is_open();
  if (is_finished_) return;
  progress_ = run_without_provider(query_, slice_);
  current_ = query_.transition();
}

void Solutions::fetch() {
  if (std::exchange(is_fetched_, true)) return;
  has_solution_ = false;
  has_solution_ = run_to_result(query_, slice_) == Progress::Solution;
}

}  // namespace resolvent
