// The life cycle that cursors and sessions share: load, serve, commit, evict and expire.
#pragma once

#include <boost/intrusive/list_hook.hpp>

#include "server/persistence/durability_policy.hpp"
#include "server/persistence/state_repository.hpp"
#include "server/util/time_source.hpp"

namespace resolvent::server {

class StateCache;

// A state in memory that has a record in the store. One coroutine, which exists only while there is
// work, serves its requests and then does its maintenance, so the two never overlap. Used only on
// its cache's loop; a function passed to a run_ method has exclusive use of the engine's state.
class PersistentState : public std::enable_shared_from_this<PersistentState> {
 public:
  PersistentState(const PersistentState&) = delete;
  PersistentState& operator=(const PersistentState&) = delete;
  virtual ~PersistentState() = default;

  const std::string& get_key() const { return handle_.key; }

 protected:
  enum class Status : std::uint8_t {
    Dirty,      // in memory, with changes that the store lacks
    Oversized,  // like Dirty, but the store refused it; not retried until it changes again
    Clean,      // in memory, and saved
    Evicted,    // only in the store, if anywhere
    Removed,    // leaves the cache when its coroutine ends
  };
  enum class CommitStatus : std::uint8_t {
    Committed,
    Conflict,  // another server has changed the record
    Rejected,  // nothing was written, and a retry would fail again
    Failed,    // the store is failing
  };
  struct CommitResult {
    CommitStatus status = CommitStatus::Committed;
    protocol::Error error;
  };

  PersistentState(StateCache& cache, std::string key, Status status);

  // Whether serve_next() has something to do.
  virtual bool has_work() const = 0;
  // Must not throw.
  virtual Awaitable<> serve_next() = 0;
  // Returns the next version: a complete record if `needs_record`, and otherwise either kind. An
  // empty log entry means that nothing has changed.
  virtual Awaitable<StateWrite> encode(bool needs_record) = 0;
  virtual Awaitable<> decode(const LoadedRecord& loaded) = 0;
  // Frees the engine's state. If `is_stored`, its queries must not run their cleanup handlers.
  virtual void release_memory(bool is_stored) = 0;
  virtual bool can_evict() const { return true; }
  virtual Clock::duration get_evict_delay() const;
  // A state in use does not expire.
  virtual bool is_in_use() const { return false; }
  // Whether the object stays in the cache after eviction.
  virtual bool is_retained_after_eviction() const = 0;
  virtual void on_committed() {}
  // Called when the status becomes Removed.
  virtual void on_removed() {}

  // Starts the coroutine, unless it is running.
  void activate();
  Status get_status() const { return status_; }
  const RecordHandle& get_handle() const { return handle_; }
  EventLoop& get_loop() const;
  StateRepository& get_repository() const;
  const DurabilityPolicy& get_policy() const;
  bool is_store_shared() const { return get_repository().get_store().is_shared(); }
  bool has_expired() const;
  // Ends the lifetime now.
  void expire();
  // Restarts the idle time, and extends the record's expiry if that is due.
  void record_use();
  void mark_dirty();
  // The state in memory no longer derives from the record, which may not even have been loaded.
  void replace_state() {
    status_ = Status::Dirty;
    needs_record_ = true;
  }

  // Only the coroutine may call the functions below.
  // Throws protocol::Error: `missing` if there is no record, and `cursor_gone` if it is damaged.
  Awaitable<> load(protocol::Error missing);
  Awaitable<CommitResult> commit();
  // Frees the engine's state, including any unsaved changes.
  void evict();
  // Leaves the record in the store.
  void remove_from_memory();
  // Also erases the record.
  void remove();

  // Runs `function` on a worker, or on a blocking thread if `is_large`. Throws protocol::Error for
  // any exception.
  Awaitable<> run_off_loop(bool is_large, std::function<void()> function);
  // Calls `function` directly unless `is_large`.
  Awaitable<> run_encoder(bool is_large, std::function<void()> function);
  // Also converts BadSnapshot to `cursor_gone`.
  Awaitable<> run_decoder(const LoadedRecord& loaded, std::function<void()> function);
  static bool is_large_state(std::size_t memory_bytes) { return memory_bytes > 262'144; }

 private:
  friend class StateCache;
  using QueueHook = boost::intrusive::list_member_hook<>;

  Awaitable<> run();
  // Returns whether it did anything.
  Awaitable<bool> maintain();
  Awaitable<CommitResult> try_commit();
  Clock::duration get_idle_time() const;
  WallClock::time_point get_expiry() const;
  void renew_if_due();

  StateCache& cache_;
  RecordHandle handle_;
  QueueHook queue_hook_;
  Clock::time_point queued_at_;
  Clock::time_point last_use_;
  Clock::time_point renewed_at_;
  // The log may grow to about the record's size before the record is rewritten.
  std::size_t record_size_ = 0;
  std::size_t log_size_ = 0;
  Status status_;
  std::uint8_t queue_index_ = 0;
  bool is_active_ = false;
  bool is_in_maintenance_ = false;
  bool needs_record_ = true;
};

}  // namespace resolvent::server
