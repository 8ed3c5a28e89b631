#include "server/theories/version_table.hpp"

#include <ranges>

namespace resolvent::server {

bool VersionTable::is_stale(const Entry& entry) const {
  return max_staleness_ && Clock::now() - entry.confirmed_at > *max_staleness_;
}

bool VersionTable::is_stale(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(name);
  return entry != entries_.end() && entry->second.current && is_stale(entry->second);
}

VersionPtr VersionTable::find_fresh(std::string_view name, std::uint64_t min_number,
                                    std::uint64_t number) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  const Entry& entry = found->second;
  if (!entry.current || entry.current->number < std::max(min_number, number) || is_stale(entry)) {
    return nullptr;
  }
  if (number == 0 || number == entry.current->number) return entry.current;
  const auto copies = entry.by_number.find(number);
  if (number < entry.first_number || copies == entry.by_number.end()) return nullptr;
  for (const auto& copy : copies->second) {
    if (VersionPtr version = copy.lock()) return version;
  }
  return nullptr;
}

VersionPtr VersionTable::get_current(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? nullptr : entry->second.current;
}

std::vector<VersionPtr> VersionTable::get_all_current() const {
  std::vector<VersionPtr> versions;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry.current) versions.push_back(entry.current);
  }
  return versions;
}

std::optional<Program> VersionTable::find_root(std::string_view name,
                                               std::uint64_t root_number) const {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return std::nullopt;
  for (const auto& copy : entry->second.by_number | std::views::values | std::views::join) {
    const VersionPtr version = copy.lock();
    if (version && version->root_number == root_number) return version->root;
  }
  return std::nullopt;
}

std::size_t VersionTable::count_bytes(std::string_view excluded_name) const {
  std::size_t bytes = 0;
  for (const VersionPtr& version : get_all_current()) {
    if (version->name != excluded_name) bytes += version->count_bytes();
  }
  return bytes;
}

// The last owner may be an I/O thread, so a worker frees the program.
VersionPtr VersionTable::index_version(TheoryVersion version) {
  VersionPtr shared(new TheoryVersion(std::move(version)),
                    [&scheduler = scheduler_](const TheoryVersion* unused) {
                      scheduler.discard(VersionPtr(unused));
                    });
  entries_[shared->name].by_number[shared->number].push_back(shared);
  return shared;
}

void VersionTable::set_current(TheoryVersion version, std::uint64_t first_number,
                               Clock::time_point confirmed_at) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[version.name];
  entry.current = index_version(std::move(version));
  entry.first_number = std::max(entry.first_number, first_number);
  entry.confirmed_at = std::max(entry.confirmed_at, confirmed_at);
}

void VersionTable::replace_current(TheoryVersion version) {
  set_current(std::move(version), 0, {});
}

void VersionTable::remove_current(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = entries_.find(name); entry != entries_.end()) entry->second.current = {};
}

void VersionTable::confirm(std::string_view name, std::uint64_t number, Clock::time_point time) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  if (entry.current && entry.current->number >= number) {
    entry.confirmed_at = std::max(entry.confirmed_at, time);
  }
}

VersionPtr VersionTable::add(TheoryVersion version) {
  const std::lock_guard lock(mutex_);
  return index_version(std::move(version));
}

VersionPtr VersionTable::cache(TheoryVersion version) {
  constexpr std::chrono::seconds kCacheTime{10};
  const std::lock_guard lock(mutex_);
  return cached_by_expiry_.emplace(Clock::now() + kCacheTime, index_version(std::move(version)))
      ->second;
}

void VersionTable::remove_expired() {
  const std::lock_guard lock(mutex_);
  cached_by_expiry_.erase(cached_by_expiry_.begin(), cached_by_expiry_.lower_bound(Clock::now()));
  for (auto& [name, entry] : entries_) {
    for (auto& [number, copies] : entry.by_number) {
      std::erase_if(copies, [](const auto& copy) { return copy.expired(); });
    }
    std::erase_if(entry.by_number, [](const auto& item) { return item.second.empty(); });
  }
  std::erase_if(entries_, [](const auto& item) { return item.second.by_number.empty(); });
}

}  // namespace resolvent::server
