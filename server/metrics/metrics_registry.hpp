// The server's counters and histograms.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace resolvent::server {

// The endpoint label of an HTTP request: its path without any theory name or cursor.
enum class Endpoint : std::uint8_t {
  Solve,
  Cursors,
  Session,
  Theories,
  Queries,
  Health,
  Metrics,
  Other
};
inline constexpr auto kEndpointNames = std::to_array<std::string_view>(
    {"solve", "cursors", "session", "theories", "queries", "health", "metrics", "other"});

// How a request for solutions ended. Values from FirstHalt are in the order of Halt::Code.
enum class QueryOutcome : std::uint8_t { Done, More, Refused, FirstHalt };
inline constexpr auto kOutcomeNames =
    std::to_array<std::string_view>({"done", "more", "refused", "exception", "timeout",
                                     "memory_limit", "output_limit", "cancelled", "halted"});

enum class TransportKind : std::uint8_t { Rest, Session };
inline constexpr auto kTransportNames = std::to_array<std::string_view>({"rest", "session"});

template <std::size_t Size, typename Enum>
std::string_view get_enum_name(const std::array<std::string_view, Size>& names, Enum value) {
  return names.at(std::to_underlying(value));
}

using Counter = std::atomic<std::uint64_t>;

struct Histogram {
  static constexpr auto kBoundsUs = std::to_array<std::int64_t>(
      {50, 100, 250, 500, 1000, 2500, 5000, 10'000, 25'000, 50'000, 100'000, 250'000, 500'000,
       1'000'000, 2'500'000, 10'000'000, 60'000'000});

  void add(std::chrono::nanoseconds duration);

  // Not cumulative. The last bucket counts the values above the highest bound.
  std::array<Counter, kBoundsUs.size() + 1> buckets{};
  Counter nanoseconds{0};
};

// Thread-safe and lock-free: threads update different shards, which a reader sums.
class MetricsRegistry {
 public:
  static constexpr unsigned kFirstStatus = 100;
  static constexpr unsigned kStatusCount = 500;

  struct alignas(64) Shard {
    std::array<std::array<Counter, kStatusCount>, kEndpointNames.size()> requests{};
    std::array<Histogram, kEndpointNames.size()> request_times;
    std::array<std::array<Counter, kOutcomeNames.size()>, kTransportNames.size()> queries{};
    std::array<Histogram, kTransportNames.size()> query_times;
    Counter solutions{0};
    Counter inferences{0};
  };

  MetricsRegistry();

  // Ids are unique within a process, and unlikely to collide between processes.
  std::uint64_t generate_request_id() { return next_id_.fetch_add(1, std::memory_order_relaxed); }
  void count_request(Endpoint endpoint, unsigned status, std::chrono::nanoseconds duration);
  void count_query(TransportKind transport, QueryOutcome outcome, std::chrono::nanoseconds duration,
                   std::uint64_t solutions, std::uint64_t inferences);

  // Returns the sum, over all shards, of the counter that `select_counter` returns.
  template <typename Selector>
  std::uint64_t sum(Selector select_counter) const {
    std::uint64_t total = 0;
    for (const Shard& shard : shards_)
      total += select_counter(shard)->load(std::memory_order_relaxed);
    return total;
  }

 private:
  Shard& get_local_shard();

  std::vector<Shard> shards_;
  alignas(64) Counter next_id_;
};

// Formats `id` as 16 hexadecimal digits.
void append_request_id(std::string& out, std::uint64_t id);
std::string format_request_id(std::uint64_t id);

}  // namespace resolvent::server
