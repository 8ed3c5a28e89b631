// Applies the side effects of one session's queries to a second session. See forward_changes().
#pragma once

#include "engine/solver/query/query_state.hpp"

namespace resolvent {

// Owned by the source session, and used by the thread that runs that session's query. It shares
// ownership of the target.
class ChangeForwarder {
 public:
  ChangeForwarder(Session::State& source, std::shared_ptr<Session::State> target);

  const std::shared_ptr<Session::State>& get_target() const { return target_; }

  // Calls `apply_to_source`, and then applies `effect` to the target if it changes the session.
  // Throws LimitReached, or PrologError with the ball on `source_heap`.
  void forward_effect(const SideEffect& effect, Heap& source_heap,
                      const std::function<void()>& apply_to_source);

  // These follow the source's outermost transaction.
  void begin_transaction();
  void end_transaction(bool commit);

 private:
  Session::State& source_;
  std::shared_ptr<Session::State> target_;
  // Never run. The target's changes are made on behalf of this query.
  Query::State proxy_;
  bool has_merged_text_names_ = false;
};

}  // namespace resolvent
