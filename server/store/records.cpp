#include "server/store/records.hpp"

#include <array>
#include <set>

#include "engine/term/encoding.hpp"

namespace resolvent::server {
namespace {

using std::chrono::milliseconds;
using Names = std::set<std::string, std::less<>>;

constexpr std::int64_t kSweptAtOnce = 1000;

constexpr auto kTables = std::to_array<std::string_view>({
    "CREATE TABLE records (name TEXT PRIMARY KEY, version BIGINT NOT NULL, "
    "expiry_ms BIGINT NOT NULL, checksum BIGINT NOT NULL, body {blob} NOT NULL)",
    "CREATE INDEX records_by_expiry ON records (expiry_ms)",
    "CREATE TABLE parts (name TEXT PRIMARY KEY, checksum BIGINT NOT NULL, body {blob} NOT NULL)",
    "CREATE TABLE uses (record TEXT NOT NULL, part TEXT NOT NULL REFERENCES parts, "
    "PRIMARY KEY (record, part))",
    "CREATE INDEX uses_by_part ON uses (part)",
    "CREATE TABLE record_log (name TEXT NOT NULL, version BIGINT NOT NULL, "
    "checksum BIGINT NOT NULL, body {blob} NOT NULL, PRIMARY KEY (name, version))",
    "CREATE TABLE record_journal (name TEXT NOT NULL, version BIGINT NOT NULL, "
    "checksum BIGINT NOT NULL, body {blob} NOT NULL)",
});

// The name counts too, so that sound bytes in the wrong row are noticed.
std::int64_t checksum_of(std::string_view name, std::string_view body) {
  return static_cast<std::int64_t>(checksum(name) ^ checksum(body));
}

Names parts_of(SqlConnection& sql, std::string_view key) {
  Names names;
  sql.run("SELECT part FROM uses WHERE record = $1", {key},
          [&](const SqlRow& row) { names.emplace(row.bytes(0)); });
  return names;
}

void use_part(SqlConnection& sql, std::string_view key, const Part& part) {
  if (sql.integer("SELECT 1 FROM parts WHERE name = $1", {part.name}) == 0) {
    if (!part.bytes) throw StoreError("a part of a saved state has been lost");
    sql.run("INSERT INTO parts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            {part.name, checksum_of(part.name, *part.bytes), Blob{*part.bytes}});
  }
  sql.run("INSERT INTO uses VALUES ($1, $2) ON CONFLICT DO NOTHING", {key, part.name});
}

void drop_parts(SqlConnection& sql, std::string_view key, const Names& names) {
  for (const std::string& name : names) {
    sql.run("DELETE FROM uses WHERE record = $1 AND part = $2", {key, name});
    sql.run("DELETE FROM parts WHERE name = $1 AND NOT EXISTS (SELECT 1 FROM uses WHERE part = $1)",
            {name});
  }
}

void clear_log(SqlConnection& sql, std::string_view key) {
  sql.run("DELETE FROM record_log WHERE name = $1", {key});
}

std::shared_ptr<const std::string> read_part(SqlConnection& sql, std::string_view name) {
  std::shared_ptr<const std::string> bytes;
  sql.run("SELECT checksum, body FROM parts WHERE name = $1", {name}, [&](const SqlRow& row) {
    if (row.integer(0) != checksum_of(name, row.bytes(1))) return;
    bytes = std::make_shared<const std::string>(row.bytes(1));
  });
  return bytes;
}

std::optional<Record> read_rows(SqlConnection& sql, std::string_view key,
                                const PartFilter& is_wanted) {
  std::optional<Record> record;
  sql.run("SELECT version, expiry_ms, checksum, body FROM records WHERE name = $1", {key},
          [&](const SqlRow& row) {
            record = {.key = std::string(key),
                      .version = row.integer(0),
                      .body = std::string(row.bytes(3)),
                      .expiry = WallClock::time_point(milliseconds(row.integer(1))),
                      .is_damaged = row.integer(2) != checksum_of(key, row.bytes(3))};
          });
  if (!record) return record;
  std::optional<RecordVersion> last_version;
  const auto add_entry = [&](const SqlRow& row) {
    const bool has_gap = last_version && row.integer(0) != *last_version + 1;
    record->is_damaged |= has_gap || row.integer(1) != checksum_of(key, row.bytes(2));
    record->log.emplace_back(row.bytes(2));
    last_version = row.integer(0);
  };
  sql.run("SELECT version, checksum, body FROM record_log WHERE name = $1 ORDER BY version", {key},
          add_entry);
  record->is_damaged |= last_version.value_or(record->version) != record->version;
  if (!sql.is_shared()) {
    last_version = record->version;
    sql.run(
        "SELECT version, checksum, body FROM record_journal WHERE name = $1 AND version > $2 "
        "ORDER BY version",
        {key, record->version}, add_entry);
    record->version = last_version.value_or(0);
  }
  for (const std::string& name : parts_of(sql, key)) {
    std::shared_ptr<const std::string>& bytes = record->parts[name];
    if (is_wanted && !is_wanted(name)) continue;
    bytes = read_part(sql, name);
    if (!bytes) record->is_damaged = true;
  }
  return record;
}

}  // namespace

std::int64_t to_ms(WallClock::time_point time) {
  return std::chrono::duration_cast<milliseconds>(time.time_since_epoch()).count();
}

void create_record_tables(SqlConnection& sql) { migrate(sql, "records", kTables); }

// Each statement sees what other servers have committed by then, so the parts may be those of a
// later version. A lock prevents that, but costs a write, so it is taken only for a second try.
std::optional<Record> read_record(SqlConnection& sql, std::string_view key,
                                  const PartFilter& is_wanted) {
  std::optional<Record> record = read_rows(sql, key, is_wanted);
  if (!record || !sql.is_shared()) return record;
  if (sql.integer("SELECT version FROM records WHERE name = $1", {key}) == record->version) {
    return record;
  }
  sql.run("SELECT 1 FROM records WHERE name = $1 FOR SHARE", {key});
  return read_rows(sql, key, is_wanted);
}

bool write_record(SqlConnection& sql, const RecordUpdate& change) {
  const std::string_view statement =
      change.replaces == 0
          ? "INSERT INTO records VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING"
          : "UPDATE records SET version = $2, expiry_ms = $3, checksum = $4, body = $5 "
            "WHERE name = $1 AND version < $2";
  if (sql.run(statement, {change.key, change.replaces + 1, to_ms(change.expiry),
                          checksum_of(change.key, change.body), Blob{change.body}}) == 0) {
    return false;
  }
  if (change.replaces != 0) clear_log(sql, change.key);
  Names unused = change.replaces == 0 ? Names() : parts_of(sql, change.key);
  for (const Part& part : change.parts) {
    if (unused.erase(part.name) == 0) use_part(sql, change.key, part);
  }
  drop_parts(sql, change.key, unused);
  return true;
}

bool append_log_entry(SqlConnection& sql, std::string_view key, RecordVersion current_version,
                      std::string_view entry) {
  if (!sql.is_shared()) {
    sql.run("INSERT INTO record_journal VALUES ($1, $2, $3, $4)",
            {key, current_version + 1, checksum_of(key, entry), Blob{entry}});
    return true;
  }
  if (sql.run("UPDATE records SET version = version + 1 WHERE name = $1 AND version = $2",
              {key, current_version}) == 0) {
    return false;
  }
  sql.run("INSERT INTO record_log VALUES ($1, $2, $3, $4)",
          {key, current_version + 1, checksum_of(key, entry), Blob{entry}});
  return true;
}

// Entries that a later record has superseded, or whose record was erased, are dropped.
void apply_journal(SqlConnection& sql) {
  if (sql.is_shared() || sql.integer("SELECT 1 FROM record_journal LIMIT 1") == 0) return;
  sql.run(
      "INSERT INTO record_log SELECT entry.* FROM record_journal AS entry "
      "CROSS JOIN records USING (name) WHERE entry.version > records.version");
  sql.run(
      "UPDATE records SET version = latest.version FROM (SELECT name, max(version) AS version "
      "FROM record_journal GROUP BY name) AS latest "
      "WHERE records.name = latest.name AND records.version < latest.version");
  sql.run("DELETE FROM record_journal");
}

std::size_t get_record_size(SqlConnection& sql, std::string_view key, const PartFilter& filter) {
  std::size_t size = 0;
  sql.run(
      "SELECT part, length(body) FROM uses JOIN parts ON name = part WHERE record = $1 UNION ALL "
      "SELECT '', length(body) FROM record_log WHERE name = $1 UNION ALL "
      "SELECT '', length(body) FROM record_journal WHERE name = $1",
      {key}, [&](const SqlRow& row) {
        if (filter(row.bytes(0))) size += row.integer(1);
      });
  return size;
}

void renew_record(SqlConnection& sql, std::string_view key, WallClock::time_point expiry) {
  sql.run("UPDATE records SET expiry_ms = $2 WHERE name = $1", {key, to_ms(expiry)});
}

void erase_record(SqlConnection& sql, std::string_view key, RecordVersion version) {
  const std::size_t erased =
      sql.run("DELETE FROM records WHERE name = $1 AND ($2 = 0 OR version <= $2)", {key, version});
  if (erased == 0) return;
  clear_log(sql, key);
  drop_parts(sql, key, parts_of(sql, key));
}

bool sweep_records(SqlConnection& sql, WallClock::time_point before) {
  std::vector<std::string> keys;
  sql.run("SELECT name FROM records WHERE expiry_ms < $1 LIMIT $2", {to_ms(before), kSweptAtOnce},
          [&](const SqlRow& row) { keys.emplace_back(row.bytes(0)); });
  for (const std::string& key : keys) erase_record(sql, key);
  return std::ssize(keys) == kSweptAtOnce;
}

void sweep_parts(SqlConnection& sql) {
  sql.run("DELETE FROM parts WHERE NOT EXISTS (SELECT 1 FROM uses WHERE part = parts.name)");
}

}  // namespace resolvent::server
