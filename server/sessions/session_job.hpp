// A query job whose reply is a stream of events.
#pragma once

#include "server/query/query_job.hpp"

namespace resolvent::server {

// Yields now and then, so that its session can commit and send the events so far.
class SessionJob final : public QueryJob {
 public:
  // `request` needs only what QueryJob::set_request reads. An open query gets `cursor`.
  SessionJob(QueryService& service, const protocol::Request& request,
             const protocol::Paging& defaults, bool keep, Clock::time_point arrival_time,
             std::string cursor)
      : QueryJob(service, events_, service.get_metrics().generate_request_id(),
                 TransportKind::Session, arrival_time),
        cursor_(std::move(cursor)) {
    set_request(request, defaults, keep);
  }

  using QueryJob::is_kept;
  using QueryJob::set_execution;
  // These three only while the job is not scheduled.
  protocol::EventWriter& get_events() { return events_; }
  const std::string& get_cursor() const { return cursor_; }
  // Until `time`, events accumulate unless there are many or the query waits.
  void defer_yield(Clock::time_point time) { yield_at_ = time; }

  // These two are thread-safe.
  void request_yield() {
    is_yield_requested_ = true;
    wake();
  }
  // While the client is behind, the query does not run.
  void set_blocked(bool is_blocked) {
    if (is_blocked_.exchange(is_blocked) && !is_blocked) wake();
  }

 private:
  std::string create_cursor() override { return cursor_; }
  bool is_blocked() const override { return is_blocked_; }
  bool should_yield(bool is_about_to_wait) override {
    constexpr std::size_t kMaxBufferedBytes = 262'144;
    const std::size_t size = events_.text().size();
    return is_yield_requested_.exchange(false) || size >= kMaxBufferedBytes ||
           (size > 0 && (is_about_to_wait || get_service().get_time() >= yield_at_));
  }

  protocol::EventWriter events_;
  const std::string cursor_;
  Clock::time_point yield_at_;
  std::atomic<bool> is_yield_requested_{false};
  std::atomic<bool> is_blocked_{false};
};

}  // namespace resolvent::server
