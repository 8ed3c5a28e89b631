#include "engine/library/builtins/database/linked_globals.hpp"

#include "engine/library/builtins/database/heap_variables.hpp"
#include "engine/machine/host.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

// For the lifetime of this object, the heap's cells are as if the entire trail were undone.
class TrailSuspension {
 public:
  explicit TrailSuspension(Heap& heap) : heap_(heap), redo_log_(heap.account()) {
    const Buffer<Cell>& trail = HeapInternals::trail(heap);
    redo_log_.reserve(2 * trail.size());
    for (std::size_t position = trail.size(); position > 0;) {
      const Cell target = trail[--position];
      const Cell old_value = is_var(target) ? target : trail[--position];
      redo_log_.push_back(std::exchange(heap[index_of(target)], old_value));
      redo_log_.push_back(target);
    }
  }
  TrailSuspension(const TrailSuspension&) = delete;
  TrailSuspension& operator=(const TrailSuspension&) = delete;
  ~TrailSuspension() {
    while (!redo_log_.empty()) {
      const Cell target = redo_log_.pop_back();
      heap_[index_of(target)] = redo_log_.pop_back();
    }
  }

 private:
  Heap& heap_;
  Buffer<Cell> redo_log_;
};

const DataStore::Entry* find_global_entry(const Host& host, Cell key) {
  return host.layer().settings().store(Store::Global).find(key);
}

}  // namespace

Cell LinkedGlobals::find_slot(Cell key, const DataStore::Entry* entry) const {
  if (!has_state() || entry == nullptr || !entry->record) return kNoCell;
  const Cell slot = HeapStore::make_untrailed(heap_, get_field_index(kSlots)).find(key);
  return slot != kNoCell && slot != kNil && heap_.arg(slot, kSlotStamp) == get_slot_stamp(entry)
             ? slot
             : kNoCell;
}

void LinkedGlobals::create_state(Machine& machine) {
  if (has_state()) return;
  const Cell state = heap_.make("l"_atom, {kNil, "true"_atom, kNil});
  machine.keep_heap();
  get_state() = state;
}

void LinkedGlobals::link_slot(Machine& machine, Cell key, Cell slot,
                              const DataStore::Entry* entry) {
  const Cell stamp = get_slot_stamp(entry);
  if (heap_.arg(slot, kSlotSerial) != kCachedSerial || heap_.arg(slot, kSlotStamp) != stamp ||
      find_slot(key, entry) != kNoCell) {
    return;
  }
  create_state(machine);
  // Nothing that survives backtracking may refer to the new cells until keep_heap() has returned.
  HeapStore slots = HeapStore::make_untrailed(heap_, get_field_index(kSlots));
  const Cell linked =
      heap_.make("-"_atom, {heap_.arg(slot, kSlotValue), kCachedSerial, stamp, stamp});
  slots.set(key, linked, [&] { machine.keep_heap(); });
}

void LinkedGlobals::unlink_slot(Cell key) {
  if (!has_state()) return;
  HeapStore slots = HeapStore::make_untrailed(heap_, get_field_index(kSlots));
  if (slots.find(key) != kNoCell) slots.set(key, kNil);
}

void LinkedGlobals::link_all_slots(Machine& machine, const Host& host) {
  create_state(machine);
  const HeapStore slots(heap_, Root::Globals);
  for (const Cell key : slots.keys()) {
    link_slot(machine, key, slots.find(key), find_global_entry(host, key));
  }
  get_field(kHasUnlinkedCopy) = kNil;
}

void LinkedGlobals::write_back(Host& host) {
  get_field(kIsModified) = kNil;
  const Buffer<Cell> keys = HeapStore::make_untrailed(heap_, get_field_index(kSlots)).keys();
  if (keys.empty()) return;
  const TrailSuspension suspension(heap_);
  for (const Cell key : keys) {
    const DataStore::Entry* entry = find_global_entry(host, key);
    const Cell slot = find_slot(key, entry);
    if (slot == kNoCell) continue;
    const Cell value = heap_.arg(slot, kSlotValue);
    if (std::ranges::equal(Record(heap_, value).view(), entry->record->view())) continue;
    host.apply(effect::SetData{Store::Global, key, value}, heap_);
    heap_[Heap::args_of(slot) + kSlotStamp] = get_slot_stamp(find_global_entry(host, key));
  }
}

}  // namespace resolvent
