// Deadlines, time slices and cancellation for running code.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace resolvent {

using Clock = std::chrono::steady_clock;

// Lets a thread transfer its other tasks to another thread when a step cannot pause in time.
class LongStepObserver {
 public:
  virtual ~LongStepObserver() = default;
  // Called on the thread that runs the slice, before or early in a step that may take more than a
  // millisecond. May be called repeatedly.
  virtual void on_long_step() = 0;
};

// The limits of one time slice on a thread.
struct Slice {
  // After this time, the machine pauses at its next call and can be resumed.
  Clock::time_point pause_at = Clock::time_point::max();
  // After this time, the query ends with Limit::Time, even inside a primitive.
  Clock::time_point deadline = Clock::time_point::max();
  // Any thread may set this flag to end the query with Limit::Cancelled. Outlives the slice.
  const std::atomic<bool>* cancelled = nullptr;
  // For a latency-sensitive thread: the machine pauses instead of generating native code.
  bool brief = false;
  // For tests: the machine pauses after this many calls, regardless of the time.
  std::size_t calls = 0;
  // May be null. Outlives the slice.
  LongStepObserver* observer = nullptr;
};

// Counts work units, and reads the clock once per kUnitsPerCheck. Not thread-safe.
class Pace {
 public:
  void begin(const Slice& slice) {
    slice_ = slice;
    pause_due_ = false;
  }
  const Slice& slice() const { return slice_; }
  bool pause_due() const { return pause_due_; }

  // A unit is a few nanoseconds: a cell visited or a byte scanned. Returns true if the caller must
  // call check().
  bool spend(std::size_t units) {
    units_until_check_ -= static_cast<std::ptrdiff_t>(units);
    return units_until_check_ < 0;
  }
  // The sum of the units passed to spend(): a measure of work that does not depend on the clock.
  std::uint64_t get_spent_units() const {
    return checked_units_ + (kUnitsPerCheck - units_until_check_);
  }
  // Reads the clock. Throws LimitReached past the deadline, or when cancelled.
  void check();
  void announce_long_step() const {
    if (slice_.observer != nullptr) slice_.observer->on_long_step();
  }
  // Call before uninterruptible work. Throws LimitReached immediately if `estimated_time` would
  // overrun the deadline by more than 25 ms.
  void afford(std::chrono::nanoseconds estimated_time);
  // Calls `step(from, to)` on successive subranges of [0, count), with a check() between them.
  template <typename Step>
  void in_steps(std::size_t count, Step step) {
    constexpr std::size_t kItemsPerBatch = std::size_t{1} << 16;
    for (std::size_t from = 0; from < count; from += kItemsPerBatch) {
      if (from != 0) check();
      step(from, std::min(from + kItemsPerBatch, count));
    }
  }

 private:
  static constexpr std::ptrdiff_t kUnitsPerCheck = 8192;

  Slice slice_;
  std::ptrdiff_t units_until_check_ = kUnitsPerCheck;
  // The units spent before the last check().
  std::uint64_t checked_units_ = 0;
  bool pause_due_ = false;
};

}  // namespace resolvent
