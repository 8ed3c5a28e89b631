// Tracks how a session differs from its last saved state, and encodes that difference.
#pragma once

#include "engine/database/channels.hpp"
#include "engine/solver/snapshot/foreign_resolver.hpp"
#include "engine/solver/snapshot/session_history.hpp"

namespace resolvent {

// Owned by a session from its first save or restore, and used on the thread that uses the session.
// Predicates, clause tables, data stores and channels record their own changes, once mark_saved()
// has enabled that. The other settings are compared with a copy.
class ChangeTracker {
 public:
  // Both belong to the owning session.
  ChangeTracker(Layer& layer, Channels& channels) : layer_(layer), channels_(channels) {}

  SessionHistory& get_history() { return history_; }
  const SessionHistory& get_history() const { return history_; }
  SessionVersion get_saved_version() const { return saved_version_; }
  bool has_unsaved_version() const { return history_.get_version() != saved_version_; }

  // Called before a query runs, or anything else changes the layer.
  void record_activity() {
    has_activity_ = true;
    has_absent_queries_ = false;
  }
  // Whether an image may exist of a query that is not open in the session.
  bool has_absent_queries() const { return has_absent_queries_; }
  void record_absent_query() { has_absent_queries_ = true; }

  // Whether the session may differ from the state that the history's version identifies.
  bool needs_new_version() const {
    return (has_activity_ || !has_unsaved_version()) && has_changes();
  }
  // Makes the history's version identify the session's present state.
  void update_version();

  // Whether write_changes() can express the difference from the saved state.
  bool can_write_changes() const { return baseline_ == Baseline::Complete && !is_loading(); }
  void write_changes(Encoder& out) const;
  // Requires can_write_changes(). If it throws, the session is unusable.
  void read_changes(Decoder& in, const ForeignCode::Libraries& libraries);

  // Call this before a save or restore and one of the next two after it, so that a failure in
  // between leaves no baseline.
  void clear_baseline() { baseline_ = Baseline::None; }
  // Makes the present state the baseline. The second visits only what has changed.
  void mark_saved();
  void mark_changes_saved();

  // Calls `visit` on each cell of the baseline that may name an atom.
  void for_each_symbol(const std::function<void(Cell)>& visit) const;

 private:
  enum class Baseline : std::uint8_t {
    None,
    Loading,  // saved inside a load's transaction, whose undo log is not tracked
    Complete,
  };

  bool is_loading() const { return layer_.is_in_transaction(); }
  bool has_changes() const;
  bool has_store_changes() const;

  Layer& layer_;
  Channels& channels_;
  SessionHistory history_;
  SessionVersion saved_version_;
  // Its stores are empty: a second reference to one would make the next write copy it.
  Settings saved_settings_;
  std::uint64_t saved_change_count_ = 0;
  std::uint64_t saved_code_change_count_ = 0;
  Baseline baseline_ = Baseline::None;
  // Since the last update_version().
  bool has_activity_ = false;
  bool has_absent_queries_ = false;
};

}  // namespace resolvent
