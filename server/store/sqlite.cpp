#include "server/store/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "server/util/data_directory.hpp"

namespace resolvent::server {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kApplicationId = 0x52534C56;  // "RSLV"
// How long to wait for a lock held by another connection, such as a backup.
constexpr int kBusyTimeoutMs = 2000;

// Opens a file, and creates it with mode 0600 if it does not exist.
class PrivateFile {
 public:
  explicit PrivateFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ < 0) throw StoreError(std::generic_category().message(errno));
  }
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;
  ~PrivateFile() { close(descriptor_); }

  // Locks the file until it is closed, and records `port` in it. Throws StoreInUse if it is already
  // locked.
  void lock(std::uint16_t port) const {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
      // Ignore errors: the server must start on a full disk, and `port` is only advisory.
      std::ignore = pwrite(descriptor_, &port, sizeof port, 0);
      return;
    }
    if (errno != EWOULDBLOCK) throw StoreError(std::generic_category().message(errno));
    std::ignore = pread(descriptor_, &port, sizeof port, 0);
    throw StoreInUse(port);
  }

 private:
  int descriptor_;
};

class SqliteRow final : public SqlRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }
  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

int bind_value(sqlite3_stmt* statement, int index, const SqlValue& value) {
  // A null pointer would bind NULL.
  const auto get_pointer = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    return sqlite3_bind_text64(statement, index, get_pointer(*text), text->size(), nullptr,
                               SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Blob>(&value)) {
    return sqlite3_bind_blob64(statement, index, get_pointer(blob->bytes), blob->bytes.size(),
                               nullptr);
  }
  return sqlite3_bind_int64(statement, index, std::get<std::int64_t>(value));
}

class Sqlite final : public SqlConnection {
 public:
  using SqlConnection::run;

  Sqlite(const std::string& name, std::unique_ptr<PrivateFile> lock) : lock_(std::move(lock)) {
    sqlite3* database = nullptr;
    const int result = sqlite3_open_v2(name.c_str(), &database,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    check_result(result);
    sqlite3_busy_timeout(database, kBusyTimeoutMs);
  }

  bool is_shared() const override { return false; }
  std::string_view blob_type() const override { return "BLOB"; }
  // A deferred transaction would fail without waiting if another writer started after its first
  // read.
  void begin() override { run("BEGIN IMMEDIATE"); }
  void commit() override {
    try {
      run("COMMIT");
    } catch (const StoreError& error) {
      // These errors occur before the commit record is complete. After any other, such as a failed
      // fsync, the record may be in the WAL, where crash recovery would find it.
      const int code = sqlite3_extended_errcode(database_.get());
      if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_BUSY) throw;
      throw CommitUnknownError(error.what());
    }
  }
  void rollback() override { sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

  std::size_t run(std::string_view text, std::initializer_list<SqlValue> values,
                  const OnRow& on_row) override {
    const Statement statement(prepare(text), sqlite3_reset);
    int index = 0;
    for (const SqlValue& value : values) check_result(bind_value(statement.get(), ++index, value));
    while (step(statement.get())) {
      if (on_row) on_row(SqliteRow(statement.get()));
    }
    return static_cast<std::size_t>(sqlite3_changes64(database_.get()));
  }

  std::uint64_t get_restore_count() override { return integer("PRAGMA user_version"); }

  std::int64_t size() override {
    return (integer("PRAGMA page_count") - integer("PRAGMA freelist_count")) *
           integer("PRAGMA page_size");
  }

  // A database that already exceeds `max_bytes` is not truncated, but cannot grow.
  void set_size_limit(std::size_t max_bytes) {
    const std::size_t page_count = max_bytes / integer("PRAGMA page_size");
    run("PRAGMA max_page_count = " +
        std::to_string(std::clamp<std::size_t>(page_count, 1, INT32_MAX)));
    size_limit_suffix_ = format_size_limit(max_bytes);
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  sqlite3_stmt* prepare(std::string_view text) {
    if (const auto found = statements_.find(text); found != statements_.end()) {
      return found->second.get();
    }
    // SQLite would number $1 and $2 in the order in which they appear.
    std::string sqlite_text(text);
    std::ranges::replace(sqlite_text, '$', '?');
    sqlite3_stmt* statement = nullptr;
    check_result(sqlite3_prepare_v2(database_.get(), sqlite_text.c_str(), -1, &statement, nullptr));
    statements_.emplace(text, Statement(statement, sqlite3_finalize));
    return statement;
  }

  // Returns true if `statement` produced a row.
  bool step(sqlite3_stmt* statement) const {
    errno = 0;
    const int result = sqlite3_step(statement);
    if (result != SQLITE_FULL) return check_result(result) == SQLITE_ROW;
    // SQLite reports both conditions as SQLITE_FULL, and sets no sqlite3_system_errno() for it.
    if (errno == ENOSPC)
      throw StoreError("the disk is full: " + std::generic_category().message(ENOSPC));
    throw StoreError("the database is full" + size_limit_suffix_);
  }

  int check_result(int result) const {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
    std::string message = sqlite3_errmsg(database_.get());
    const int system_errno = sqlite3_system_errno(database_.get());

    if (result == SQLITE_IOERR && system_errno != 0) {
      message += ": " + std::generic_category().message(system_errno);
    }
    throw StoreError(message);
  }

  std::string size_limit_suffix_;
  std::unique_ptr<PrivateFile> lock_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  std::map<std::string, Statement, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<SqlConnection> open_sqlite_file(const fs::path& file, std::uint16_t port,
                                                std::size_t max_bytes) {
  std::string path;
  try {
    path = fs::weakly_canonical(fs::absolute(file));
    create_private_directory(fs::path(path).parent_path());
  } catch (const fs::filesystem_error& error) {
    throw StoreError(error.code().message());
  }
  if (fs::is_directory(path)) throw StoreError("it is a directory; expected a file");
  // Use a separate lock file, because SQLite takes its own locks on the database file.
  auto lock = std::make_unique<PrivateFile>(path + ".lock");
  lock->lock(port);
  // SQLite creates the WAL and shared-memory files with the mode of this file.
  static_cast<void>(PrivateFile(path));
  auto sql = std::make_unique<Sqlite>(path, std::move(lock));
  if (sql->integer("PRAGMA application_id") != kApplicationId) {
    if (sql->integer("SELECT count(*) FROM sqlite_schema") != 0) {
      throw StoreError("the SQLite file is not a resolvent store");
    }
    sql->run("PRAGMA application_id = " + std::to_string(kApplicationId));
  }
  // The copy that VACUUM INTO makes is not in WAL mode.
  if (sql->integer("SELECT journal_mode <> 'wal' FROM pragma_journal_mode") != 0) {
    sql->run("PRAGMA user_version = " + std::to_string(sql->get_restore_count() + 1));
  }
  sql->run("PRAGMA journal_mode = WAL");
  sql->run("PRAGMA synchronous = FULL");
  sql->run("PRAGMA journal_size_limit = 67108864");
  sql->run("PRAGMA cache_size = -4096");
  sql->run("PRAGMA secure_delete = FAST");
  sql->set_size_limit(max_bytes);
  return sql;
}

std::unique_ptr<SqlConnection> open_sqlite_in_memory(std::size_t max_bytes) {
  auto sql = std::make_unique<Sqlite>(":memory:", nullptr);
  sql->set_size_limit(max_bytes);
  return sql;
}

}  // namespace resolvent::server
