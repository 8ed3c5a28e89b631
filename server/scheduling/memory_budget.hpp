// The memory that all queries, theories and buffers share (--max-total-memory-mb).
#pragma once

#include "engine/solver/session.hpp"
#include "engine/term/scoped_limit_override.hpp"
#include "protocol/request.hpp"

namespace resolvent::server {

// A request up to this size is parsed on the I/O thread that received it.
inline constexpr std::size_t kSmallRequestBytes = 16'384;
// Parsing cannot pause, so a request above this size is parsed on a blocking thread.
inline constexpr std::size_t kLargeRequestBytes = protocol::kMebibyte;
// A request or a reply up to this size is not charged to the budget.
inline constexpr std::size_t kUncountedBytes = 4096;

// The default budget, in MiB, of a process that may use `usable_bytes`.
std::size_t get_default_budget_mb(std::size_t usable_bytes);

// Thread-safe. `limits` outlives it, and it outlives everything that is charged to it.
class MemoryBudget {
 public:
  explicit MemoryBudget(const protocol::Limits& limits);

  MemoryAccount& get_account() { return account_; }
  // A child of that account that never refuses a charge: for bytes that are already allocated.
  MemoryAccount& get_buffer_account() { return buffer_account_; }
  // From 0 to 1.
  double get_free_fraction() const;
  // Whether charging `extra_bytes` would leave too little for new work to be admitted.
  bool is_low(std::size_t extra_bytes = 0) const;

  // Converts a request's `memory_mb` to bytes, with the default if it is absent.
  std::size_t get_query_limit(std::optional<std::size_t> memory_mb) const;
  Session create_session(const Program& program, std::size_t memory_limit);
  // For restoring a session that had `memory_limit`. Each request then sets the exact limit.
  SessionOptions get_restore_options(std::size_t memory_limit) {
    return {.memory_limit = 2 * memory_limit, .budget = &account_};
  }
  // Sets Request::error if the budget cannot hold the parser's working memory.
  protocol::Request parse_request(std::string_view text, protocol::Route route);
  // Returns freed memory to the operating system if malloc retains much. May take milliseconds.
  void trim_allocator();

 private:
  const protocol::Limits& limits_;
  MemoryAccount account_;
  MemoryAccount buffer_account_{Overdraft::kLimit, &account_};
  // The minimum, since the last trim, of the resident memory that is not charged.
  std::atomic<std::size_t> min_uncharged_bytes_{0};
};

}  // namespace resolvent::server
