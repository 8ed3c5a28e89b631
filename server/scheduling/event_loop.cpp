#include "server/scheduling/event_loop.hpp"

namespace resolvent::server {

class EventLoop::Handoff final : public LongStepObserver {
 public:
  explicit Handoff(EventLoop& loop) : loop_(loop) {}

  bool has_happened() const { return has_happened_; }
  void on_long_step() override {
    if (std::exchange(has_happened_, true)) return;
    loop_.owner_ = std::thread::id();
    loop_.start();
  }

 private:
  EventLoop& loop_;
  bool has_happened_ = false;
};

void EventLoop::start() {
  const std::lock_guard lock(mutex_);
  ++thread_count_;
  pool_.post([this] {
    run();
    const std::lock_guard exit_lock(mutex_);
    --thread_count_;
    thread_left_.notify_all();
  });
}

void EventLoop::stop() {
  context_.stop();
  std::unique_lock lock(mutex_);
  thread_left_.wait(lock, [this] { return thread_count_ == 0; });
}

void EventLoop::run_inline(std::shared_ptr<Task> task) { inline_tasks_.push_back(std::move(task)); }

void EventLoop::run() {
  constexpr std::chrono::microseconds kInlineSliceLength{200};
  // With more threads than this in long steps, tasks go directly to the scheduler.
  constexpr std::size_t kMaxThreadCount = 2;
  owner_ = std::this_thread::get_id();
  Handoff handoff(*this);
  while (!handoff.has_happened() && !context_.stopped()) {
    try {
      // Alternating keeps pipelined requests from starving other connections.
      inline_tasks_.empty() ? context_.run_one() : context_.poll_one();
      if (inline_tasks_.empty()) continue;
      std::shared_ptr<Task> task = std::move(inline_tasks_.front());
      inline_tasks_.pop_front();
      SliceResult result;
      if (thread_count_ <= kMaxThreadCount) {
        result = task->run_slice(
            {.pause_at = Clock::now() + kInlineSliceLength, .brief = true, .observer = &handoff});
      }
      scheduler_.schedule(std::move(task), result);
    } catch (const std::exception& error) {
      log_.error(std::string("an I/O handler failed: ") + error.what());
    }
  }
  if (!handoff.has_happened()) owner_ = std::thread::id();
}

}  // namespace resolvent::server
