// The state other than clauses that a table can depend on: keyed data and files.
#pragma once

#include "engine/database/layer.hpp"

namespace resolvent {

// A dependency is a functor cell. Its name is the key, and its arity, which exceeds that of any
// predicate, encodes the store.
inline constexpr std::size_t kFirstStateArity = std::size_t{1} << 16;
inline constexpr std::size_t kFilesArity = kFirstStateArity + 0xFF;

// The key that denotes a whole store: its set of keys, and the values of the non-atom keys.
inline constexpr Cell kAllKeys = kInternalModule;

constexpr Cell make_state_dependency(Store store, Cell key) {
  return functor(key, kFirstStateArity + static_cast<std::size_t>(store));
}
inline constexpr Cell kFilesDependency = functor(kAllKeys, kFilesArity);

constexpr bool is_state_dependency(Cell dependency) {
  return functor_arity(dependency) >= kFirstStateArity;
}

constexpr bool is_valid_state_dependency(Cell dependency) {
  return dependency == kFilesDependency ||
         functor_arity(dependency) - kFirstStateArity <= static_cast<std::size_t>(Store::Ephemeral);
}

// Detects changes to one dependency by comparing its state, because backtracking changes the state
// without notification.
class StateObserver {
 public:
  // The locations of the state. `last_serial` numbers the slots of heap_variables.hpp.
  struct Sources {
    Heap& heap;
    const Layer& layer;
    const DataStore& durable_data;
    std::uint64_t& last_serial;
  };

  // Returns true if the state changed since the previous call. `compares_content` includes in-place
  // changes, at a cost linear in the value's size unless the value cannot have changed.
  bool poll(Cell dependency, const Sources& sources, bool compares_content);
  // May be an atom, which must not be freed.
  Cell get_identity() const { return identity_; }

 private:
  // The value itself if it contains no heap offset; otherwise a cell unique to the assignment.
  Cell identity_ = kNoCell;
  // A hash of the value; zero if it was ground, and no term had been changed in place.
  std::uint64_t content_hash_ = 0;
};

}  // namespace resolvent
