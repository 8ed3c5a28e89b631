// A queue of blocking work, with bounded concurrency.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/scheduling/blocking_pool.hpp"

namespace resolvent::server {

// Thread-safe. Functions run on the blocking pool, and must not throw.
class KeyedExecutor {
 public:
  using Function = std::move_only_function<void()>;

  KeyedExecutor(BlockingPool& pool, std::size_t max_concurrency)
      : pool_(pool), max_concurrency_(max_concurrency) {}
  KeyedExecutor(const KeyedExecutor&) = delete;
  KeyedExecutor& operator=(const KeyedExecutor&) = delete;
  ~KeyedExecutor() { finish(); }

  void post(Function function);
  // Functions with the same key run one at a time, in order.
  void post(std::string_view key, Function function);
  // Waits for all posted functions, and those that they post. Later ones are dropped.
  void finish();

 private:
  struct Item {
    Function function;
    std::optional<std::string> key;
  };

  void enqueue(Item item);
  void run_items();

  BlockingPool& pool_;
  const std::size_t max_concurrency_;
  std::mutex mutex_;  // guards the fields below
  std::condition_variable became_idle_;
  std::deque<Item> ready_;
  // For each key that has a ready or running function: the functions behind that one.
  std::map<std::string, std::deque<Function>, std::less<>> blocked_;
  std::size_t thread_count_ = 0;
  bool is_finished_ = false;
};

}  // namespace resolvent::server
