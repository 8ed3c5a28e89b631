// Records and their parts, as rows. Every function runs inside a transaction.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "server/store/sql.hpp"

namespace resolvent::server {

using WallClock = std::chrono::system_clock;
// It rises with each write of a record. Zero stands for no record.
using RecordVersion = std::int64_t;

// Bytes that never change under their name. They are kept once, for as long as any record uses
// them.
struct Part {
  std::string name;
  // May be null if the version being replaced uses the part, or something else holds it.
  std::shared_ptr<const std::string> bytes;
};

// A compare-and-swap.
struct RecordUpdate {
  std::string key;
  RecordVersion replaces = 0;
  std::string body;
  // All that the new version uses.
  std::vector<Part> parts;
  WallClock::time_point expiry = WallClock::time_point::max();
};

struct Record {
  std::string key;
  RecordVersion version = 0;
  std::string body;
  // Every part that it uses; null for one that was not wanted.
  std::map<std::string, std::shared_ptr<const std::string>, std::less<>> parts;
  // The entries appended since `body` was written, oldest first.
  std::vector<std::string> log;
  WallClock::time_point expiry;
  // A checksum is wrong, or a part is missing.
  bool is_damaged = false;
};

using PartFilter = std::function<bool(std::string_view name)>;

// A time as the store holds it.
std::int64_t to_ms(WallClock::time_point time);

void create_record_tables(SqlConnection& sql);

// A record is there, even past its expiry, until it is swept. Without a filter, every part is read.
std::optional<Record> read_record(SqlConnection& sql, std::string_view key,
                                  const PartFilter& is_wanted = {});
// False, with nothing changed, if the stored version is later than the one that it replaces. The
// new version is one higher.
bool write_record(SqlConnection& sql, const RecordUpdate& change);
// Like write_record(), but adds `entry` to the record's log, which the next write_record() clears.
bool append_log_entry(SqlConnection& sql, std::string_view key, RecordVersion current_version,
                      std::string_view entry);

// A database that one server owns takes entries into an unindexed journal, so that a commit writes
// a few pages however many records it changes; the row in `records` may thus have an earlier
// version. Call this regularly to move them into the logs, since reading a record scans the
// journal.
void apply_journal(SqlConnection& sql);

// The bytes that read_record() would read, computed without reading them.
std::size_t get_record_size(SqlConnection& sql, std::string_view key, const PartFilter& filter);

// Moves the expiry, and leaves the version.
void renew_record(SqlConnection& sql, std::string_view key, WallClock::time_point expiry);
// With a version, only if the record is not at a later one.
void erase_record(SqlConnection& sql, std::string_view key, RecordVersion version = 0);
// Erases some of the records that expired before this time. Returns whether more may be left.
bool sweep_records(SqlConnection& sql, WallClock::time_point before);
// Erases the parts that are left over when two servers drop their last uses at the same time.
void sweep_parts(SqlConnection& sql);

}  // namespace resolvent::server
