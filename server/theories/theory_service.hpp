// The interface of stored theories to the rest of the server.
#pragma once

#include "server/options.hpp"
#include "server/scheduling/admission_controller.hpp"
#include "server/theories/theory_writer.hpp"

namespace resolvent::server {

// Thread-safe. Only the constructor and stop() block. A `done` callback is called once, on any
// thread. The constructor's references, except `options`, outlive the service.
class TheoryService {
 public:
  // Stores the --theory files and loads the store's theories. Throws std::runtime_error if a file
  // has an error or the store fails; a stored theory that cannot be loaded is only logged.
  TheoryService(const Options& options, Program base, const protocol::Limits& limits, Store& store,
                MemoryBudget& budget, const AdmissionController& admission, Scheduler& scheduler,
                BlockingPool& pool, const ErrorConverter& errors, const Log& logger);
  ~TheoryService() { stop(); }

  // Waits for the writes in progress; each commits or is refused. Call before the store stops.
  void stop();

  // The version for a new query: `version` if it is not 0, and otherwise the current one if that is
  // at least `min_version`. Null means that the caller must use fetch_version().
  VersionPtr find_version(std::string_view name, std::uint64_t min_version,
                          std::uint64_t version) const {
    return table_.find_fresh(name, min_version, version);
  }
  // The same, but reads the store if necessary. Fails with `not_found`, with `conflict` (no such
  // version), or with `overloaded` (--max-staleness-ms has passed, or the store fails).
  void fetch_version(const std::string& name, std::uint64_t min_version, std::uint64_t version,
                     Done<VersionPtr> done);
  // For GET: the store's latest versions, or those in memory if the store fails.
  void fetch_latest(const std::string& name, Done<VersionPtr> done);
  void fetch_all(Done<std::vector<VersionPtr>> done);
  std::vector<VersionPtr> get_all_current() const { return table_.get_all_current(); }

  // For a saved state: some version on the root that it pins, or else `cursor_gone`.
  void fetch_root(const std::string& name, std::uint64_t root, Done<VersionPtr> done);
  // Indexes a version that was restored with a saved state, so that its root stays in the store.
  VersionPtr add_restored_version(TheoryVersion version) { return table_.add(std::move(version)); }

  void submit_write(TheoryWrite write, Done<WriteResult> done);

 private:
  class PendingRequest;

  void load_theories(const std::vector<std::string>& theory_options);
  void store_file(const std::string& option, std::set<std::string>& names);
  // Throws protocol::Error or LimitReached.
  std::shared_ptr<PendingRequest> admit_request(std::size_t body_size);
  // Runs `lookup` in `theory_executor_` under `key`, and passes its result to `done`.
  void post_lookup(const std::string& key, Done<VersionPtr> done,
                   std::function<VersionPtr()> lookup);
  VersionPtr load_pinned_version(const std::string& name, std::uint64_t version);

  const protocol::Limits& limits_;
  MemoryBudget& budget_;
  const AdmissionController& admission_;
  const ErrorConverter& errors_;
  const Log& logger_;
  const bool is_read_only_;
  const std::chrono::milliseconds max_staleness_;
  std::atomic<std::size_t> pending_count_{0};
  TheoryLog log_;
  TheoryBuilder builder_;
  VersionTable table_;
  // Keyed by theory name. It runs every change to a theory's current version.
  KeyedExecutor theory_executor_;
  // Runs directives, so that a slow one delays no update.
  KeyedExecutor load_executor_;
  TheoryCompactor compactor_;
  TheoryReplicator replicator_;
  TheoryWriter writer_;
};

}  // namespace resolvent::server
