// Reads and writes the records of cursors and sessions.
#pragma once

#include <variant>

#include "server/persistence/program_part_cache.hpp"
#include "server/scheduling/event_loop.hpp"
#include "server/store/store.hpp"
#include "server/theories/theory_service.hpp"

namespace resolvent::server {

// A record with everything that decoding it needs.
struct LoadedRecord {
  Record record;
  // For each stored theory's root that the record pins, a version on that root.
  std::vector<VersionPtr> roots;
  // Cached programs whose parts were therefore not read.
  std::vector<Program> programs;
  // Covers the record's bytes and, until decoding starts, the state that it will become.
  mutable std::optional<Charge> reservation;
};

// The next version of a record: a complete one, or an entry for its log.
struct StateWrite {
  std::size_t get_size() const;

  std::variant<std::string, EncodedRecord> content;
  // Whether to tell other servers that this one now owns the record.
  bool is_claim = false;
};

// Thread-safe; each coroutine runs on the `loop` that it is given. The constructor's references
// outlive it.
class StateRepository {
 public:
  using ClaimHandler = std::function<void(const std::string& key, RecordVersion version)>;

  // `fingerprint` overrides the engine's unless it is empty.
  StateRepository(Store& store, TheoryService& theories, MemoryBudget& budget,
                  const std::string& fingerprint);

  const Store& get_store() const { return store_; }
  ProgramPartCache& get_programs() { return programs_; }
  // A query's image is valid only under the fingerprint that it was saved with.
  const std::string& get_fingerprint() const { return fingerprint_; }

  // Waits until the budget has capacity for the state. Returns null if there is no record. Throws
  // protocol::Error.
  Awaitable<std::shared_ptr<LoadedRecord>> read(EventLoop& loop, std::string key);
  // A compare-and-swap, which updates `handle`. Returns false if another server has changed the
  // record. Throws protocol::Error.
  Awaitable<bool> write(EventLoop& loop, RecordHandle& handle, StateWrite write,
                        WallClock::time_point expiry);
  // Erases the record at any version. Throws protocol::Error.
  Awaitable<> erase(EventLoop& loop, std::string key);
  // These two return at once, and do not report failure.
  void renew(const RecordHandle& handle, WallClock::time_point expiry);
  void erase_if_current(const RecordHandle& handle);
  // Calls `handler`, on the returned thread, for each claim by any server that shares the store.
  std::jthread watch_claims(ClaimHandler handler) const;

  // The version of a stored theory under a state, or null. How a version is layered differs with
  // time and replica, so the record pins the root and has the other layers as parts.
  void write_theory_version(RecordWriter& writer, const VersionPtr& version);
  // Throws BadSnapshot or LimitReached.
  VersionPtr read_theory_version(RecordReader& reader, const LoadedRecord& loaded);

 private:
  Awaitable<> run_transaction(EventLoop& loop, Store::Work work);
  // Returns false, with `loaded` empty, unless the budget has capacity for the record or
  // `is_forced`.
  bool try_read(SqlConnection& sql, const std::string& key, bool is_forced, LoadedRecord& loaded);

  Store& store_;
  TheoryService& theories_;
  MemoryBudget& budget_;
  ProgramPartCache programs_;
  const std::string fingerprint_;
};

}  // namespace resolvent::server
