// The state that a session and its queries share. Used by one thread at a time.
#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/database/channels.hpp"
#include "engine/database/layer.hpp"
#include "engine/solver/session.hpp"
#include "engine/solver/snapshot/change_tracker.hpp"

namespace resolvent {

class ChangeForwarder;

// Returns a primitive that stops a query with Progress::Calling.
std::shared_ptr<const Primitive> provided_primitive(Cell functor);

class Session::State {
 public:
  State(const Program& program, const SessionOptions& options);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  Layer& layer() { return *layer_; }
  Channels& channels() { return channels_; }
  // Null unless one is attached.
  Console* console() const { return console_; }
  void attach_console(Console& console) { console_ = &console; }
  bool is_stress_mode() const { return is_stress_mode_; }
  std::uint64_t random_bits();
  Clock::duration& running_time() { return running_time_; }
  Program freeze();

  // Every live query is registered, because it references atoms and tables.
  void attach(Query::State& query) { queries_.push_back(&query); }
  void detach(Query::State& query) {
    if (last_active_query_ == &query) last_active_query_ = nullptr;
    queries_.erase(std::ranges::find(queries_, &query));
  }

  // See forward_changes(). Null stops forwarding.
  void set_forwarding_target(std::shared_ptr<State> target);
  // Null unless changes are being forwarded.
  ChangeForwarder* get_forwarder() const { return is_forwarding_ ? forwarder_.get() : nullptr; }

  bool is_in_transaction() const { return transaction_depth_ != 0; }
  // A transaction belongs to one query. Nested begin() and end() calls only change the depth.
  void begin(const Query::State& owner);
  void end(const Query::State& owner, bool commit);
  // Ends the transaction at any depth. Does nothing if `owner` has no transaction.
  void end_outermost_transaction(const Query::State& owner, bool commit);
  // Call before `next`, which may be null, changes the session. Commits another query's open
  // transaction, because rolling that back later would also undo the new changes.
  void make_way_for(Query::State* next) {
    if (last_active_query_ != nullptr && last_active_query_ != next) synchronize_active_query();
    record_activity();
    if (next != nullptr) last_active_query_ = next;
    roll_back_orphaned_transaction();
    if (transaction_owner_ != nullptr && transaction_owner_ != next)
      end_outermost_transaction(*transaction_owner_, true);
  }

  // Before the session is read from outside a query: see Query::State::synchronize_session().
  void synchronize_active_query();

  // Frees retired tables and code and unused atoms, if enough has been allocated since the last
  // collection to justify one. Every machine is stopped or in Host::collect_unused.
  void collect_unused(Pace pace = {});

 private:
  friend struct Snapshots;

  void record_activity() {
    if (change_tracker_) change_tracker_->record_activity();
  }
  // A restored session may be in a transaction whose query has not been restored.
  void roll_back_orphaned_transaction() {
    if (transaction_depth_ == 0 || transaction_owner_ != nullptr) return;
    record_activity();
    transaction_depth_ = 0;
    layer_->roll_back();
  }
  std::size_t get_footprint() const;
  std::size_t get_next_collection_threshold(std::size_t used_bytes) const;
  void sweep(Pace& pace);

  std::shared_ptr<Layer> layer_;
  Channels channels_;
  boost::container::small_vector<Query::State*, 2> queries_;
  const Query::State* transaction_owner_ = nullptr;
  std::size_t transaction_depth_ = 0;
  Clock::duration running_time_{};
  std::size_t collection_threshold_ = MemoryAccount::kUnlimited;
  // The only query whose parallel branches may still be running, or whose global variables may be
  // newer than the session's. Null if it has been destroyed.
  Query::State* last_active_query_ = nullptr;
  // Null until the first save or restore.
  std::unique_ptr<ChangeTracker> change_tracker_;
  bool is_stress_mode_;
  Console* console_ = nullptr;
  // Kept after forwarding stops while a transaction is open, so that the target's transaction ends
  // with it.
  std::unique_ptr<ChangeForwarder> forwarder_;
  bool is_forwarding_ = false;
};

}  // namespace resolvent
