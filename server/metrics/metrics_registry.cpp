#include "server/metrics/metrics_registry.hpp"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <thread>
#include <utility>

namespace resolvent::server {
namespace {

constexpr unsigned kMaxShards = 32;

void increment_counter(Counter& counter, std::uint64_t amount = 1) {
  counter.fetch_add(amount, std::memory_order_relaxed);
}

std::uint64_t generate_first_id() {
  std::random_device entropy;
  // The top bit is set and the next is clear, so that an id is never zero and never wraps around.
  return (std::uint64_t{entropy()} << 30 ^ entropy()) | std::uint64_t{1} << 63;
}

}  // namespace

void Histogram::add(std::chrono::nanoseconds duration) {
  const auto bound = std::ranges::find_if(kBoundsUs, [&](std::int64_t bound_us) {
    return duration <= std::chrono::microseconds(bound_us);
  });
  increment_counter(buckets[bound - kBoundsUs.begin()]);
  increment_counter(nanoseconds, duration.count());
}

MetricsRegistry::MetricsRegistry()
    : shards_(std::clamp(std::thread::hardware_concurrency(), 1U, kMaxShards)),
      next_id_(generate_first_id()) {}

MetricsRegistry::Shard& MetricsRegistry::get_local_shard() {
  return shards_[static_cast<unsigned>(sched_getcpu()) % shards_.size()];
}

void MetricsRegistry::count_request(Endpoint endpoint, unsigned status,
                                    std::chrono::nanoseconds duration) {
  Shard& shard = get_local_shard();
  const auto index = static_cast<std::size_t>(endpoint);
  increment_counter(shard.requests[index].at(status - kFirstStatus));
  shard.request_times[index].add(duration);
}

void MetricsRegistry::count_query(TransportKind transport, QueryOutcome outcome,
                                  std::chrono::nanoseconds duration, std::uint64_t solutions,
                                  std::uint64_t inferences) {
  Shard& shard = get_local_shard();
  const auto index = static_cast<std::size_t>(transport);
  increment_counter(shard.queries[index].at(std::to_underlying(outcome)));
  shard.query_times[index].add(duration);
  increment_counter(shard.solutions, solutions);
  increment_counter(shard.inferences, inferences);
}

void append_request_id(std::string& out, std::uint64_t id) {
  std::array<char, 16> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), id, 16).ptr);
}

std::string format_request_id(std::uint64_t id) {
  std::string text;
  append_request_id(text, id);
  return text;
}

}  // namespace resolvent::server
