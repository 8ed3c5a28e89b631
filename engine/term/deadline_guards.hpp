// Deadline checks for long-running or uninterruptible work.
#pragma once

#include <mutex>

#include "engine/term/heap.hpp"

namespace resolvent {

// Calls `step(from, to)` on successive subranges of [0, count), and records one work unit per item.
template <typename Step>
void in_steps(Heap& heap, std::size_t count, Step step) {
  heap.pace().in_steps(count, [&](std::size_t from, std::size_t to) {
    heap.spend(to - from);
    step(from, to);
  });
}

// See Pace::afford.
inline void afford(Heap& heap, std::chrono::nanoseconds estimated_time) {
  heap.pace().afford(estimated_time);
}

// Call before a single pass that writes `count` cells to memory that may be newly allocated.
inline void afford_cells(Heap& heap, std::size_t count) {
  constexpr std::size_t kMaxUncheckedCells = std::size_t{1} << 20;
  constexpr std::chrono::nanoseconds kTimePerCell{4};
  heap.spend(count);
  if (count > kMaxUncheckedCells) [[unlikely]] {
    afford(heap, kTimePerCell * count);
  }
}

// Call before inserting into a Boost flat hash table, whose rehash is uninterruptible.
template <typename Table>
void afford_entry(Pace& pace, const Table& table) {
  constexpr std::chrono::nanoseconds kTimePerEntry{25};
  if (table.size() == table.max_load()) [[unlikely]] {
    pace.afford(kTimePerEntry * table.size());
  }
}

// Locks `mutex`, which another thread may hold for seconds. Checks the deadline while it waits.
std::unique_lock<std::mutex> lock_in_time(std::mutex& mutex, Pace& pace);

// The GMP operations that can overrun a deadline. Each value is the approximate time in
// milliseconds on operands of kMaxIntegerBits.
enum class SlowGmp : std::uint16_t { Product = 30, Quotient = 65, Root = 110 };
// `bits` is the size of the product, the dividend or the radicand.
void afford(Heap& heap, SlowGmp operation, std::size_t bits);

}  // namespace resolvent
