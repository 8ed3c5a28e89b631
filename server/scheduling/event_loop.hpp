// An Asio context that also runs the first slice of a task, and coroutines on it.
#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "server/scheduling/result.hpp"
#include "server/scheduling/scheduler.hpp"

namespace resolvent::server {

namespace asio = boost::asio;

// A concrete type, since Asio's default type-erased executor costs time on every operation.
using IoExecutor = asio::io_context::executor_type;
template <typename Value = void>
using Awaitable = asio::awaitable<Value, IoExecutor>;
inline constexpr asio::use_awaitable_t<IoExecutor> kUseAwaitable;

// One thread of `pool` at a time runs the loop, so its handlers need no lock. An inline slice is
// never restarted: before a step that cannot pause, its thread hands the loop to another thread,
// finishes the slice, and returns to the pool.
class EventLoop {
 public:
  // The arguments outlive the loop.
  EventLoop(BlockingPool& pool, Scheduler& scheduler, const Log& log)
      : pool_(pool), scheduler_(scheduler), log_(log) {}
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop() { stop(); }

  // These five are thread-safe.
  void start();
  // Waits until no thread is in the loop. Pending handlers are not run.
  void stop();
  asio::io_context& get_context() { return context_; }
  void post(auto function) { asio::post(context_, std::move(function)); }
  // Whether the calling thread is the one that runs the loop now.
  bool is_current() const { return owner_ == std::this_thread::get_id(); }

  // Call on the loop. Runs one short slice of `task` after the current handler, which saves small
  // queries two thread switches, and then passes it to the scheduler.
  void run_inline(std::shared_ptr<Task> task);

  // Calls `start(done)`, and resumes the awaiting coroutine on this loop once `done` has been
  // called from any thread. Throws the protocol::Error of a failed result.
  template <typename Value>
  Awaitable<Value> await_result(std::move_only_function<void(Done<Value>)> start) {
    Result<Value> result =
        co_await asio::async_initiate<decltype(kUseAwaitable), void(Result<Value>)>(
            [this, &start](auto handler) {
              const auto shared_handler = std::make_shared<decltype(handler)>(std::move(handler));
              start([this, shared_handler](Result<Value> outcome) {
                post([handler = std::move(*shared_handler),
                      outcome = std::move(outcome)]() mutable { handler(std::move(outcome)); });
              });
            },
            kUseAwaitable);
    if (!result) throw std::move(result).error();
    if constexpr (!std::is_void_v<Value>) co_return std::move(*result);
  }

 private:
  class Handoff;

  void run();

  BlockingPool& pool_;
  Scheduler& scheduler_;
  const Log& log_;
  asio::io_context context_{1};
  asio::executor_work_guard<IoExecutor> work_guard_{context_.get_executor()};
  // Only the thread that runs the loop uses it.
  std::deque<std::shared_ptr<Task>> inline_tasks_;
  std::atomic<std::thread::id> owner_;
  std::mutex mutex_;  // guards changes to `thread_count_`
  std::condition_variable thread_left_;
  // The thread that runs the loop, and those that have handed it over and are still in a slice.
  std::atomic<std::size_t> thread_count_{0};
};

}  // namespace resolvent::server
