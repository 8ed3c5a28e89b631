// One request's work on a query: a page of solutions, against a deadline.
#pragma once

#include "server/query/page_builder.hpp"
#include "server/query/response.hpp"
#include "server/scheduling/event_loop.hpp"

namespace resolvent::server {

// A subclass supplies the destination of the reply. Except where noted, only the thread that runs
// the job's slice may use it, or its owner while it is not scheduled.
class QueryJob : public Task, public RequestHandle, public std::enable_shared_from_this<QueryJob> {
 public:
  // What GET /v1/queries shows of the request. The texts are truncated.
  struct RequestSummary {
    Clock::duration timeout;
    std::optional<std::string> goal;
    std::optional<std::string> use;
  };

  // Call on `loop`, which runs the first slice if the page is expected to be fast.
  void start(EventLoop& loop);
  // The same, but resumes the caller once the job has replied or yielded. After a yield, call it
  // again to continue.
  Awaitable<> run(EventLoop& loop);
  // After the reply. Its execution is null unless the query stays open.
  OpenQuery take_open_query() { return std::move(open_query_); }
  // Null before set_execution() and after the reply.
  QueryExecution* get_execution() const { return execution_.get(); }
  // Whether everything that the request loads has been loaded.
  bool has_loaded() const { return execution_ ? execution_->has_loaded() : has_loaded_; }
  Clock::duration get_run_time() const { return run_time_; }

  // The remaining public methods are thread-safe.
  // Ends the query with `cancelled`.
  void cancel();
  void abandon() override { cancel(); }
  // Ends the page with `more` as soon as the query can be suspended.
  void interrupt();
  // Interrupts the query if it can be suspended, and otherwise cancels it.
  void stop();
  void wake() { service_.get_scheduler().wake(*this); }
  bool has_replied() const { return has_replied_; }
  std::uint64_t get_request_id() const { return request_id_; }
  TransportKind get_transport() const { return transport_; }
  Clock::time_point get_arrival_time() const { return arrival_time_; }
  // Null until the request has been parsed.
  const RequestSummary* get_summary() const { return has_summary_ ? &summary_ : nullptr; }

 protected:
  // `writer` outlives the job's last slice.
  QueryJob(QueryService& service, protocol::ReplyWriter& writer, std::uint64_t request_id,
           TransportKind transport, Clock::time_point arrival_time)
      : service_(service),
        writer_(writer),
        request_id_(request_id),
        transport_(transport),
        arrival_time_(arrival_time) {}

  QueryService& get_service() const { return service_; }
  // Call these two in order, before start() or in prepare(). `request.settings.paging` overrides
  // `defaults`; the query stays open after `more` if `keep`, or if the paging implies that.
  void set_request(const protocol::Request& request, const protocol::Paging& defaults, bool keep);
  void set_execution(std::unique_ptr<QueryExecution> execution);
  bool is_kept() const { return is_kept_; }

  // Called in each slice until there is an execution. Returning without one makes the job wait for
  // wake(). Throws protocol::Error.
  virtual void prepare() {}
  virtual std::string create_cursor() = 0;
  // Whether to end run() before the reply, so that the owner can send what has been written.
  virtual bool should_yield(bool /*is_about_to_wait*/) { return false; }
  // While true, the job waits for wake() or its deadline.
  virtual bool is_blocked() const { return false; }
  void on_finish() override { std::exchange(on_finished_, nullptr)({}); }

 private:
  SliceResult run_slice(const Slice& slice) final;
  SliceResult run_checked(const Slice& slice);
  SliceResult run_query(Slice slice);
  SliceResult halt_now(const Slice& slice);
  // Returns nothing if the slice continues.
  std::optional<SliceResult> handle_progress(Progress progress);
  SliceResult pause(SliceResult::Action action, Clock::time_point wake_at = kNever);
  SliceResult reply_with_halt(Halt halt);
  SliceResult reply(protocol::Status status);
  SliceResult reply_with_error(const protocol::Error& error);
  SliceResult finish(QueryOutcome outcome, std::uint64_t inference_count);
  Halt make_size_halt() const;
  PageBuilder& get_page() { return page_.value(); }

  QueryService& service_;
  protocol::ReplyWriter& writer_;
  const std::uint64_t request_id_;
  const TransportKind transport_;
  const Clock::time_point arrival_time_;
  RequestSummary summary_{};
  protocol::Paging paging_;
  std::unique_ptr<QueryExecution> execution_;
  // Present while `execution_` is.
  std::optional<PageBuilder> page_;
  OpenQuery open_query_;
  Done<void> on_finished_;
  Charge reply_charge_{service_.get_budget().get_account()};
  std::optional<Halt> halt_;
  Clock::time_point deadline_ = kNever;
  Clock::time_point slice_start_;
  Clock::duration run_time_{0};
  bool suspends_on_timeout_ = false;
  bool is_kept_ = false;
  bool is_attached_ = false;
  bool has_loaded_ = false;
  // Whether the goal called halt/0.
  bool has_halted_ = false;
  std::atomic<bool> has_summary_{false};
  std::atomic<bool> has_replied_{false};
  std::atomic<bool> is_cancelled_{false};
  std::atomic<bool> is_interrupted_{false};
  std::atomic<bool> is_stopped_{false};
};

}  // namespace resolvent::server
