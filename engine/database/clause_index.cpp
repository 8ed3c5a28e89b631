#include "engine/database/clause_index.hpp"

#include "engine/term/hash_slots.hpp"

namespace resolvent {

void ClauseIndex::reserve(std::size_t rows, Pace& pace) {
  constexpr std::size_t kMaxUnscatteredProbe = 128;
  if (rows > next_.size()) next_.resize(rows);
  if (!is_scattered_ && longest_probe_ > kMaxUnscatteredProbe) rehash(slots_.size(), true, pace);
  if ((key_count_ + 1) * 4 > slots_.size() * 3) rehash(2 * slots_.size(), is_scattered_, pace);
}

void ClauseIndex::rehash(std::size_t slot_count, bool scattered, Pace& pace) {
  std::size_t max_probe = 0;
  slots_ = rehashed(slots_, slot_count, pace, [&](Buffer<Slot>& new_slots, const Slot& slot) {
    max_probe =
        std::max(max_probe, place_slot(new_slots, slot, get_bucket_index(slot.key, scattered)));
  });
  is_scattered_ = scattered;
  longest_probe_ = max_probe;
}

ClauseIndex::Slot& ClauseIndex::find_slot(KeyHash key) {
  const std::size_t start = get_bucket_index(key, is_scattered_);
  for (std::size_t probe_count = 0;; ++probe_count) {
    Slot& slot = slots_[(start + probe_count) & (slots_.size() - 1)];
    if (slot.key != key && !slot.is_empty()) continue;
    longest_probe_ = std::max(longest_probe_, probe_count);
    return slot;
  }
}

void ClauseIndex::add(Row row, KeyHash key, Position position) {
  Chain* chain = &unkeyed_;
  if (key == kUnkeyed) {
    ++unkeyed_row_count_;
  } else {
    Slot& slot = find_slot(key);
    if (std::exchange(slot.key, key) == kUnkeyed) ++key_count_;
    ++keyed_row_count_;
    chain = &slot.chain;
  }
  chain->insert(row, position, [this](Row link) -> Row& { return next_[link]; });
}

}  // namespace resolvent
