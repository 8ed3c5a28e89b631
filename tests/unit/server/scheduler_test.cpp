// The scheduler and its load shedder.
#include <latch>

#include "tests/unit/server/backend_fixture.hpp"

namespace resolvent::server {
namespace {

TEST(LoadShedding, OnlyAPersistentQueueThatExceedsTheThroughputIsShed) {
  LoadShedder shedder(1, 1s);
  Clock::time_point now = Clock::now();
  EXPECT_FALSE(shedder.should_shed({.short_running = 5000}, now)) << "a burst";
  for (int index = 0; index < 3000; ++index) shedder.on_task_finished(false, now += 1ms);
  EXPECT_FALSE(shedder.should_shed({.short_running = 800}, now)) << "0.8 s of work";
  EXPECT_TRUE(shedder.should_shed({.short_running = 1200}, now));
  EXPECT_FALSE(shedder.should_shed({.long_running = 200}, now)) << "small tasks are admitted";
  shedder.on_task_became_long_running(now);
  EXPECT_TRUE(shedder.should_shed({.long_running = 201}, now)) << "the last one was not small";
  EXPECT_FALSE(shedder.should_shed({.long_running = 201}, now += 2s));
  shedder.on_task_became_long_running(now);
  EXPECT_FALSE(shedder.should_shed({.long_running = 60}, now)) << "a short queue";
  EXPECT_TRUE(shedder.should_shed({.long_running = 70}, now)) << "the queue never emptied";
  EXPECT_TRUE(shedder.is_saturated(now));
  EXPECT_FALSE(shedder.is_saturated(now + 5s));
}

TEST(Scheduling, UnderOverloadSomeTasksFinishBeforeTheOthersAreHalfDone) {
  constexpr int kTaskCount = 200;
  constexpr int kSlicesPerTask = 20;
  std::vector<int> slice_counts(kTaskCount);
  int total_count = 0;
  std::optional<int> total_at_first_finish;
  std::latch all_submitted(1);
  BlockingPool pool;
  Scheduler scheduler(pool, 1, 1h);
  for (int& slice_count : slice_counts) {
    scheduler.submit([&](Clock::time_point) {
      all_submitted.wait();
      if (slice_count == 0) std::this_thread::sleep_for(3ms);  // becomes long-running
      ++total_count;
      if (++slice_count == kSlicesPerTask && !total_at_first_finish) {
        total_at_first_finish = total_count;
      }
      return slice_count < kSlicesPerTask;
    });
  }
  all_submitted.count_down();
  scheduler.stop();
  EXPECT_EQ(total_count, kTaskCount * kSlicesPerTask);
  EXPECT_LT(total_at_first_finish.value_or(total_count), total_count / 2);
}

TEST(Scheduling, ASpareWorkerReplacesOneInALongStep) {
  BlockingPool pool;
  std::promise<void> other_task_ran;
  std::future_status status{};
  Scheduler scheduler(pool, 1, 1h);
  scheduler.post([&](const Slice& slice) {
    slice.observer->on_long_step();
    status = other_task_ran.get_future().wait_for(30s);
  });
  scheduler.post([&](const Slice& /*slice*/) { other_task_ran.set_value(); });
  scheduler.stop();
  EXPECT_EQ(status, std::future_status::ready);
}

}  // namespace
}  // namespace resolvent::server
