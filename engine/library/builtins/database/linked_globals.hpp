// The heap copies of global variables that nb_setarg/3 may modify. Used by the heap's thread.
#pragma once

#include "engine/database/data_store.hpp"

namespace resolvent {

class Host;
class Machine;

// Linking a cached copy keeps it on the heap across backtracking, and trails all its bindings. From
// then on it is the variable's value, and write_back() brings the session's copy up to date.
//
// A view of Root::Mutated, which holds l(Slots, HasUnlinkedCopy, IsModified) once a copy is linked.
// Backtracking changes none of it.
class LinkedGlobals {
 public:
  explicit LinkedGlobals(Heap& heap) : heap_(heap) {}

  // kNoCell unless `key` has a linked copy of `entry`, which is the session's or null.
  Cell find_slot(Cell key, const DataStore::Entry* entry) const;
  // Links the copy in `slot`, if that caches `entry` and `key` has no linked copy of it.
  void link_slot(Machine& machine, Cell key, Cell slot, const DataStore::Entry* entry);
  // Releases the copy of a variable that has been set or deleted.
  void unlink_slot(Cell key);
  void mark_unlinked_copy() {
    if (has_state()) get_field(kHasUnlinkedCopy) = "true"_atom;
  }

  // Call before any argument is overwritten: it may belong to a cached copy.
  void prepare_mutation(Machine& machine, const Host& host) {
    if (has_state()) {
      if (get_field(kHasUnlinkedCopy) != kNil) link_all_slots(machine, host);
    } else if (heap_.root(Root::Globals) != kNil) {
      link_all_slots(machine, host);
    } else {
      get_state() = "true"_atom;
    }
  }
  void mark_modified() {
    if (has_state()) get_field(kIsModified) = "true"_atom;
  }
  bool is_modified() const { return has_state() && get_field(kIsModified) != kNil; }
  // Stores each copy that differs from the session's, without the changes that backtracking would
  // undo. The machine is stopped. Takes time linear in the copies and the trail. Throws
  // LimitReached.
  void write_back(Host& host);

 private:
  enum Field : std::uint8_t { kSlots, kHasUnlinkedCopy, kIsModified };

  Cell& get_state() const { return heap_[static_cast<std::size_t>(Root::Mutated)]; }
  bool has_state() const { return is_struct(get_state()); }
  std::size_t get_field_index(Field field) const { return index_of(get_state()) + 1 + field; }
  Cell& get_field(Field field) const { return heap_[get_field_index(field)]; }
  void create_state(Machine& machine);
  void link_all_slots(Machine& machine, const Host& host);

  Heap& heap_;
};

}  // namespace resolvent
