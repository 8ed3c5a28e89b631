#include "engine/library/tabling/dependency_tracker.hpp"

namespace resolvent {

ReadSet DependencyTracker::add_dependency(Cell functor, Heap& heap, const Layer& layer) {
  if (functor == kNoCell) return kPredicateSet;
  const std::size_t index =
      std::ranges::lower_bound(dependencies_, functor, {}, &Dependency::functor) -
      dependencies_.begin();
  if (index != dependencies_.size() && dependencies_[index].functor == functor)
    return dependencies_[index].bit;
  Dependency dependency{
      functor, ReadSet{1} << (dependencies_.size() - observed_.size()) % kPredicateBitCount};
  dependencies_.reserve(dependencies_.size() + 1);
  if (is_state_dependency(functor)) {
    const ReadSet bit = ReadSet{1} << (kPredicateBitCount + observed_.size() % kStateBitCount);
    dependency.bit = bit | bit << kStateBitCount;
    start_observing(dependency, heap, layer);
  }
  dependencies_.push_back(dependency);
  std::rotate(dependencies_.begin() + index, dependencies_.end() - 1, dependencies_.end());
  return dependency.bit;
}

void DependencyTracker::start_observing(const Dependency& dependency, Heap& heap,
                                        const Layer& layer) {
  StateObserver observer;
  observer.poll(dependency.functor, {heap, layer, durable_data_, now_}, true);
  observed_.push_back({dependency, observer});
}

void DependencyTracker::poll_state(Heap& heap, const Layer& layer, Phase phase) {
  heap.spend(observed_.size());
  for (auto& [dependency, observer] : observed_) {
    if (observer.poll(dependency.functor, {heap, layer, durable_data_, now_},
                      phase != Phase::Filling)) {
      mark_changed(phase == Phase::Idle ? dependency.bit : dependency.bit & kAnyStateChange);
    }
  }
}

void DependencyTracker::record_layer_changes(Heap& heap, const Layer& layer) {
  heap.spend(dependencies_.size());
  ReadSet changed = layer.code_changed_at() > changes_ ? kCode : 0;
  if (std::exchange(revision_, layer.revision()) != layer.revision()) changed |= kPredicateSet;
  for (const Dependency& dependency : dependencies_) {
    if (layer.changed_at(dependency.functor) > changes_) changed |= dependency.bit;
  }
  changes_ = layer.changes();
  if (changed != 0) mark_changed(changed);
}

void DependencyTracker::mark_changed(ReadSet changed) {
  last_change_ = advance_clock();
  for (; changed != 0; changed &= changed - 1) changed_at_[std::countr_zero(changed)] = now_;
}

ReadSet DependencyTracker::get_changes_since(LogicalTime time, ReadSet reads) const {
  ReadSet changed = 0;
  for (; last_change_ > time && reads != 0; reads &= reads - 1) {
    const int bit = std::countr_zero(reads);
    if (changed_at_[bit] > time) changed |= ReadSet{1} << bit;
  }
  return changed;
}

}  // namespace resolvent
