// The server's components below HTTP, with a store in memory and a clock that the test advances.
#pragma once

#include <gmock/gmock.h>

#include <future>
#include <nlohmann/json.hpp>

#include "server/backend.hpp"

namespace resolvent::server {

using Json = nlohmann::json;
using namespace std::chrono_literals;

// Starts a year ahead, so that the engine, which reads the real clock, never reaches a deadline.
class ManualTime final : public TimeSource {
 public:
  void advance(Clock::duration duration) { offset_ = offset_.load() + duration; }
  Clock::time_point get_time() const override { return start_ + offset_.load(); }
  WallClock::time_point get_wall_time() const override { return wall_start_ + offset_.load(); }

 private:
  const Clock::time_point start_ = Clock::now();
  const WallClock::time_point wall_start_ = WallClock::now();
  std::atomic<Clock::duration> offset_{std::chrono::years(1)};
};

// Throws std::runtime_error if the value does not arrive.
template <typename Value>
Value get_with_timeout(std::future<Value> future) {
  if (future.wait_for(30s) != std::future_status::ready) throw std::runtime_error("timeout");
  return future.get();
}

class BackendTest : public testing::Test {
 protected:
  void start(Options options = {}) {
    options.threads = options.io_threads = 1;
    if (!options.save_after_ms) options.save_after_ms = 0;
    static const Program kProgram = Program::built_in();
    backend_ = std::make_unique<Backend>(kProgram, options, time_, log_);
    backend_->loops.front().start();
  }

  template <typename Function>
  auto call_on_loop(Function function) {
    std::packaged_task<decltype(function())()> task(std::move(function));
    auto future = task.get_future();
    backend_->loops.front().post([task = std::move(task)]() mutable { task(); });
    return get_with_timeout(std::move(future));
  }

  // Also waits for the saves, evictions and expiries that this makes due.
  void advance_time(Clock::duration duration) {
    StateCache& cache = backend_->caches.front();
    const auto wait_until_idle = [&] {
      while (call_on_loop([&] { return cache.get_active_count(); }) != 0) std::this_thread::yield();
    };
    wait_until_idle();
    time_.advance(duration);
    call_on_loop([&] { cache.activate_due_states(); });
    wait_until_idle();
  }

  // Runs after all the store's earlier work.
  std::int64_t query_store(const std::string& statement) {
    std::promise<std::int64_t> result;
    backend_->store->submit([&](SqlConnection& sql) {
      apply_journal(sql);
      result.set_value(sql.integer(statement));
    });
    return get_with_timeout(result.get_future());
  }
  std::int64_t get_stored_version() { return query_store("SELECT version FROM records"); }

  // `body` is Prolog text for a PUT, and JSON for an update.
  void write_theory(TheoryWrite::Kind kind, const std::string& body = "") {
    const auto result = std::make_shared<std::promise<Result<WriteResult>>>();
    backend_->theories.submit_write(
        {kind, "t", body, kind == TheoryWrite::Kind::Put},
        [result](Result<WriteResult> outcome) { result->set_value(std::move(outcome)); });
    const Result<WriteResult> outcome = get_with_timeout(result->get_future());
    ASSERT_TRUE(outcome) << outcome.error().message;
  }

  ManualTime time_;
  Log log_{"error"};
  std::unique_ptr<Backend> backend_;
};

}  // namespace resolvent::server
