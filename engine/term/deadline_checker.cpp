#include "engine/term/deadline_checker.hpp"

#include "engine/term/memory.hpp"

namespace resolvent {

namespace {

constexpr std::chrono::milliseconds kLongStepTime{1};
// The work units that take about kLongStepTime.
constexpr std::ptrdiff_t kLongStepUnits = std::ptrdiff_t{1} << 18;

}  // namespace

void Pace::check() {
  const bool is_large_step = units_until_check_ < -kLongStepUnits;
  checked_units_ = get_spent_units();
  units_until_check_ = kUnitsPerCheck;
  if (slice_.cancelled != nullptr && slice_.cancelled->load(std::memory_order_relaxed)) {
    throw LimitReached{Limit::Cancelled};
  }
  const Clock::time_point now = Clock::now();
  if (now >= slice_.deadline) throw LimitReached{Limit::Time};
  pause_due_ = now >= slice_.pause_at;
  if (is_large_step || now - kLongStepTime > slice_.pause_at) announce_long_step();
}

void Pace::afford(std::chrono::nanoseconds estimated_time) {
  constexpr auto kMaxOverrun = std::chrono::milliseconds(25);
  if (estimated_time > kLongStepTime) announce_long_step();
  if (estimated_time <= kMaxOverrun) return;
  check();
  if (Clock::now() + (estimated_time - kMaxOverrun) > slice_.deadline)
    throw LimitReached{Limit::Time};
}

}  // namespace resolvent
