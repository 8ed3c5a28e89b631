#include "server/backend.hpp"

#include "server/store/store_factory.hpp"

namespace resolvent::server {
namespace {

protocol::Limits resolve_limits(protocol::Limits limits) {
  if (limits.total_memory_mb == 0) limits.total_memory_mb = get_default_budget_mb(usable_memory());
  return limits;
}

std::size_t get_worker_count(const Options& options) {
  return std::max<std::size_t>(options.threads, 1);
}

}  // namespace

Backend::Backend(const Program& program, const Options& options, const TimeSource& time,
                 const Log& log)
    : limits(resolve_limits(options.limits)),
      errors(limits, log),
      scheduler(pool, get_worker_count(options), std::chrono::milliseconds(limits.queue_ms)),
      parser_executor(pool, get_worker_count(options)),
      codec_executor(pool, get_worker_count(options) + 1),
      store(open_store(options, budget.get_account().limit() / 4, log)),
      theories(options, program, limits, *store, budget, admission, scheduler, pool, errors, log),
      policy(options, budget),
      repository(*store, theories, budget, options.fingerprint),
      queries(program, limits, budget, scheduler, theories, metrics, errors, time, log) {
  while (loops.size() < std::max<std::size_t>(options.io_threads, 1)) {
    caches.emplace_back(loops.emplace_back(pool, scheduler, log), scheduler, codec_executor,
                        repository, policy, errors, time, log);
  }
}

void Backend::stop() {
  for (EventLoop& loop : loops) loop.stop();
  theories.stop();
  scheduler.stop();
  parser_executor.finish();
  codec_executor.finish();
  store->stop();
}

}  // namespace resolvent::server
