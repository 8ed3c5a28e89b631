// Threads for a concurrent query, started as it asks for them.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/solver/executor.hpp"

namespace resolvent {

// It always claims to have an idle worker, so that a query shares at every chance; a task that
// finds none waits, while the query's owner does its work.
class Workers final : public Executor {
 public:
  explicit Workers(std::size_t count) : idle_(count) {}

  bool has_idle_worker() const override { return true; }
  bool is_contended() const override { return false; }
  void submit(Task task) override {
    const std::lock_guard lock(mutex_);
    if (idle_ == 0) return waiting_.push_back(std::move(task));
    --idle_;
    // A thread keeps its stack until it is joined, and a long query starts tens of thousands.
    for (const std::thread::id id : std::exchange(finished_, {})) {
      std::erase_if(threads_, [id](const std::jthread& thread) { return thread.get_id() == id; });
    }
    threads_.emplace_back([this, task = std::move(task)]() mutable {
      do {
        while (task(Clock::now() + std::chrono::milliseconds(1))) {
        }
      } while (take_next(task));
    });
  }

 private:
  bool take_next(Task& task) {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) {
      ++idle_;
      finished_.push_back(std::this_thread::get_id());
      return false;
    }
    task = std::move(waiting_.back());
    waiting_.pop_back();
    return true;
  }

  std::mutex mutex_;
  std::size_t idle_;
  std::vector<Task> waiting_;
  std::vector<std::thread::id> finished_;
  std::vector<std::jthread> threads_;
};

}  // namespace resolvent
