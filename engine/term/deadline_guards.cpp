#include "engine/term/deadline_guards.hpp"

#include <cmath>
#include <thread>

#include "engine/term/numbers.hpp"

namespace resolvent {

std::unique_lock<std::mutex> lock_in_time(std::mutex& mutex, Pace& pace) {
  constexpr std::chrono::microseconds kRetryInterval{100};
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock()) {
    pace.check();
    std::this_thread::sleep_for(kRetryInterval);
  }
  return lock;
}

void afford(Heap& heap, SlowGmp operation, std::size_t bits) {
  constexpr std::size_t kMaxUncheckedBits = kMaxIntegerBits / 32;
  // The growth exponent of GMP's subquadratic algorithms at these sizes.
  constexpr double kExponent = 1.3;
  heap.spend(bits);
  if (bits <= kMaxUncheckedBits) return;
  const double time_fraction = std::pow(static_cast<double>(bits) / kMaxIntegerBits, kExponent);
  const std::chrono::milliseconds max_time(static_cast<int>(operation));
  afford(heap, std::chrono::duration_cast<std::chrono::nanoseconds>(max_time * time_fraction));
}

}  // namespace resolvent
