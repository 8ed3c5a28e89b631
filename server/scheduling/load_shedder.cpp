#include "server/scheduling/load_shedder.hpp"

#include <algorithm>
#include <cmath>

namespace resolvent::server {
namespace {

// A queue of at most this many tasks * (worker_count + 1) is never too long.
constexpr std::size_t kQueueThresholdPerWorker = 32;
// During congestion, this many tasks per worker may wait for their first slices.
constexpr std::size_t kMaxShortRunningPerWorker = 4;
// Each admitted task that becomes long-running extends the rejection window by `max_delay_`, up to
// this multiple of `max_delay_`.
constexpr int kMaxRejectionWindow = 2;

}  // namespace

void LoadShedder::decay_counts(Clock::time_point now) {
  if (now <= decayed_at_) return;
  const double factor = std::exp(-std::chrono::duration<double>(now - decayed_at_) / max_delay_);
  finished_count_ *= factor;
  long_running_finished_count_ *= factor;
  decayed_at_ = now;
}

void LoadShedder::on_task_finished(bool is_long_running, Clock::time_point now) {
  decay_counts(now);
  ++finished_count_;
  if (is_long_running) ++long_running_finished_count_;
}

void LoadShedder::on_task_became_long_running(Clock::time_point now) {
  if (is_queue_long_) saturated_until_ = now + (kMaxRejectionWindow + 1) * max_delay_;
  if (!is_congested_) return;
  reject_until_ = std::clamp(reject_until_ + max_delay_, now + max_delay_,
                             now + kMaxRejectionWindow * max_delay_);
}

bool LoadShedder::should_shed(QueueLengths lengths, Clock::time_point now) {
  const std::size_t length = lengths.short_running + lengths.long_running;
  const std::size_t threshold = kQueueThresholdPerWorker * (worker_count_ + 1);
  if (!is_queue_long_) queue_long_since_ = now;
  is_queue_long_ = length > (is_queue_long_ ? threshold / 4 : threshold);
  is_congested_ = false;
  // A burst shorter than half of `max_delay_` is admitted entirely.
  if (length <= threshold || now - queue_long_since_ < max_delay_ / 2) return false;
  decay_counts(now);
  // Short-running tasks that finish do not shorten a queue of long-running ones.
  const double throughput =
      lengths.long_running > threshold ? long_running_finished_count_ : finished_count_;
  is_congested_ = static_cast<double>(length) > throughput;
  // New work is admitted while it proves to be short-running, so that many non-terminating queries
  // do not starve small ones.
  return is_congested_ && (now < reject_until_ ||
                           lengths.short_running >= kMaxShortRunningPerWorker * worker_count_);
}

}  // namespace resolvent::server
