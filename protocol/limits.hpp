// The limits that an operator can set, and their command-line options.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "engine/term/memory.hpp"

namespace resolvent::protocol {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

struct Limits {
  std::size_t request_bytes = 16 * kMebibyte;
  std::size_t theory_bytes = 512 * kMebibyte;
  std::size_t header_bytes = 65'536;
  std::size_t reply_bytes = 16 * kMebibyte;
  std::size_t output_bytes = 16 * kMebibyte;
  std::size_t json_depth = 100'000;
  std::size_t json_keys = 100'000;
  std::size_t integer_digits = 1'000'000;
  std::size_t integer_bits = kMaxIntegerBits;
  std::size_t solutions = 100'000;
  std::size_t timeout_ms = 300'000;
  std::size_t memory_mb = 2048;
  // Zero selects a default derived from the memory available to the process.
  std::size_t total_memory_mb = 0;
  std::size_t cache_mb = 256;
  std::size_t store_mb = 65'536;
  std::size_t connections = 50'000;
  std::size_t running = 10'000;
  std::size_t queue_ms = 1000;
  std::size_t cursors = 200'000;
  std::size_t retry_mb = 256;
  std::size_t sessions = 20'000;
  std::size_t session_queries = 1000;
  std::size_t session_backlog = 10'000;
  std::size_t resume_bytes = kMebibyte;
  std::size_t cursor_idle_ms = 3'600'000;
  std::size_t connection_idle_ms = 120'000;
  std::size_t stall_ms = 30'000;
};

struct LimitOption {
  std::size_t Limits::* value;
  std::string_view option;
  std::string_view meaning;
  std::size_t min_value = 1;
  // The default keeps a limit from overflowing when converted to bytes or nanoseconds.
  std::size_t max_value = std::size_t{1} << 40;
};

inline constexpr auto kLimitOptions = std::to_array<LimitOption>({
    {&Limits::request_bytes, "max-request-bytes", "bytes in a request"},
    {&Limits::theory_bytes, "max-theory-bytes", "bytes in a write to a stored theory"},
    {&Limits::header_bytes, "max-header-bytes", "bytes in the header of a request"},
    {&Limits::reply_bytes, "max-reply-bytes", "bytes in a reply"},
    {&Limits::output_bytes, "max-output-bytes", "bytes of output for one request"},
    {&Limits::json_depth, "max-json-depth", "levels of JSON"},
    {&Limits::json_keys, "max-json-keys", "keys in a JSON object and its enclosing objects"},
    {&Limits::integer_digits, "max-integer-digits", "digits in a JSON integer"},
    {&Limits::integer_bits, "max-integer-bits", "bits in an integer", 128, std::size_t{1} << 31},
    {&Limits::solutions, "max-solutions", "solutions for one request"},
    {&Limits::timeout_ms, "max-timeout-ms", "milliseconds for one request"},
    {&Limits::memory_mb, "max-memory-mb", "MiB for one query or session"},
    {&Limits::total_memory_mb, "max-total-memory-mb", "MiB for all queries and theories", 0},
    {&Limits::cache_mb, "max-cache-mb", "MiB of cached theories"},
    {&Limits::store_mb, "max-store-mb", "MiB in the store"},
    {&Limits::connections, "max-connections", "open connections"},
    {&Limits::running, "max-running", "requests in progress"},
    {&Limits::queue_ms, "max-queue-ms", "milliseconds of queued work", 1, 3'600'000},
    {&Limits::cursors, "max-cursors", "open cursors"},
    {&Limits::retry_mb, "max-retry-mb", "MiB of last pages kept for retries"},
    {&Limits::sessions, "max-sessions", "open sessions"},
    {&Limits::session_queries, "max-session-queries", "open queries in a session"},
    {&Limits::session_backlog, "max-session-backlog", "requests waiting in a session"},
    {&Limits::resume_bytes, "max-resume-bytes", "bytes of sent events that a session retains"},
    {&Limits::cursor_idle_ms, "cursor-idle-ms", "milliseconds that a cursor may be idle"},
    {&Limits::connection_idle_ms, "connection-idle-ms",
     "milliseconds that a connection may be idle"},
    {&Limits::stall_ms, "max-stall-ms", "milliseconds for a header, or for 64 KiB of a body"},
});

// Returns, for example, "the limit of 20000 open sessions (--max-sessions)".
std::string describe_limit(const Limits& limits, std::size_t Limits::* limit);

}  // namespace resolvent::protocol
