// Every component of the server below HTTP, constructed in dependency order.
#pragma once

#include "server/cursors/cursor_registry.hpp"
#include "server/sessions/session_registry.hpp"

namespace resolvent::server {

// Only the composition root and tests use this; each component receives just what it needs. No loop
// runs until the caller starts it. `time` and `log` outlive it.
struct Backend {
  // Throws std::runtime_error if the store or a --theory file cannot be opened.
  Backend(const Program& program, const Options& options, const TimeSource& time, const Log& log);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend() { stop(); }

  // Waits for the work in progress, and stops every thread.
  void stop();

  const protocol::Limits limits;
  ErrorConverter errors;
  MemoryBudget budget{limits};
  MetricsRegistry metrics;
  BlockingPool pool;
  Scheduler scheduler;
  AdmissionController admission{limits, scheduler, budget};
  KeyedExecutor parser_executor;
  KeyedExecutor codec_executor;
  std::unique_ptr<Store> store;
  TheoryService theories;
  DurabilityPolicy policy;
  StateRepository repository;
  QueryService queries;
  std::deque<EventLoop> loops;
  // One for each loop.
  std::deque<StateCache> caches;
  CursorRegistry cursors{queries, caches, parser_executor};
  SessionRegistry sessions{queries, admission, caches, parser_executor};
};

}  // namespace resolvent::server
