// Helpers for a hash table with linear probing. The slot count is a power of two. `Slot` has a
// method is_empty(), which is true for a value-initialized slot.
#pragma once

#include "engine/term/deadline_checker.hpp"
#include "engine/term/memory.hpp"

namespace resolvent {

// Stores `slot` in the first empty slot from the bucket of `hash`. Returns the probe distance.
template <typename Slot>
std::size_t place_slot(Buffer<Slot>& slots, const Slot& slot, std::size_t hash) {
  const std::size_t mask = slots.size() - 1;
  std::size_t index = hash;
  while (!slots[index & mask].is_empty()) ++index;
  slots[index & mask] = slot;
  return index - hash;
}

// Returns a new table of at least `count` slots, after calling `insert(table, slot)` on each
// occupied slot of `old_slots`. Throws LimitReached.
template <typename Slot, typename Insert>
Buffer<Slot> rehashed(const Buffer<Slot>& old_slots, std::size_t count, Pace& pace, Insert insert) {
  constexpr std::size_t kMinSlotCount = 16;
  Buffer<Slot> slots(old_slots.account());
  slots.resize(std::max(count, kMinSlotCount));
  pace.in_steps(slots.size(), [&](std::size_t from, std::size_t to) {
    std::fill(slots.begin() + from, slots.begin() + to, Slot{});
  });
  pace.in_steps(old_slots.size(), [&](std::size_t from, std::size_t to) {
    for (const Slot& slot : std::span(old_slots.begin() + from, old_slots.begin() + to)) {
      if (!slot.is_empty()) insert(slots, slot);
    }
  });
  return slots;
}

}  // namespace resolvent
