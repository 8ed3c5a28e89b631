#include "server/scheduling/memory_budget.hpp"

#include <malloc.h>

#include "protocol/json_reader.hpp"
#include "server/util/system_resources.hpp"

namespace resolvent::server {

using protocol::kMebibyte;
using protocol::Limits;

std::size_t get_default_budget_mb(std::size_t usable_bytes) {
  // For the executable, memory that malloc retains, and spare capacity in buffers.
  constexpr std::size_t kUnchargedMb = 128;
  const std::size_t usable_mb = usable_bytes / kMebibyte;
  return usable_mb - std::clamp(kUnchargedMb, usable_mb / 4, usable_mb / 2);
}

MemoryBudget::MemoryBudget(const Limits& limits)
    : limits_(limits), account_(limits.total_memory_mb * kMebibyte) {
  account_.set_integer_bits(limits.integer_bits);
}

double MemoryBudget::get_free_fraction() const {
  return static_cast<double>(account_.available()) / static_cast<double>(account_.limit());
}

bool MemoryBudget::is_low(std::size_t extra_bytes) const {
  constexpr std::size_t kReserveDivisor = 16;
  return account_.available() < extra_bytes + account_.limit() / kReserveDivisor;
}

std::size_t MemoryBudget::get_query_limit(std::optional<std::size_t> memory_mb) const {
  constexpr std::size_t kDefaultMemoryMb = 256;
  return memory_mb.value_or(std::min(kDefaultMemoryMb, limits_.memory_mb)) * kMebibyte;
}

Session MemoryBudget::create_session(const Program& program, std::size_t memory_limit) {
  return Session(program, {.memory_limit = memory_limit, .budget = &account_});
}

protocol::Request MemoryBudget::parse_request(std::string_view text, protocol::Route route) {
  // For the parser, and for the Request that it fills.
  const std::size_t working_bytes = text.size() > kSmallRequestBytes
                                        ? protocol::estimate_json_parser_bytes(text) + text.size()
                                        : 0;
  Charge working_memory(account_);
  try {
    if (working_bytes != 0) working_memory.set(working_bytes);
    return protocol::read_request(text, route, limits_);
  } catch (const std::bad_alloc&) {
    return {.error = overloaded(limits_, &Limits::total_memory_mb)};
  } catch (const LimitReached&) {
    const bool never_fits = working_bytes + text.size() > account_.limit();
    return {.error = (never_fits ? protocol::too_large : protocol::overloaded)(
                limits_, &Limits::total_memory_mb)};
  }
}

// Without this, each thread's arena stays at its own peak, and their sum can exceed any budget.
void MemoryBudget::trim_allocator() {
  constexpr std::size_t kMaxRetainedBytes = 32 * kMebibyte;
  const auto get_uncharged_bytes = [this] {
    const std::size_t resident = resident_memory();
    return resident - std::min(resident, account_.used());
  };
  const std::size_t uncharged = get_uncharged_bytes();
  if (uncharged < min_uncharged_bytes_) min_uncharged_bytes_ = uncharged;
  if (uncharged < min_uncharged_bytes_ + kMaxRetainedBytes) return;
  malloc_trim(0);
  min_uncharged_bytes_ = get_uncharged_bytes();
}

}  // namespace resolvent::server
