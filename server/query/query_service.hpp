// The components that a query needs, whichever transport it came by.
#pragma once

#include "server/metrics/metrics_registry.hpp"
#include "server/query/theory_cache.hpp"
#include "server/theories/theory_service.hpp"
#include "server/util/time_source.hpp"

namespace resolvent::server {

class QueryJob;

struct RunningQuery {
  std::shared_ptr<QueryJob> job;
  Scheduler::TaskState state;
  Clock::duration run_time;
};

// Thread-safe. The constructor's references outlive it.
class QueryService {
 public:
  QueryService(Program base, const protocol::Limits& limits, MemoryBudget& budget,
               Scheduler& scheduler, TheoryService& theories, MetricsRegistry& metrics,
               const ErrorConverter& errors, const TimeSource& time, const Log& log);

  // The program of `version`, or the server's own if that is null.
  const Program& get_program(const VersionPtr& version) const {
    return version ? version->program : base_;
  }
  const protocol::Limits& get_limits() const { return limits_; }
  MemoryBudget& get_budget() const { return budget_; }
  Scheduler& get_scheduler() const { return scheduler_; }
  TheoryService& get_theories() const { return theories_; }
  TheoryCache& get_cache() { return cache_; }
  MetricsRegistry& get_metrics() const { return metrics_; }
  const ErrorConverter& get_errors() const { return errors_; }
  const Log& get_log() const { return log_; }
  Clock::time_point get_time() const { return time_.get_time(); }

  // The jobs in the scheduler that have not replied.
  std::vector<RunningQuery> list_running_queries() const;
  // Drops cached theories that are based on superseded versions, and others if memory is low.
  void trim_cache();

 private:
  const Program base_;
  const protocol::Limits& limits_;
  MemoryBudget& budget_;
  Scheduler& scheduler_;
  TheoryService& theories_;
  MetricsRegistry& metrics_;
  const ErrorConverter& errors_;
  const TimeSource& time_;
  const Log& log_;
  TheoryCache cache_;
};

}  // namespace resolvent::server
