// The constraints on tasks that share a resource.
#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {
namespace {

// Resource usage during the half-open time interval [from, to).
struct ResourceInterval {
  Bound from;
  Bound to;
  Bound amount;
};

struct Task {
  Range start;
  Range end;
  Bound min_duration;
  Bound min_amount;

  // Returns the compulsory part: the usage that is common to all possible start times.
  ResourceInterval get_compulsory_part() const { return {start.high, end.low, min_amount}; }
  bool compulsory_part_covers(const ResourceInterval& interval) const {
    return start.high <= interval.from && interval.to <= end.low;
  }
  Bound get_usage_by_others(const ResourceInterval& interval) const {
    return compulsory_part_covers(interval) ? interval.amount - min_amount : interval.amount;
  }
};

// Returns the sum of the compulsory parts in time order, split wherever one starts or ends.
AccountedVector<ResourceInterval> build_resource_profile(const AccountedVector<Task>& tasks) {
  Heap& heap = tasks.heap();
  AccountedVector<std::pair<Bound, Bound>, 32> changes(heap);
  for (const Task& task : tasks) {
    const ResourceInterval usage = task.get_compulsory_part();
    if (usage.from >= usage.to) continue;
    changes.push({usage.from, usage.amount});
    changes.push({usage.to, -usage.amount});
  }
  changes.sort();
  AccountedVector<ResourceInterval> profile(heap);
  Bound amount(heap, 0);
  for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
    amount = amount + changes[i].second;
    if (changes[i].first != changes[i + 1].first && amount > 0) {
      profile.push({changes[i].first, changes[i + 1].first, amount});
    }
  }
  return profile;
}

}  // namespace

// The items are Start, Duration, Start, Duration; the durations are integers.
bool propagate_disjunctive(Store& store, Propagator self) {
  const auto can_precede = [&](std::size_t a, std::size_t b) {
    return store.range(self.item(a)).low + store.value(self.item(a + 1)) <=
           store.range(self.item(b)).high;
  };
  const auto enforce_precedence = [&](std::size_t a, std::size_t b) {
    const Bound duration = store.value(self.item(a + 1));
    const Range first = store.range(self.item(a));
    const Range second = store.range(self.item(b));
    if (first.high + duration <= second.low) return self.mark_entailed();
    return store.at_least(self.item(b), first.low + duration) &&
           store.at_most(self.item(a), second.high - duration);
  };
  if (!can_precede(0, 2)) return enforce_precedence(2, 0);
  return can_precede(2, 0) || enforce_precedence(0, 2);
}

// Time-tabling. Data is the limit, and the items are Start, Duration, End, Amount for each task.
bool propagate_cumulative(Store& store, Propagator self) {
  enum Item : std::uint8_t { kStart, kDuration, kEnd, kAmount, kItemsPerTask };
  const Bound limit = store.value(self.data());
  AccountedVector<Task> tasks(store.heap());
  for (std::size_t index = 0; index < self.item_count(); index += kItemsPerTask) {
    if (!store.at_least(self.item(index + kDuration), store.number(1)) ||
        !store.narrow(self.item(index + kAmount), {store.number(0), limit})) {
      return false;
    }
    tasks.push({store.range(self.item(index + kStart)), store.range(self.item(index + kEnd)),
                store.range(self.item(index + kDuration)).low,
                store.range(self.item(index + kAmount)).low});
  }
  const AccountedVector<ResourceInterval> profile = build_resource_profile(tasks);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    store.heap().spend(profile.size());
    const Task& task = tasks[i];
    const auto conflicts_with = [&](const ResourceInterval& interval, Bound from) {
      return interval.from < from + task.min_duration && from < interval.to &&
             task.get_usage_by_others(interval) + task.min_amount > limit;
    };
    Bound start = task.start.low;
    Bound end = task.end.high;
    Bound max_amount = limit;
    for (std::size_t k = 0; k < profile.size(); ++k) {
      const ResourceInterval& early = profile[k];
      const ResourceInterval& late = profile[profile.size() - 1 - k];
      if (conflicts_with(early, start)) start = early.to;
      if (conflicts_with(late, end - task.min_duration)) end = late.from;
      if (task.compulsory_part_covers(early))
        max_amount = std::min(max_amount, limit - task.get_usage_by_others(early));
    }
    if (!store.at_least(self.item(kItemsPerTask * i + kStart), start) ||
        !store.at_most(self.item(kItemsPerTask * i + kEnd), end) ||
        !store.at_most(self.item(kItemsPerTask * i + kAmount), max_amount)) {
      return false;
    }
  }
  return true;
}

}  // namespace resolvent::fd
