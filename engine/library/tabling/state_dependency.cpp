#include "engine/library/tabling/state_dependency.hpp"

#include "engine/library/builtins/database/heap_variables.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// A dependency's current state. It has a slot, an entry, both or neither.
struct ObservedState {
  Cell identity = kNoCell;
  Cell slot = kNoCell;
  const DataStore::Entry* entry = nullptr;
};

const DataStore& get_store(const StateObserver::Sources& sources, Store store) {
  return store == Store::Durable ? sources.durable_data : sources.layer.settings().store(store);
}

Cell get_key_set_identity(const StateObserver::Sources& sources, Store store) {
  if (store == Store::Ephemeral) {
    return pointer_to(HeapStore(sources.heap, Root::Ephemeral).keys().size(), Tag::Box);
  }
  const DataStore& data = get_store(sources, store);
  auto version = static_cast<std::uint64_t>(data.get_write_count());
  if (store == Store::Global) {
    version <<= 24;
    for (const Cell key : HeapStore(sources.heap, Root::Globals).keys()) {
      if (data.find(key) == nullptr) ++version;
    }
  }
  return pointer_to(version, Tag::Box);
}

ObservedState observe_state(Cell dependency, const StateObserver::Sources& sources) {
  Heap& heap = sources.heap;
  if (dependency == kFilesDependency) {
    return {pointer_to(sources.layer.get_file_change_count(), Tag::Box)};
  }
  const auto store = static_cast<Store>(functor_arity(dependency) - kFirstStateArity);
  const Cell key = functor_name(dependency);
  if (key == kAllKeys) return {get_key_set_identity(sources, store)};

  ObservedState state;
  if (store == Store::Ephemeral) {
    state.slot = HeapStore(heap, Root::Ephemeral).find(key);
  } else {
    state.entry = get_store(sources, store).find(key);
    if (store == Store::Global) state.slot = find_global_slot(heap, key, state.entry);
  }
  if (state.slot != kNoCell && heap.arg(state.slot, kSlotSerial) != kCachedSerial) {
    Cell& serial = heap[Heap::args_of(state.slot) + kSlotSerial];
    if (serial == kNil) serial = small_int(static_cast<std::int64_t>(++sources.last_serial));
    const Cell value = heap.arg(state.slot, kSlotValue);
    state.identity = is_pointer(value) ? pointer_to(small_int_value(serial), Tag::List) : value;
  } else if (state.entry != nullptr) {
    state.identity =
        state.entry->record ? pointer_to(state.entry->stamp, Tag::Struct) : state.entry->immediate;
  }
  return state;
}

constexpr std::uint64_t kUnknownHash = 2;

// Always odd. Variants have the same hash.
std::uint64_t hash_content(Heap& heap, Cell value) {
  Buffer<Cell> record(heap.account());
  append_record(heap, {&value, 1}, record, Attributes::Keep);
  std::uint64_t hash = 0;
  for (const Cell cell : record) hash = mix(hash + bits(cell));
  return hash | 1U;
}

}  // namespace

bool StateObserver::poll(Cell dependency, const Sources& sources, bool compares_content) {
  Heap& heap = sources.heap;
  const ObservedState state = observe_state(dependency, sources);
  const bool is_new = std::exchange(identity_, state.identity) != state.identity;
  if (is_new) content_hash_ = 0;
  // Only a value in a slot can change in place; an entry's copy is hashed to compare with it.
  const bool is_global =
      functor_arity(dependency) == functor_arity(make_state_dependency(Store::Global, kAllKeys));
  if (!is_compound(state.identity) || (state.slot == kNoCell && !is_global)) return is_new;
  if (!compares_content) {
    if (is_new) content_hash_ = kUnknownHash;
    return is_new;
  }
  const bool may_be_mutated = heap.root(Root::Mutated) != kNil;
  if (!is_new && !may_be_mutated && content_hash_ == 0) return false;

  const Cell value =
      state.slot != kNoCell ? heap.arg(state.slot, kSlotValue) : state.entry->load(heap);
  const bool is_constant = !may_be_mutated && is_ground(heap, value);
  const std::uint64_t hash = is_constant ? 0 : hash_content(heap, value);
  return std::exchange(content_hash_, hash) != hash || is_new;
}

}  // namespace resolvent
