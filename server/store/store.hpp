// The asynchronous interface to the database that persists cursors, sessions and theories.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "server/store/records.hpp"
#include "server/util/log.hpp"

namespace resolvent::server {

// One worker thread runs all database work in submission order. Work queued during one commit is
// batched into the next transaction. All methods are thread-safe; only the constructor and stop()
// block.
class Store {
 public:
  struct Error {
    std::string message;
    // If false, the work certainly had no effect. If true, it may have been committed: PostgreSQL's
    // reply to COMMIT was lost, or SQLite's fsync failed. Store never runs such work again.
    bool is_commit_unknown = false;

    bool operator==(const Error&) const = default;
  };
  // Empty if the work was committed.
  using Failure = std::optional<Error>;
  // Statements that are committed atomically, such as the functions of records.hpp. Runs on the
  // worker thread, and throws StoreError to roll back. It is run again after a certain rollback
  // caused by a conflict or by other work in its batch.
  using Work = std::function<void(SqlConnection&)>;
  // Called on the worker thread after the commit or failure. Must not block.
  using Done = std::function<void(const Failure&)>;

  // Migrates the tables. A record is deleted `grace_period` after its expiry. `log` must outlive
  // the Store. Throws StoreError.
  Store(std::unique_ptr<SqlConnection> sql, WallClock::duration grace_period, const Log& log);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() { stop(); }

  bool is_shared() const { return is_shared_; }
  // See SqlConnection::get_restore_count().
  std::uint64_t get_restore_count() const { return restore_count_; }
  void submit(Work work, Done done = {});
  // Retains `chunk` for about `duration`, even if no record refers to it.
  void hold(Part chunk, WallClock::duration duration);
  // See SqlConnection::listen().
  std::jthread listen(std::string channel, SqlConnection::OnNotice handler) const {
    return sql_->listen(std::move(channel), std::move(handler));
  }
  // The number of operations that are queued or running.
  std::size_t backlog() const { return backlog_.load(std::memory_order_relaxed); }
  // The size of the database in bytes, as of the last maintenance run.
  std::int64_t size() const { return size_.load(std::memory_order_relaxed); }
  // The latest failure that was not due to one operation's size. Cleared when a probe write
  // succeeds, at least 1.5 s after it.
  Failure failure() const;
  // Finishes the submitted work and joins the worker thread. Work submitted later is dropped.
  void stop();

 private:
  struct QueuedOperation {
    Work work;
    Done done;
  };
  using TimePoint = std::chrono::steady_clock::time_point;

  void run_worker();
  void run_batch(std::span<const QueuedOperation> operations);
  Failure run_transaction(std::span<const QueuedOperation> operations);
  void record_error(const Error& error);
  bool run_maintenance();

  std::unique_ptr<SqlConnection> sql_;
  bool is_shared_;
  std::uint64_t restore_count_;
  WallClock::duration grace_period_;
  WallClock::time_point swept_until_ = WallClock::now() - grace_period_;
  const Log& log_;
  // Guards `queue_`, `failure_` and `is_stopping_`. After construction, only the worker thread uses
  // `swept_until_`, `failed_at_` and the connection's transactions.
  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<QueuedOperation> queue_;
  std::atomic<std::size_t> backlog_{0};
  std::atomic<std::int64_t> size_{0};
  Failure failure_;
  TimePoint failed_at_;
  bool is_stopping_ = false;
  std::jthread thread_;
};

}  // namespace resolvent::server
