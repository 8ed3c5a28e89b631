#include "engine/term/memory.hpp"

#include <cstdlib>

#include "engine/term/scoped_limit_override.hpp"

namespace resolvent {

void MemoryAccount::charge(std::size_t bytes) {
  require(bytes);
  for (MemoryAccount* account = this; account != nullptr; account = account->parent_) {
    if (account->charges_to_failure_.load(std::memory_order_relaxed) != 0 &&
        limit() != Overdraft::kLimit && account->charges_to_failure_.fetch_sub(1) == 1)
        [[unlikely]] {
      throw LimitReached{Limit::Memory};
    }
  }
  for (MemoryAccount* account = this; account != nullptr; account = account->parent_) {
    account->used_.fetch_add(bytes, std::memory_order_relaxed);
  }
}

void MemoryAccount::release(std::size_t bytes) {
  for (MemoryAccount* account = this; account != nullptr; account = account->parent_) {
    account->used_.fetch_sub(bytes, std::memory_order_relaxed);
  }
}

void MemoryAccount::require(std::size_t bytes) const {
  if (bytes > available()) throw LimitReached{Limit::Memory};
}

std::size_t MemoryAccount::available() const {
  if (limit() == Overdraft::kLimit) return kUnlimited;
  std::size_t available_bytes = kUnlimited;
  for (const MemoryAccount* account = this; account != nullptr; account = account->parent_) {
    const std::size_t limit = account->limit();
    available_bytes = std::min(available_bytes, limit - std::min(limit, account->used()));
  }
  return available_bytes;
}

void Charge::set(std::size_t bytes) {
  if (bytes > bytes_) account_->charge(bytes - bytes_);
  if (bytes < bytes_) account_->release(bytes_ - bytes);
  bytes_ = bytes;
}

Block::~Block() { std::free(data_); }

void Block::resize(std::size_t bytes) {
  const std::size_t old_bytes = charge_.bytes();
  if (bytes == old_bytes) return;
  charge_.set(bytes);
  if (bytes == 0) {
    std::free(std::exchange(data_, nullptr));
    return;
  }
  void* new_data = std::realloc(data_, bytes);
  if (new_data == nullptr) {
    charge_.set(old_bytes);
    throw LimitReached{Limit::Memory};
  }
  data_ = new_data;
}

void Block::grow(std::size_t bytes) {
  constexpr std::size_t kGranularity = 64;
  const std::size_t increment =
      std::min(std::max(this->bytes(), kGranularity), account().available() / 4);
  resize(std::max(bytes, (this->bytes() + increment) / kGranularity * kGranularity));
}

}  // namespace resolvent
