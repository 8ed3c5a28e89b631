// Tracks whether the predicates and state that a table has read have changed.
#pragma once

#include "engine/library/tabling/state_dependency.hpp"

namespace resolvent {

// A bit for each predicate and two for each state dependency, assigned in order of first read. When
// the bits of a kind run out, they are shared.
using ReadSet = std::uint64_t;

// Times come from a logical clock that is saved with the tracker, so they stay valid in a restored
// session. Used only by the query's thread.
class DependencyTracker {
 public:
  using LogicalTime = std::uint64_t;

  // All static code. Every table depends on it.
  static constexpr ReadSet kCode = ReadSet{1} << 63;

  // Each state dependency has two bits. The bit in kAnyStateChange is set by every change. The
  // other is set only by a change while no table is being filled, and is the only bit that a table
  // which itself changed the state retains.
  static constexpr int kStateBitCount = 8;
  static constexpr int kPredicateBitCount = 62 - 2 * kStateBitCount;
  static constexpr ReadSet kAnyStateChange = ((ReadSet{1} << kStateBitCount) - 1)
                                             << kPredicateBitCount;

  // `durable_data` is owned by the query, and outlives the tracker.
  DependencyTracker(const Layer& layer, const DataStore& durable_data)
      : dependencies_(layer.account()),
        observed_(layer.account()),
        durable_data_(durable_data),
        changes_(layer.changes()),
        revision_(layer.revision()) {}

  // Registers a dependency and returns its bits. `functor` is as for Machine::note_read.
  ReadSet add_dependency(Cell functor, Heap& heap, const Layer& layer);
  // The evaluation phase. In-place changes to a value are checked only around the outermost call.
  enum class Phase : std::uint8_t { Idle, Filling, EndingOutermost };

  // Records the changes since the previous call.
  void poll_changes(Heap& heap, const Layer& layer, Phase phase) {
    if (layer.changes() != changes_) record_layer_changes(heap, layer);
    if (!observed_.empty()) [[unlikely]] {
      poll_state(heap, layer, phase);
    }
  }
  void mark_changed(ReadSet changed);

  // Returns a time later than every change recorded so far.
  LogicalTime advance_clock() { return ++now_; }
  // Returns the subset of `reads` that changed after `time`.
  ReadSet get_changes_since(LogicalTime time, ReadSet reads) const;

  template <typename Visit>
  void for_each_symbol(Visit visit) const {
    for (const Dependency& dependency : dependencies_) visit(dependency.functor);
    for (const ObservedDependency& observed : observed_) visit(observed.observer.get_identity());
  }

 private:
  friend class TableSpaceCodec;

  // The set of defined predicates.
  static constexpr ReadSet kPredicateSet = ReadSet{1} << 62;

  struct Dependency {
    Cell functor;
    ReadSet bit;
  };

  struct ObservedDependency {
    Dependency dependency;
    StateObserver observer;
  };

  void record_layer_changes(Heap& heap, const Layer& layer);
  void start_observing(const Dependency& dependency, Heap& heap, const Layer& layer);
  void poll_state(Heap& heap, const Layer& layer, Phase phase);

  // Sorted by functor.
  Buffer<Dependency> dependencies_;
  // The entries of `dependencies_` that are state dependencies.
  Buffer<ObservedDependency> observed_;
  const DataStore& durable_data_;
  std::array<LogicalTime, std::numeric_limits<ReadSet>::digits> changed_at_{};
  LogicalTime last_change_ = 0;
  LogicalTime now_ = 0;
  // The layer's counters at the previous poll_changes().
  std::uint64_t changes_;
  std::uint64_t revision_;
};

}  // namespace resolvent
