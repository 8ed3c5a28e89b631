// Decides whether the server accepts new work.
#pragma once

#include "server/scheduling/memory_budget.hpp"
#include "server/scheduling/scheduler.hpp"

namespace resolvent::server {

// Thread-safe. Its constructor's arguments outlive it.
class AdmissionController {
 public:
  AdmissionController(const protocol::Limits& limits, const Scheduler& scheduler,
                      const MemoryBudget& budget)
      : limits_(limits), scheduler_(scheduler), budget_(budget) {}

  // The reason to refuse new work now, if there is one.
  std::optional<protocol::Error> get_overload_error() const {
    if (scheduler_.is_shedding()) return overloaded(limits_, &protocol::Limits::queue_ms);
    return get_readiness_error();
  }

  // The same, but ignores a long queue, which passes too quickly for a load balancer to react.
  std::optional<protocol::Error> get_readiness_error() const {
    if (is_draining()) {
      return protocol::Error{protocol::ErrorCode::Overloaded, "the server is shutting down"};
    }
    if (scheduler_.get_task_count() >= limits_.running) {
      return overloaded(limits_, &protocol::Limits::running);
    }
    if (budget_.is_low()) return overloaded(limits_, &protocol::Limits::total_memory_mb);
    return std::nullopt;
  }

  bool is_shedding() const { return scheduler_.is_shedding(); }
  bool is_draining() const { return is_draining_.load(std::memory_order_relaxed); }
  void begin_draining() { is_draining_ = true; }

 private:
  const protocol::Limits& limits_;
  const Scheduler& scheduler_;
  const MemoryBudget& budget_;
  std::atomic<bool> is_draining_{false};
};

}  // namespace resolvent::server
