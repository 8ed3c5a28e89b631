#include "server/scheduling/keyed_executor.hpp"

namespace resolvent::server {

void KeyedExecutor::post(Function function) {
  const std::lock_guard lock(mutex_);
  if (!is_finished_) enqueue({std::move(function)});
}

void KeyedExecutor::post(std::string_view key, Function function) {
  const std::lock_guard lock(mutex_);
  if (is_finished_) return;
  const auto [entry, is_new] = blocked_.try_emplace(std::string(key));
  if (is_new) return enqueue({std::move(function), entry->first});
  entry->second.push_back(std::move(function));
}

void KeyedExecutor::finish() {
  std::unique_lock lock(mutex_);
  became_idle_.wait(lock, [this] { return thread_count_ == 0; });
  is_finished_ = true;
}

void KeyedExecutor::enqueue(Item item) {
  ready_.push_back(std::move(item));
  if (thread_count_ == max_concurrency_) return;
  ++thread_count_;
  pool_.post([this] { run_items(); });
}

void KeyedExecutor::run_items() {
  std::unique_lock lock(mutex_);
  while (!ready_.empty()) {
    Item item = std::move(ready_.front());
    ready_.pop_front();
    lock.unlock();
    std::exchange(item.function, nullptr)();
    lock.lock();
    if (!item.key) continue;
    const auto entry = blocked_.find(*item.key);
    if (entry->second.empty()) {
      blocked_.erase(entry);
    } else {
      ready_.push_back({std::move(entry->second.front()), std::move(item.key)});
      entry->second.pop_front();
    }
  }
  if (--thread_count_ == 0) became_idle_.notify_all();
}

}  // namespace resolvent::server
