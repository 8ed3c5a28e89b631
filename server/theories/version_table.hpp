// The versions of stored theories that are in memory.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "server/scheduling/scheduler.hpp"
#include "server/theories/version.hpp"

namespace resolvent::server {

// Thread-safe, and never blocks. Owns the current version of each theory, and indexes the older
// ones for as long as something else owns them. `scheduler` outlives every version.
class VersionTable {
 public:
  // A current version is stale once `max_staleness` has passed since its last confirmation.
  VersionTable(Scheduler& scheduler, std::optional<Clock::duration> max_staleness)
      : scheduler_(scheduler), max_staleness_(max_staleness) {}

  // Version `number`, or the current one if `number` is 0. Null unless it is in memory and the
  // theory has a current version that is not stale and is at least `min_number`.
  VersionPtr find_fresh(std::string_view name, std::uint64_t min_number,
                        std::uint64_t number) const;
  bool is_stale(std::string_view name) const;
  // These three ignore staleness. get_current() returns null if there is no current version.
  VersionPtr get_current(std::string_view name) const;
  std::vector<VersionPtr> get_all_current() const;
  std::optional<Program> find_root(std::string_view name, std::uint64_t root_number) const;
  // The memory of all current versions, except that of `excluded_name`.
  std::size_t count_bytes(std::string_view excluded_name = {}) const;

  // `first_number` is the oldest version that find_fresh() may return: those before it belong to a
  // deleted theory. The store had no later version at `confirmed_at`.
  void set_current(TheoryVersion version, std::uint64_t first_number,
                   Clock::time_point confirmed_at);
  // Replaces the current version with the same version in other layers.
  void replace_current(TheoryVersion version);
  void remove_current(const std::string& name);
  // Records that `number` was the store's latest version at `time`.
  void confirm(std::string_view name, std::uint64_t number, Clock::time_point time);
  // These two index a version that need not be current. cache() also owns it for a few seconds.
  VersionPtr add(TheoryVersion version);
  VersionPtr cache(TheoryVersion version);
  // Call periodically.
  void remove_expired();

 private:
  struct Entry {
    VersionPtr current;
    std::uint64_t first_number = 0;
    Clock::time_point confirmed_at;
    std::map<std::uint64_t, std::vector<std::weak_ptr<const TheoryVersion>>> by_number;
  };

  // These require `mutex_`.
  bool is_stale(const Entry& entry) const;
  VersionPtr index_version(TheoryVersion version);

  Scheduler& scheduler_;
  const std::optional<Clock::duration> max_staleness_;
  mutable std::mutex mutex_;  // guards the fields below
  std::map<std::string, Entry, std::less<>> entries_;
  std::multimap<Clock::time_point, VersionPtr> cached_by_expiry_;
};

}  // namespace resolvent::server
