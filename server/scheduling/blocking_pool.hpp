// The pool that provides every thread of the server, except the store's.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace resolvent::server {

// Starts each function at once, on an idle thread or a new one, so callers must bound their own
// concurrency (see KeyedExecutor). A thread exits after a few idle seconds. Thread-safe.
class BlockingPool {
 public:
  BlockingPool() = default;
  BlockingPool(const BlockingPool&) = delete;
  BlockingPool& operator=(const BlockingPool&) = delete;
  // Waits for all posted functions.
  ~BlockingPool();

  // `function` must not throw. If no thread can be created, it waits for a running function to end.
  void post(std::move_only_function<void()> function);

 private:
  using Threads = std::list<std::jthread>;

  void run_thread(Threads::iterator self);

  std::mutex mutex_;  // guards all fields
  std::condition_variable has_work_;
  std::condition_variable thread_exited_;
  std::deque<std::move_only_function<void()>> queue_;
  Threads threads_;
  // The last thread to exit. The next one to exit joins it.
  Threads exited_;
  std::size_t idle_count_ = 0;
  bool is_stopping_ = false;
};

}  // namespace resolvent::server
