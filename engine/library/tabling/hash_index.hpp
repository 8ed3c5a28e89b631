// A hash table of integer values whose keys are stored elsewhere.
#pragma once

#include "engine/term/deadline_guards.hpp"
#include "engine/term/record.hpp"

namespace resolvent {

inline std::uint32_t hash_record(RecordView record) {
  std::uint64_t hash = 0;
  for (const Cell cell : record) hash = mix(hash + bits(cell));
  return mix(hash) >> 32;
}

// The hash is unkeyed, so a program can cause long probe sequences. Probing and rehashing therefore
// report their work to the `heap` argument. If a limit is reached, the index is unchanged. Not
// thread-safe.
class HashIndex {
 public:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  explicit HashIndex(MemoryAccount& account) : slots_(account) {}

  bool empty() const { return count_ == 0; }
  std::size_t size() const { return count_; }

  // Returns the value with `hash` that satisfies `matches`, or null. Valid until the next add().
  template <typename Matches>
  std::uint32_t* find(Heap& heap, std::uint32_t hash, Matches matches) {
    if (empty()) return nullptr;
    for (std::size_t index = hash;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.value == kNone) return nullptr;
      if (slot.hash == hash && matches(slot.value)) return &slot.value;
      heap.spend(1);
    }
  }

  // Returns true if the index is too large to stay in the CPU cache.
  bool is_large() const { return slots_.size() >= std::size_t{1} << 15; }
  void prefetch(std::uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }

  void add(Heap& heap, std::uint32_t hash, std::uint32_t value) {
    if (3 * (std::size_t{count_} + 1) > 2 * slots_.size()) grow(heap);
    insert_slot(heap, slots_, {hash, value});
    ++count_;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Slot slot : slots_) {
      if (slot.value != kNone) visit(slot.value);
    }
  }

  void clear() { *this = HashIndex(slots_.account()); }

 private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t value;
  };

  static void insert_slot(Heap& heap, std::span<Slot> slots, Slot slot) {
    const std::size_t mask = slots.size() - 1;
    std::size_t index = slot.hash;
    while (slots[index & mask].value != kNone) ++index;
    heap.spend(index - slot.hash);
    slots[index & mask] = slot;
  }

  [[gnu::noinline]] void grow(Heap& heap) {
    constexpr std::size_t kMinSlotCount = 32;
    Buffer<Slot> new_slots(slots_.account());
    new_slots.resize(std::max(kMinSlotCount, 2 * slots_.size()));
    in_steps(heap, new_slots.size(), [&](std::size_t from, std::size_t to) {
      std::fill(new_slots.begin() + from, new_slots.begin() + to, Slot{0, kNone});
    });
    in_steps(heap, slots_.size(), [&](std::size_t from, std::size_t to) {
      for (const Slot slot : std::span(slots_).subspan(from, to - from)) {
        if (slot.value != kNone) insert_slot(heap, new_slots, slot);
      }
    });
    slots_ = std::move(new_slots);
  }

  Buffer<Slot> slots_;
  std::uint32_t count_ = 0;
};

}  // namespace resolvent
