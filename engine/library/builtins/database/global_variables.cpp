// Key-value storage: global variables, counters, and ephemeral, durable and persistent data.
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/database/heap_variables.hpp"
#include "engine/library/tabling/state_dependency.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

const DataStore& get_data_store(const Request& request, Store store) {
  return store == Store::Durable ? request.host().durable_data()
                                 : request.layer().settings().store(store);
}

// `key` is an atom, or kAllKeys.
void record_data_dependency(const Request& request, Store store, Cell key) {
  request.machine().note_read(make_state_dependency(store, key));
}

bool has_variables(RecordView record) {
  bool is_found = false;
  for_each_cell(record, [&](Cell cell) { is_found |= is_var(cell); });
  return is_found;
}

// A global variable's non-backtrackable value is a copy in the session. A slot on the heap
// overrides it with the term of b_setval/2, or caches it. See LinkedGlobals for a cached copy that
// is modified in place.
class GlobalVariables {
 public:
  explicit GlobalVariables(const Request& request)
      : request_(request), heap_(request.heap()), heap_store_(heap_, Root::Globals) {}

  // kNoCell if it has no value.
  Cell get(Cell key) {
    record_data_dependency(request_, Store::Global, key);
    return load(key);
  }

  void set_backtrackable(Cell key, Cell value) {
    const DataStore::Entry* session_entry = get_data_store(request_, Store::Global).find(key);
    const Cell old_slot =
        heap_store_.set(key, heap_.make("-"_atom, {value, kNil, get_slot_stamp(session_entry)}));
    // A hidden copy can still be modified, and prepare_mutation() would not find it.
    if (old_slot != kNoCell && heap_.arg(old_slot, kSlotSerial) == kCachedSerial) {
      LinkedGlobals(heap_).link_slot(request_.machine(), key, old_slot, session_entry);
    }
  }

  void set(Cell key, Cell value) {
    request_.emit(effect::SetData{Store::Global, key, value});
    LinkedGlobals(heap_).unlink_slot(key);
    // Cache the value now, so that the cache is older than the choice points of loops that read it.
    if (is_compound(value)) load(key);
  }

  void remove(Cell key) {
    request_.emit(effect::SetData{Store::Global, key, kNoCell});
    LinkedGlobals(heap_).unlink_slot(key);
    if (heap_store_.find(key) != kNoCell)
      heap_store_.set(key, heap_.make("-"_atom, {kNil, kNil, kNil}));
  }

  Buffer<Cell> keys() const {
    const DataStore& session_store = get_data_store(request_, Store::Global);
    Buffer<Cell> keys = session_store.keys(heap_.account());
    for (const Cell key : heap_store_.keys()) {
      if (session_store.find(key) == nullptr) keys.push_back(key);
    }
    return keys;
  }

 private:
  Cell load(Cell key) {
    const DataStore::Entry* session_entry = get_data_store(request_, Store::Global).find(key);
    const Cell slot = find_global_slot(heap_, key, session_entry);
    if (slot != kNoCell) return heap_.arg(slot, kSlotValue);
    if (session_entry == nullptr) return kNoCell;
    const Cell value = session_entry->load(heap_);
    if (is_compound(value)) cache_copy(key, value, *session_entry);
    return value;
  }

  void cache_copy(Cell key, Cell copy, const DataStore::Entry& session_entry) {
    const Cell slot = heap_.make("-"_atom, {copy, kCachedSerial, get_slot_stamp(&session_entry)});
    heap_store_.set(key, slot);
    // Linking `copy` later would make the untrailed bindings of its variables permanent.
    if (has_variables(session_entry.record->view())) {
      LinkedGlobals(heap_).link_slot(request_.machine(), key, slot, &session_entry);
    } else {
      LinkedGlobals(heap_).mark_unlinked_copy();
    }
  }

  const Request& request_;
  Heap& heap_;
  HeapStore heap_store_;
};

// Unifies (Key, Value) for a bound Key, or enumerates all keys. `get_value(key)` returns kNoCell if
// `key` has no value.
template <typename GetKeys, typename GetValue>
Outcome look_up_entries(Request& request, Store store, GetKeys get_keys, GetValue get_value) {
  Heap& heap = request.heap();
  if (!is_var(request[0])) {
    const Cell value = get_value(request.atom(0));
    return value == kNoCell ? Outcome::No : request.unify(1, value);
  }
  record_data_dependency(request, store, kAllKeys);
  heap.mark_unrepeatable();
  Buffer<Cell> pairs(heap.account());
  for (const Cell key : get_keys()) {
    const Cell value = get_value(key);
    if (value != kNoCell) pairs.push_back(heap.make("-"_atom, {key, value}));
  }
  return each_match(request, heap.make("-"_atom, {request[0], request[1]}), pairs);
}

Outcome get_global(Request& request) {
  const Cell value = GlobalVariables(request).get(request.atom(0));
  if (value != kNoCell) return request.unify(1, value);
  return request.raise(existence_error(request.heap(), "variable", request[0]).ball);
}

Outcome enumerate_globals(Request& request) {
  GlobalVariables globals(request);
  return look_up_entries(
      request, Store::Global, [&] { return globals.keys(); },
      [&](Cell key) { return globals.get(key); });
}

Cell read_counter_key(const Request& request) {
  const Cell key = request.bound(0);
  if (is_compound(key)) return request.heap().functor_of(key);
  if (is_pointer(key) || is_small_float(key)) throw type_error(request.heap(), "key", key);
  return key;
}

Outcome get_counter(Request& request) {
  const Cell key = read_counter_key(request);
  record_data_dependency(request, Store::Counter, is_atom(key) ? key : kAllKeys);
  const DataStore::Entry* entry = get_data_store(request, Store::Counter).find(key);
  return request.unify(1, entry == nullptr ? small_int(0) : entry->load(request.heap()));
}

Outcome update_counter(Request& request) {
  if (get_counter(request) == Outcome::No) return Outcome::No;
  const Cell value = is_atom(request[2]) ? request[2] : request.evaluate(request[2]);
  request.emit(effect::SetData{Store::Counter, read_counter_key(request), value});
  return Outcome::Yes;
}

Outcome get_data(Request& request, Store store) {
  Heap& heap = request.heap();
  if (store == Store::Ephemeral) {
    const HeapStore data(heap, Root::Ephemeral);
    return look_up_entries(
        request, store, [&] { return data.keys(); },
        [&](Cell key) {
          record_data_dependency(request, store, key);
          const Cell slot = data.find(key);
          return slot == kNoCell ? kNoCell : heap.arg(slot, kSlotValue);
        });
  }
  const DataStore& data = get_data_store(request, store);
  return look_up_entries(
      request, store, [&] { return data.keys(heap.account()); },
      [&](Cell key) {
        record_data_dependency(request, store, key);
        const DataStore::Entry* entry = data.find(key);
        return entry == nullptr ? kNoCell : entry->load(heap);
      });
}

void add_store_predicates(Library& library, Store store, const std::string& name,
                          const std::string& lifetime_description) {
  library.deterministic(
      {"set_" + name, 2},
      "+Key, +Value: Keeps a value under an atom, " + lifetime_description + ".",
      [store](Request& request) {
        request.emit(effect::SetData{store, request.atom(0), request[1]});
        return Outcome::Yes;
      },
      Purity::Changes);
  library.lazy({"get_" + name, 2}, "?Key, ?Value: Each value that set_" + name + "/2 keeps.", 0,
               [store](Request& request) { return get_data(request, store); });
}

}  // namespace

void add_global_variables(Library& library) {
  library.topic("Global variables", Protection::System);
  const auto set = [](Request& request) {
    GlobalVariables(request).set(request.atom(0), request[1]);
    return Outcome::Yes;
  };
  library.deterministic({"nb_setval", 2},
                        "+Name, +Value: Keeps a copy for the rest of the session.", set,
                        Purity::Changes);
  library.deterministic({"nb_linkval", 2}, "+Name, +Value: The same as nb_setval/2.", set,
                        Purity::Changes);
  library.deterministic({"b_setval", 2},
                        "+Name, +Value: Sets a global variable until backtracking.",
                        [](Request& request) {
                          GlobalVariables(request).set_backtrackable(request.atom(0), request[1]);
                          return Outcome::Yes;
                        });
  library.deterministic({"nb_getval", 2}, "+Name, -Value: A global variable's value.", get_global);
  library.deterministic({"b_getval", 2}, "+Name, -Value: The same as nb_getval/2.", get_global);
  library.lazy({"nb_current", 2}, "?Name, ?Value: Each global variable.", 0, enumerate_globals);
  library.deterministic(
      {"nb_delete", 1}, "+Name: Removes a global variable.",
      [](Request& request) {
        GlobalVariables(request).remove(request.atom(0));
        return Outcome::Yes;
      },
      Purity::Changes);
  library.deterministic({"flag", 3}, "+Key, -Old, +New: Reads a counter, at first 0, and sets it.",
                        update_counter, Purity::Changes);
  library.deterministic({"get_flag", 2}, "+Key, -Value: Reads a counter of flag/3.", get_counter);

  library.topic("Data of three lifetimes", Protection::Library);
  add_store_predicates(library, Store::Ephemeral, "ephemeral", "until backtracking");
  add_store_predicates(library, Store::Durable, "durable", "until the query ends");
  add_store_predicates(library, Store::Persistent, "persistent", "until the session ends");
}

}  // namespace resolvent
