#include "server/store/store.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::size_t kMaxBatchSize = 512;
constexpr auto kMaintenanceInterval = 500ms;
// After an outage or a clock jump, the sweep cutoff advances by at most this much per interval, so
// that states still in use can renew their records first.
constexpr auto kMaxSweepStep = 4 * kMaintenanceInterval;
constexpr auto kChunkSweepInterval = 10min;
// Longer than the retry delay of a failed save, so that readiness does not flap.
constexpr auto kRecoveryDelay = 1500ms;

// Throws StoreError unless the database has capacity for an ordinary state.
void write_probe(SqlConnection& sql) {
  constexpr std::size_t kProbeBytes = 65'536;
  write_record(sql, {.key = "probe", .body = std::string(kProbeBytes, ' ')});
  erase_record(sql, "probe");
}

}  // namespace

Store::Store(std::unique_ptr<SqlConnection> sql, WallClock::duration grace_period, const Log& log)
    : sql_(std::move(sql)),
      is_shared_(sql_->is_shared()),
      restore_count_(sql_->get_restore_count()),
      grace_period_(grace_period),
      log_(log) {
  sql_->begin();
  create_record_tables(*sql_);
  size_ = sql_->size();
  sql_->commit();
  thread_ = std::jthread([this] { run_worker(); });
}

void Store::submit(Work work, Done done) {
  {
    const std::lock_guard lock(mutex_);
    if (is_stopping_) return;
    queue_.push_back({std::move(work), std::move(done)});
    ++backlog_;
  }
  has_work_.notify_one();
}

void Store::hold(Part chunk, WallClock::duration duration) {
  submit([update = RecordUpdate{.key = "held/" + chunk.name,
                                .parts = {std::move(chunk)},
                                .expiry = WallClock::now() + duration - grace_period_}](
             SqlConnection& sql) { write_record(sql, update); });
}

Store::Failure Store::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Store::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Store::run_worker() {
  TimePoint next_maintenance = steady_clock::now() + kMaintenanceInterval;
  TimePoint next_chunk_sweep = next_maintenance;
  for (;;) {
    std::vector<QueuedOperation> batch;
    if (is_shared_ && steady_clock::now() >= next_chunk_sweep) {
      next_chunk_sweep = steady_clock::now() + kChunkSweepInterval;
      submit(sweep_parts);
    }
    {
      std::unique_lock lock(mutex_);
      has_work_.wait_until(lock, next_maintenance,
                           [this] { return is_stopping_ || !queue_.empty(); });
      if (is_stopping_ && queue_.empty()) return;
      for (; !queue_.empty() && batch.size() < kMaxBatchSize; queue_.pop_front()) {
        batch.push_back(std::move(queue_.front()));
      }
    }
    if (!batch.empty()) run_batch(batch);
    backlog_ -= batch.size();
    if (steady_clock::now() >= next_maintenance && !run_maintenance()) {
      next_maintenance = steady_clock::now() + kMaintenanceInterval;
    }
  }
}

void Store::run_batch(std::span<const QueuedOperation> operations) {
  const Failure failure = run_transaction(operations);
  // Retry each operation alone, so that one failure does not fail the batch: a read still succeeds
  // on a full disk.
  if (failure && !failure->is_commit_unknown && operations.size() > 1) {
    for (const QueuedOperation& operation : operations) run_batch({&operation, 1});
    return;
  }
  // An operation that is too large for a healthy database does not make the store fail.
  const QueuedOperation probe{write_probe};
  if (failure && (is_shared_ || failure->is_commit_unknown || run_transaction({&probe, 1}))) {
    record_error(*failure);
  }
  for (const QueuedOperation& operation : operations) {
    if (operation.done) operation.done(failure);
  }
}

Store::Failure Store::run_transaction(std::span<const QueuedOperation> operations) {
  constexpr int kMaxAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    try {
      sql_->begin();
      for (const QueuedOperation& operation : operations) operation.work(*sql_);
      sql_->commit();
      return std::nullopt;
    } catch (const std::exception& error) {
      sql_->rollback();
      if (attempt < kMaxAttempts && dynamic_cast<const TransactionConflict*>(&error) != nullptr)
        continue;
      return Error{std::string("the store is failing: ") + error.what(),
                   dynamic_cast<const CommitUnknownError*>(&error) != nullptr};
    }
  }
}

void Store::record_error(const Error& error) {
  failed_at_ = steady_clock::now();
  const std::lock_guard lock(mutex_);
  if (!failure_) log_.error(error.message);
  failure_ = Error{error.message};
}

// Deletes expired records, and probes whether a failed store accepts writes again. Returns true if
// more expired records may remain.
bool Store::run_maintenance() {
  const bool should_probe = failure() && steady_clock::now() > failed_at_ + kRecoveryDelay;
  bool has_more = false;
  const QueuedOperation operation{[&](SqlConnection& sql) {
    apply_journal(sql);
    has_more = sweep_records(sql, swept_until_);
    size_ = sql.size();
    if (should_probe) write_probe(sql);
  }};
  if (const Failure failure = run_transaction({&operation, 1})) {
    record_error(*failure);
    return false;
  }
  if (!has_more) {
    swept_until_ = std::min(WallClock::now() - grace_period_, swept_until_ + kMaxSweepStep);
  }
  if (should_probe) {
    log_.info("the store has recovered");
    const std::lock_guard lock(mutex_);
    failure_.reset();
  }
  return has_more;
}

}  // namespace resolvent::server
