// Keeps the versions in memory up to date with the log.
#pragma once

#include "server/theories/theory_compactor.hpp"

namespace resolvent::server {

// Thread-safe. Its constructor's arguments outlive it. `theory_executor` is keyed by theory name.
// The methods that return a version block, and throw what ErrorConverter converts.
class TheoryReplicator {
 public:
  TheoryReplicator(const TheoryLog& log, const TheoryBuilder& builder, VersionTable& table,
                   TheoryCompactor& compactor, KeyedExecutor& theory_executor, BlockingPool& pool,
                   const MemoryAccount& budget, const ErrorConverter& errors, const Log& logger);

  // Follows the notifications of other replicas, and polls the store every `poll_interval`.
  void start(Clock::duration poll_interval);
  void stop();

  // The names whose version in memory differs from the store's. Confirms all others. Blocks.
  std::vector<std::string> find_outdated_names();
  // Makes the store's latest version current, and returns it; null if the theory does not exist.
  // Call in `theory_executor`. Also stores the head in `head`, even if loading then fails.
  VersionPtr catch_up(const std::string& name, TheoryHead* head = nullptr);
  // A version that need not be current, or null if the log no longer has it.
  VersionPtr load_version(const std::string& name, std::uint64_t number);
  // Whether all theories together would exceed `percent` of the budget with `version` as current.
  bool exceeds_budget(const TheoryVersion& version, std::size_t percent) const;

 private:
  struct LoadFailure {
    std::uint64_t root;
    protocol::Error error;
    Clock::time_point retry_at;
  };

  TheoryVersion load_head(const std::string& name, const TheoryHead& head);
  std::optional<TheoryVersion> rebuild_version(const std::string& name, std::uint64_t root,
                                               std::uint64_t number) const;
  void record_failure(const std::string& name, LoadFailure failure);
  void schedule_catch_up(const std::string& name);
  void poll();
  void unload_largest_theory();

  const TheoryLog& log_;
  const TheoryBuilder& builder_;
  VersionTable& table_;
  TheoryCompactor& compactor_;
  KeyedExecutor& theory_executor_;
  const MemoryAccount& budget_;
  const ErrorConverter& errors_;
  const Log& logger_;
  std::mutex mutex_;  // guards the next four fields
  std::set<std::string> queued_names_;
  std::map<std::string, LoadFailure> failures_;
  bool is_poll_requested_ = false;
  bool is_stopping_ = false;
  std::condition_variable poll_requested_;
  KeyedExecutor poller_;
  std::jthread listener_;
};

}  // namespace resolvent::server
