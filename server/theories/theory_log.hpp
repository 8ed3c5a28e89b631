// The versions of stored theories, as an append-only log in the store.
#pragma once

#include "server/theories/idempotency.hpp"

namespace resolvent::server {

// The latest state of a name. It survives a DELETE, so that no version number is reused.
struct TheoryHead {
  std::uint64_t version = 0;
  // The version that the latest PUT created, or 0 if the theory does not exist.
  std::uint64_t root = 0;
  // The first version after the latest DELETE.
  std::uint64_t first_version = 0;
  // The digest of the --theory file that the root came from, or empty.
  std::string origin;

  std::optional<std::uint64_t> get_live_version() const {
    return root != 0 ? std::optional(version) : std::nullopt;
  }
};

struct TheoryLogEntry {
  // These numbers are stored. A PUT appends a Root, a Source and a Provenance with one version.
  enum class Kind : std::uint8_t {
    Root = 0,        // the snapshot of a program: the source's clauses and all data
    Update = 1,      // the body of the request
    Removal = 2,     // empty
    Checkpoint = 3,  // the snapshot of one layer on the root, equivalent to all updates so far
    Source = 4,      // see make_source_entry()
    Provenance = 5,  // the snapshot of MergeResult::provenance
  };

  Kind kind = Kind::Root;
  std::uint64_t version = 0;
  std::string bytes;
};

struct TheoryCommit {
  std::string_view name;
  // An Update sets only `version` and `root`.
  TheoryHead head;
  std::span<const TheoryLogEntry> entries;
  const WriteResult& result;
  const IdempotencyKey& key;
  // A random identifier of the write, which is also the owner of its lease.
  std::string_view author;
};

// A record that has this among its parts keeps the root in the store.
Part make_root_pin(const std::string& name, std::uint64_t root);
struct RootPin {
  std::string name;
  std::uint64_t root = 0;
};
// Empty unless `part_name` is that of such a part.
std::optional<RootPin> parse_root_pin(std::string_view part_name);

// Thread-safe. Its methods block, and throw protocol::Error if the store fails. `store` outlives
// it.
class TheoryLog {
 public:
  using Entries = std::vector<TheoryLogEntry>;
  using IsRootInUse = std::function<bool(const std::string& name, std::uint64_t root)>;

  // Migrates the tables.
  explicit TheoryLog(Store& store);

  Store& get_store() const { return store_; }
  std::map<std::string, TheoryHead> read_heads() const;
  TheoryHead read_head(const std::string& name) const;

  // Returns false, and changes nothing, if the head is not at the preceding version, another write
  // has the lease, or the idempotency key is already stored. Throws `commit_unknown` if it cannot
  // determine whether the commit took effect.
  bool append(const TheoryCommit& commit) const;
  void add_checkpoint(const std::string& name, std::uint64_t root,
                      const TheoryLogEntry& entry) const;
  // Until `expiry` or its commit, only `owner` can append. Returns false if another write has the
  // lease. An expiry in the past releases it.
  bool acquire_lease(const std::string& name, const std::string& owner,
                     WallClock::time_point expiry) const;

  // The root under `version`, or 0 if the log does not have that version.
  std::uint64_t find_root(const std::string& name, std::uint64_t version) const;
  // The entries that lead to `version` from `start`, which is an earlier version on the same root
  // or 0. Returns nullopt if some have been swept.
  std::optional<Entries> read_entries(const std::string& name, std::uint64_t root,
                                      std::uint64_t start, std::uint64_t version) const;
  // Absent for a root of release 0.1.0.
  std::optional<std::string> read_provenance(const std::string& name, std::uint64_t root) const;

  // Deletes the entries that were superseded at least `retention` ago, except roots that are in use
  // or pinned.
  void sweep(const IsRootInUse& is_in_use, WallClock::duration retention) const;
  // If the store is shared, reports each name that any server writes to.
  std::jthread listen(const SqlConnection::OnNotice& handler) const;

 private:
  Store& store_;
};

}  // namespace resolvent::server
