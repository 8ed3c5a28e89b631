// One open REST query, which serves the requests on its cursors in order.
#pragma once

#include <list>

#include "server/cursors/cursor_registry.hpp"
#include "server/cursors/cursor_state.hpp"

namespace resolvent::server {

protocol::Error make_cursor_gone_error();

// Used only on its cache's loop. `registry` outlives it.
class CursorEntry final : public PersistentState {
 public:
  static constexpr std::string_view kKeyPrefix = "cursor/";

  // A new query if `state` is not null, and otherwise one that may be in the store.
  CursorEntry(StateCache& cache, CursorRegistry& registry, std::string key,
              std::unique_ptr<CursorState> state);
  ~CursorEntry() override;

  using PersistentState::expire;
  using PersistentState::get_loop;
  void enqueue(std::shared_ptr<CursorRequest> request);
  // Ends the page of `request` early. The query stays open, so that a retry loses no solution.
  void interrupt(const CursorRequest& request);

 private:
  bool has_work() const override { return !requests_.empty(); }
  Awaitable<> serve_next() override;
  Awaitable<StateWrite> encode(bool needs_record) override;
  Awaitable<> decode(const LoadedRecord& loaded) override;
  void release_memory(bool is_stored) override;
  bool can_evict() const override;
  Clock::duration get_evict_delay() const override;
  bool is_retained_after_eviction() const override { return !is_store_shared(); }
  void on_committed() override;
  void on_removed() override { update_counts(false, 0); }

  // These three return null if the request must be served again, and throw protocol::Error.
  Awaitable<ResponsePtr> serve(const CursorRequest& request);
  Awaitable<ResponsePtr> run_page(const CursorRequest& request);
  Awaitable<ResponsePtr> commit_page(ResponsePtr page);
  void update_counts(bool is_open, std::size_t retry_bytes);
  void update_counts();
  bool is_large() const;

  CursorRegistry& registry_;
  // Null unless the state is in memory.
  std::unique_ptr<CursorState> state_;
  // The first is being served.
  std::list<std::shared_ptr<CursorRequest>> requests_;
  std::shared_ptr<QueryJob> job_;
  // What this entry adds to the registry's totals.
  std::size_t retry_bytes_ = 0;
  // Valid while `retry_bytes_` is not zero.
  CursorRegistry::RetryPages::iterator retry_position_;
  bool is_open_ = false;
};

}  // namespace resolvent::server
