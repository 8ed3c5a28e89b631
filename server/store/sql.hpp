// The subset of SQL database functionality that the store uses.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <variant>

namespace resolvent::server {

// A database operation failed. The message may be sent to a client, so it contains no secrets.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The transaction conflicted with another server's and was rolled back. It can be retried.
class TransactionConflict : public StoreError {
 public:
  using StoreError::StoreError;
};

// Thrown only by SqlConnection::commit(): the transaction may or may not have been committed.
class CommitUnknownError : public StoreError {
 public:
  using StoreError::StoreError;
};

// Returns the suffix of an error message that reports the size limit `max_bytes`.
std::string format_size_limit(std::size_t max_bytes);

struct Blob {
  std::string_view bytes;
};
using SqlValue = std::variant<std::int64_t, std::string_view, Blob>;

// Column indexes start at 0. Returned views are valid until the OnRow callback returns.
class SqlRow {
 public:
  virtual ~SqlRow() = default;
  virtual std::int64_t integer(int column) const = 0;
  // Returns the value of a text or blob column.
  virtual std::string_view bytes(int column) const = 0;
};

// One connection, used by one thread at a time. Its methods throw StoreError.
class SqlConnection {
 public:
  using OnRow = std::function<void(const SqlRow&)>;
  // An empty payload means that notifications may have been missed.
  using OnNotice = std::function<void(std::string_view)>;

  virtual ~SqlConnection() = default;
  // Whether other servers write to the same database.
  virtual bool is_shared() const = 0;
  // The SQL type of binary columns. TEXT and BIGINT are the same in all backends.
  virtual std::string_view blob_type() const = 0;

  // Reconnects first if the connection was lost.
  virtual void begin() = 0;
  // Returns once the changes are durable. Any StoreError except CommitUnknownError means that
  // nothing was committed.
  virtual void commit() = 0;
  // Never throws, even outside a transaction.
  virtual void rollback() = 0;
  // Runs `statement`, which must be valid in both SQLite and PostgreSQL, with $1, $2, ... bound to
  // `values`. Prepared statements are cached. `on_row` must not run statements. Returns the number
  // of rows that an INSERT, UPDATE or DELETE changed.
  virtual std::size_t run(std::string_view statement, std::initializer_list<SqlValue> values,
                          const OnRow& on_row) = 0;
  std::size_t run(std::string_view statement, std::initializer_list<SqlValue> values = {}) {
    return run(statement, values, nullptr);
  }

  // Returns the size of the store's tables in bytes.
  virtual std::int64_t size() = 0;
  // Increases when the database is replaced by a backup, if the backend can detect that.
  virtual std::uint64_t get_restore_count() { return 0; }

  // Returns the first column of the last row of `statement`, or 0 if there are no rows.
  std::int64_t integer(std::string_view statement, std::initializer_list<SqlValue> values = {}) {
    std::int64_t value = 0;
    run(statement, values, [&](const SqlRow& row) { value = row.integer(0); });
    return value;
  }

  // The remaining methods do nothing unless is_shared().

  // Acquires a database-wide lock, which is released when the transaction ends.
  virtual void lock_schema() {}
  // Sends `text` to every listener on `channel` when the transaction commits.
  virtual void notify(std::string_view /*channel*/, std::string_view /*text*/) {}
  // Starts a thread that calls `handler` for each notification on `channel`. Thread-safe, because
  // that thread opens its own connection. NOLINTNEXTLINE(performance-unnecessary-value-param)
  virtual std::jthread listen(std::string /*channel*/, OnNotice /*handler*/) { return {}; }
};

// Migrates the tables of `group`; requires an open transaction. The group's version is the number
// of `statements` that have run, so a release may only append statements. "{blob}" in a statement
// is replaced by SqlConnection::blob_type(). Throws StoreError if the stored version is newer.
void migrate(SqlConnection& sql, std::string_view group,
             std::span<const std::string_view> statements);

}  // namespace resolvent::server
