// The backtrackable variables of b_setval/2 and set_ephemeral/2.
#pragma once

#include "engine/database/data_store.hpp"
#include "engine/library/builtins/database/heap_store.hpp"
#include "engine/library/builtins/database/linked_globals.hpp"

namespace resolvent {

// Each assignment makes a new slot, a term with these arguments.
enum SlotArgument : std::uint8_t {
  kSlotValue,
  // [] until a table reads the slot and assigns it a unique number; kCachedSerial for a cached
  // copy.
  kSlotSerial,
  // For a global variable: the slot is valid while the session's entry has this stamp.
  kSlotStamp,
  // Only in a linked slot: its stamp before any write-back. Slots with this or a later stamp remain
  // valid.
  kSlotFirstStamp,
};

// Marks a slot that only caches the session's value, so that repeated reads do not copy it.
inline constexpr Cell kCachedSerial = small_int(0);

inline Cell get_slot_stamp(const DataStore::Entry* entry) {
  return small_int(entry == nullptr ? 0 : entry->stamp);
}

// Returns kNoCell if the global variable `key` has no valid slot. `entry` is its session entry, or
// null.
inline Cell find_global_slot(Heap& heap, Cell key, const DataStore::Entry* entry) {
  const Cell slot = HeapStore(heap, Root::Globals).find(key);
  const Cell stamp = slot == kNoCell ? kNil : heap.arg(slot, kSlotStamp);
  if (stamp == get_slot_stamp(entry)) return slot;
  const Cell linked = LinkedGlobals(heap).find_slot(key, entry);
  if (linked == kNoCell || stamp == kNil) return linked;
  return small_int_value(stamp) >= small_int_value(heap.arg(linked, kSlotFirstStamp)) ? slot
                                                                                      : linked;
}

inline void set_ephemeral_value(Heap& heap, Cell key, Cell value) {
  HeapStore(heap, Root::Ephemeral).set(key, heap.make("-"_atom, {value, kNil}));
}

}  // namespace resolvent
