#include "server/theories/theory_log.hpp"

#include <charconv>
#include <deque>

#include "engine/term/encoding.hpp"
#include "protocol/error.hpp"
#include "server/theories/chunked_upload.hpp"
#include "server/theories/theory_tables.hpp"

namespace resolvent::server {
namespace {

using EntryKind = TheoryLogEntry::Kind;

constexpr std::string_view kTheoryChannel = "resolvent_theories";

TheoryHead parse_head(const SqlRow& row) {
  const auto get_number = [&](int column) {
    return static_cast<std::uint64_t>(row.integer(column));
  };
  return {get_number(0), get_number(1), get_number(2), std::string(row.bytes(3))};
}

// An entry that is ready for a short transaction to insert.
class PreparedEntry {
 public:
  PreparedEntry(Store& store, const TheoryLogEntry& entry)
      : entry_(entry), checksum_(to_sql(checksum(entry.bytes))), upload_(store, entry.bytes) {}

  void insert(SqlConnection& sql, std::string_view name, std::uint64_t root,
              std::string_view author) const {
    if (sql.run("INSERT INTO theory_steps VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) "
                "ON CONFLICT DO NOTHING",
                {name, to_sql(entry_.version), to_sql(entry_.kind), to_sql(root),
                 to_ms(WallClock::now()), author, checksum_, upload_.get_inline_bytes(),
                 upload_.get_id()}) != 0) {
      upload_.attach(sql);
    }
  }

 private:
  const TheoryLogEntry& entry_;
  std::int64_t checksum_;
  ChunkedUpload upload_;
};

// Reads the rows of entries in one transaction, and their chunks afterwards.
class EntryReader {
 public:
  explicit EntryReader(const std::string& name) : name_(name) {}

  void clear() { rows_.clear(); }

  // Returns whether every version from `first` to `last` has an entry of this kind.
  bool select(SqlConnection& sql, EntryKind kind, std::uint64_t first, std::uint64_t last) {
    const std::size_t expected_size = rows_.size() + (last + 1 - first);
    sql.run(
        "SELECT version, body, checksum, upload FROM theory_steps "
        "WHERE name = $1 AND version >= $2 AND version <= $3 AND kind = $4 ORDER BY version",
        {name_, to_sql(first), to_sql(last), to_sql(kind)}, [&](const SqlRow& row) {
          rows_.push_back(
              {{kind, static_cast<std::uint64_t>(row.integer(0)), std::string(row.bytes(1))},
               row.integer(2),
               std::string(row.bytes(3))});
        });
    return rows_.size() == expected_size;
  }

  TheoryLog::Entries finish(Store& store) {
    TheoryLog::Entries entries;
    for (auto& [entry, expected_checksum, upload] : rows_) {
      if (!upload.empty()) entry.bytes = read_upload(store, upload);
      if (to_sql(checksum(entry.bytes)) != expected_checksum) {
        throw protocol::Error{protocol::ErrorCode::Internal,
                              "version " + std::to_string(entry.version) + " of the theory " +
                                  protocol::in_quotes(name_) + " is damaged in the store"};
      }
      entries.push_back(std::move(entry));
    }
    return entries;
  }

 private:
  struct Row {
    TheoryLogEntry entry;
    std::int64_t checksum;
    std::string upload;
  };

  const std::string& name_;
  std::vector<Row> rows_;
};

// The compare-and-swap. `untidy` counts the entries that supersede others, until those are swept.
bool advance_head(SqlConnection& sql, const TheoryCommit& commit) {
  const TheoryHead& head = commit.head;
  const std::string& key = commit.key.get_text();
  if (head.version == 1) {
    return sql.run(
               "INSERT INTO theories (name, version, root, first_version, origin, untidy) "
               "SELECT $1, 1, 1, 1, $2, 0 "
               "WHERE NOT EXISTS (SELECT 1 FROM idempotency_keys WHERE name = $3) "
               "ON CONFLICT DO NOTHING",
               {commit.name, head.origin, key}) != 0;
  }
  if (sql.run("UPDATE theories SET version = $2, lease_expiry_ms = 0 "
              "WHERE name = $1 AND version + 1 = $2 AND (lease_expiry_ms < $3 OR lease_owner = $4) "
              "AND NOT EXISTS (SELECT 1 FROM idempotency_keys WHERE name = $5)",
              {commit.name, to_sql(head.version), to_ms(WallClock::now()), commit.author, key}) ==
      0) {
    return false;
  }
  if (commit.entries.front().kind == EntryKind::Update) return true;
  sql.run(
      "UPDATE theories SET root = $2, first_version = $3, origin = $4, untidy = untidy + 1 "
      "WHERE name = $1",
      {commit.name, to_sql(head.root), to_sql(head.first_version), head.origin});
  return true;
}

void delete_entries(SqlConnection& sql, std::string_view condition, std::string_view name,
                    std::int64_t version) {
  std::vector<std::string> uploads;
  sql.run("DELETE FROM theory_steps WHERE name = $1 AND " + std::string(condition) +
              " RETURNING upload",
          {name, version}, [&](const SqlRow& row) {
            if (!row.bytes(0).empty()) uploads.emplace_back(row.bytes(0));
          });
  for (const std::string& upload : uploads) detach_upload(sql, upload);
}

// Returns whether a later sweep would find nothing more to delete.
bool sweep_theory(SqlConnection& sql, const std::string& name,
                  const TheoryLog::IsRootInUse& is_in_use, std::int64_t cutoff_ms) {
  // The newest root, removal or checkpoint that is older than the cutoff, and the root under it.
  std::int64_t floor = 0;
  std::int64_t floor_root = 0;
  std::vector<std::int64_t> roots;
  bool is_complete = true;
  sql.run(
      "SELECT version, kind, root, made_ms FROM theory_steps "
      "WHERE name = $1 AND kind IN (0, 2, 3) ORDER BY version",
      {name}, [&](const SqlRow& row) {
        is_complete = is_complete && row.integer(3) <= cutoff_ms;
        if (!is_complete) return;
        floor = row.integer(0);
        floor_root = row.integer(2);
        if (row.integer(1) == to_sql(EntryKind::Root)) roots.push_back(floor);
      });
  delete_entries(sql, "version < $2 AND kind IN (1, 2, 3)", name, floor);
  std::erase(roots, floor_root);
  for (const std::int64_t root : roots) {
    const auto version = static_cast<std::uint64_t>(root);
    if (is_in_use(name, version) || sql.integer("SELECT 1 FROM uses WHERE part = $1 LIMIT 1",
                                                {make_root_pin(name, version).name}) != 0) {
      is_complete = false;
    } else {
      delete_entries(sql, "version = $2", name, root);
    }
  }
  return is_complete;
}

}  // namespace

Part make_root_pin(const std::string& name, std::uint64_t root) {
  return {"theory/" + name + "/" + std::to_string(root), std::make_shared<const std::string>()};
}

std::optional<RootPin> parse_root_pin(std::string_view part_name) {
  constexpr std::string_view kPrefix = "theory/";
  if (!part_name.starts_with(kPrefix)) return std::nullopt;
  part_name.remove_prefix(kPrefix.size());
  const std::size_t separator = part_name.find('/');
  RootPin pin{std::string(part_name.substr(0, separator))};
  std::from_chars(part_name.begin() + separator + 1, part_name.end(), pin.root);
  return pin;
}

TheoryLog::TheoryLog(Store& store) : store_(store) { migrate_theory_tables(store); }

std::map<std::string, TheoryHead> TheoryLog::read_heads() const {
  std::map<std::string, TheoryHead> heads;
  run_transaction(store_, [&](SqlConnection& sql) {
    sql.run("SELECT version, root, first_version, origin, name FROM theories", {},
            [&](const SqlRow& row) { heads[std::string(row.bytes(4))] = parse_head(row); });
  });
  return heads;
}

TheoryHead TheoryLog::read_head(const std::string& name) const {
  TheoryHead head;
  run_transaction(store_, [&](SqlConnection& sql) {
    head = {};
    sql.run("SELECT version, root, first_version, origin FROM theories WHERE name = $1", {name},
            [&](const SqlRow& row) { head = parse_head(row); });
  });
  return head;
}

// The transaction is idempotent: after a commit with an unknown outcome, a second run either finds
// the author's entry or makes the change.
bool TheoryLog::append(const TheoryCommit& commit) const {
  std::deque<PreparedEntry> entries;
  for (const TheoryLogEntry& entry : commit.entries) entries.emplace_back(store_, entry);
  bool is_committed = false;
  const auto work = [&](SqlConnection& sql) {
    is_committed = advance_head(sql, commit);
    if (!is_committed) {
      is_committed =
          sql.integer("SELECT 1 FROM theory_steps WHERE name = $1 AND version = $2 AND author = $3",
                      {commit.name, to_sql(commit.head.version), commit.author}) != 0;
      return;
    }
    for (const PreparedEntry& entry : entries) {
      entry.insert(sql, commit.name, commit.head.root, commit.author);
    }
    commit.key.insert_result(sql, commit.result);
    sql.notify(kTheoryChannel, commit.name);
  };
  const Store::Failure failure = try_transaction(store_, work);
  if (!failure) return is_committed;
  if (!failure->is_commit_unknown) {
    throw protocol::Error{protocol::ErrorCode::Overloaded, failure->message};
  }
  if (!try_transaction(store_, work)) return is_committed;
  throw protocol::Error{protocol::ErrorCode::CommitUnknown,
                        "the write may have been committed; repeat it only with the same "
                        "Idempotency-Key (" +
                            failure->message + ")"};
}

void TheoryLog::add_checkpoint(const std::string& name, std::uint64_t root,
                               const TheoryLogEntry& entry) const {
  const PreparedEntry prepared(store_, entry);
  run_transaction(store_, [&](SqlConnection& sql) {
    if (sql.run("UPDATE theories SET untidy = untidy + 1 WHERE name = $1 AND root = $2",
                {name, to_sql(root)}) != 0) {
      prepared.insert(sql, name, root, "");
    }
  });
}

bool TheoryLog::acquire_lease(const std::string& name, const std::string& owner,
                              WallClock::time_point expiry) const {
  bool is_acquired = false;
  run_transaction(store_, [&](SqlConnection& sql) {
    is_acquired = sql.run(
                      "UPDATE theories SET lease_owner = $2, lease_expiry_ms = $3 "
                      "WHERE name = $1 AND (lease_expiry_ms < $4 OR lease_owner = $2)",
                      {name, owner, to_ms(expiry), to_ms(WallClock::now())}) != 0;
  });
  return is_acquired;
}

std::uint64_t TheoryLog::find_root(const std::string& name, std::uint64_t version) const {
  std::int64_t root = 0;
  run_transaction(store_, [&](SqlConnection& sql) {
    root = sql.integer("SELECT root FROM theory_steps WHERE name = $1 AND version = $2 LIMIT 1",
                       {name, to_sql(version)});
  });
  return root;
}

std::optional<TheoryLog::Entries> TheoryLog::read_entries(const std::string& name,
                                                          std::uint64_t root, std::uint64_t start,
                                                          std::uint64_t version) const {
  // Replaying more updates than this takes longer than restoring a checkpoint.
  constexpr std::uint64_t kMaxReplayedUpdates = 1000;
  EntryReader reader(name);
  bool is_complete = false;
  run_transaction(store_, [&](SqlConnection& sql) {
    reader.clear();
    is_complete = start != 0 && version - start <= kMaxReplayedUpdates &&
                  reader.select(sql, EntryKind::Update, start + 1, version);
    if (is_complete) return;
    reader.clear();
    const std::uint64_t checkpoint = sql.integer(
        "SELECT version FROM theory_steps WHERE name = $1 AND version > $2 AND version <= $3 "
        "AND kind = $4 ORDER BY version DESC LIMIT 1",
        {name, to_sql(root), to_sql(version), to_sql(EntryKind::Checkpoint)});
    const std::uint64_t base = checkpoint != 0 ? checkpoint : std::max(start, root);
    is_complete = (start != 0 || reader.select(sql, EntryKind::Root, root, root)) &&
                  (checkpoint == 0 || reader.select(sql, EntryKind::Checkpoint, base, base)) &&
                  reader.select(sql, EntryKind::Update, base + 1, version);
  });
  if (!is_complete) return std::nullopt;
  return reader.finish(store_);
}

std::optional<std::string> TheoryLog::read_provenance(const std::string& name,
                                                      std::uint64_t root) const {
  EntryReader reader(name);
  run_transaction(store_, [&](SqlConnection& sql) {
    reader.clear();
    reader.select(sql, EntryKind::Provenance, root, root);
  });
  Entries entries = reader.finish(store_);
  if (entries.empty()) return std::nullopt;
  return std::move(entries.front().bytes);
}

void TheoryLog::sweep(const IsRootInUse& is_in_use, WallClock::duration retention) const {
  run_transaction(store_, [&](SqlConnection& sql) {
    std::map<std::string, std::int64_t> superseded_counts;
    sql.run("SELECT name, untidy FROM theories WHERE untidy <> 0", {},
            [&](const SqlRow& row) { superseded_counts.emplace(row.bytes(0), row.integer(1)); });
    for (const auto& [name, count] : superseded_counts) {
      if (!sweep_theory(sql, name, is_in_use, to_ms(WallClock::now() - retention))) continue;
      sql.run("UPDATE theories SET untidy = 0 WHERE name = $1 AND untidy = $2", {name, count});
    }
  });
}

std::jthread TheoryLog::listen(const SqlConnection::OnNotice& handler) const {
  return store_.listen(std::string(kTheoryChannel), handler);
}

}  // namespace resolvent::server
