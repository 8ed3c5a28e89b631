#include "server/query/query_service.hpp"

#include <set>

#include "server/query/query_job.hpp"

namespace resolvent::server {
namespace {

// The cache takes at most 1 / this of the budget, and shrinks when less than that is free.
constexpr std::size_t kCacheDivisor = 4;

}  // namespace

QueryService::QueryService(Program base, const protocol::Limits& limits, MemoryBudget& budget,
                           Scheduler& scheduler, TheoryService& theories, MetricsRegistry& metrics,
                           const ErrorConverter& errors, const TimeSource& time, const Log& log)
    : base_(std::move(base)),
      limits_(limits),
      budget_(budget),
      scheduler_(scheduler),
      theories_(theories),
      metrics_(metrics),
      errors_(errors),
      time_(time),
      log_(log),
      cache_(std::min(limits.cache_mb * protocol::kMebibyte,
                      budget.get_account().limit() / kCacheDivisor),
             scheduler) {}

std::vector<RunningQuery> QueryService::list_running_queries() const {
  std::vector<RunningQuery> queries;
  scheduler_.for_each_task(
      [&](const std::shared_ptr<Task>& task, Scheduler::TaskState state, Clock::duration run_time) {
        std::shared_ptr<QueryJob> job = std::dynamic_pointer_cast<QueryJob>(task);
        if (job && !job->has_replied()) queries.push_back({std::move(job), state, run_time});
      });
  return queries;
}

void QueryService::trim_cache() {
  const MemoryAccount& account = budget_.get_account();
  const std::size_t min_free_bytes = account.limit() / kCacheDivisor;
  cache_.evict_bytes(min_free_bytes - std::min(min_free_bytes, account.available()));
  std::set<const Layer*> current_layers{base_.layer().get()};
  for (const VersionPtr& version : theories_.get_all_current()) {
    current_layers.insert(version->program.layer().get());
  }
  cache_.retain_by_parent(
      [&](const Program& parent) { return current_layers.contains(parent.layer().get()); });
}

}  // namespace resolvent::server
