// Incremental propagation of a linear constraint with many addends.
#pragma once

#include "engine/library/clpfd/linear.hpp"

namespace resolvent::fd {

// A shorter sum is reread completely at each wakeup, which is faster at that size.
inline constexpr std::size_t kMinLongSumAddends = 48;

// Makes the variables of `sum`, a new Linear or ReifiedLinear propagator, wake SumBlock propagators
// on `event` instead of `sum`, and schedules one of them.
void watch_long_sum(Store& store, Cell sum, Event event);

// Returns the sum if `watcher` is a SumBlock, and otherwise `watcher` itself.
inline Propagator get_constraint(Heap& heap, Cell watcher) {
  const Propagator self(heap, watcher);
  return {heap, self.kind() == Kind::SumBlock ? self[0] : watcher};
}

}  // namespace resolvent::fd
