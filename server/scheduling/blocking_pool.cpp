#include "server/scheduling/blocking_pool.hpp"

#include <utility>

namespace resolvent::server {

BlockingPool::~BlockingPool() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  has_work_.notify_all();
  thread_exited_.wait(lock, [this] { return threads_.empty(); });
}

void BlockingPool::post(std::move_only_function<void()> function) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(function));
  if (queue_.size() <= idle_count_) return has_work_.notify_one();
  const auto thread = threads_.emplace(threads_.end());
  try {
    *thread = std::jthread([this, thread] { run_thread(thread); });
  } catch (const std::system_error&) {
    threads_.erase(thread);
    if (threads_.empty()) throw;
  }
}

void BlockingPool::run_thread(Threads::iterator self) {
  constexpr std::chrono::seconds kIdleTimeout{5};
  Threads previous;
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_count_;
    has_work_.wait_for(lock, kIdleTimeout, [this] { return is_stopping_ || !queue_.empty(); });
    --idle_count_;
    if (queue_.empty()) break;
    std::move_only_function<void()> function = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exchange(function, nullptr)();
    lock.lock();
  }
  previous.swap(exited_);
  exited_.splice(exited_.end(), threads_, self);
  thread_exited_.notify_all();
}

}  // namespace resolvent::server
