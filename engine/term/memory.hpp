// Memory accounting: accounts with limits, and a vector that charges them. Only MemoryAccount is
// thread-safe. An account must outlive the objects that charge it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

namespace resolvent {

enum class Limit : std::uint8_t { Time, Memory, Output, Cancelled };

// Ends a query. catch/3 never sees it.
struct LimitReached {
  Limit limit;
};

// The largest integer has about 2.5 million digits. GMP cannot be interrupted, and at this size its
// slowest single calls (a quotient or a root) take about a tenth of a second.
inline constexpr std::size_t kMaxIntegerBits = std::size_t{1} << 23;

// Counts bytes in use against its own limit and those of its ancestors. Thread-safe. The parent
// must outlive the account.
class MemoryAccount {
 public:
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max() / 2;

  explicit MemoryAccount(std::size_t limit = kUnlimited, MemoryAccount* parent = nullptr)
      : limit_(limit), parent_(parent) {}

  // Throws LimitReached if a limit would be exceeded; in that case nothing is charged.
  void charge(std::size_t bytes);
  void release(std::size_t bytes);
  // Throws LimitReached if charging `bytes` would exceed a limit. Use it for memory that a library
  // allocates temporarily.
  void require(std::size_t bytes) const;

  std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  std::size_t limit() const { return limit_.load(std::memory_order_relaxed); }
  std::size_t available() const;
  void set_limit(std::size_t limit) { limit_.store(limit, std::memory_order_relaxed); }

  // The maximum integer size in bits. Set it only on an account without a parent, before the
  // account is shared between threads.
  std::size_t integer_bits() const {
    return parent_ != nullptr ? parent_->integer_bits() : integer_bits_;
  }
  void set_integer_bits(std::size_t bits) { integer_bits_ = bits; }

  // For tests: the `nth` next charge to this account or a descendant throws LimitReached. Charges
  // under an Overdraft are not counted. Returns the remaining count of the previous call.
  std::size_t fail_charge(std::size_t nth) { return charges_to_failure_.exchange(nth); }

 private:
  std::atomic<std::size_t> used_{0};
  std::atomic<std::size_t> charges_to_failure_{0};
  std::atomic<std::size_t> limit_;
  MemoryAccount* parent_;
  std::size_t integer_bits_ = kMaxIntegerBits;
};

// A charge for memory that another object owns, such as a std::string. The destructor releases it.
class Charge {
 public:
  explicit Charge(MemoryAccount& account) : account_(&account) {}
  Charge(Charge&& other) noexcept
      : account_(other.account_), bytes_(std::exchange(other.bytes_, 0)) {}
  Charge& operator=(Charge&& other) noexcept {
    std::swap(account_, other.account_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Charge() { set(0); }

  void set(std::size_t bytes);
  void add(std::size_t bytes) { set(bytes_ + bytes); }
  std::size_t bytes() const { return bytes_; }
  MemoryAccount& account() const { return *account_; }

 private:
  friend struct MachineLayout;

  MemoryAccount* account_;
  std::size_t bytes_ = 0;
};

// The untyped storage of a Buffer.
class Block {
 public:
  explicit Block(MemoryAccount& account) : charge_(account) {}
  Block(Block&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), charge_(std::move(other.charge_)) {}
  Block& operator=(Block&& other) noexcept {
    std::swap(data_, other.data_);
    charge_ = std::move(other.charge_);
    return *this;
  }
  ~Block();

  void* data() const { return data_; }
  std::size_t bytes() const { return charge_.bytes(); }
  MemoryAccount& account() const { return charge_.account(); }
  void resize(std::size_t bytes);
  // Grows to at least `bytes`. Doubles the size, or adds less if the account is near its limit.
  void grow(std::size_t bytes);

 private:
  friend struct MachineLayout;

  void* data_ = nullptr;
  Charge charge_;
};

// A vector of plain data whose capacity is charged to an account. New elements are uninitialised.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);
  static constexpr std::size_t kElementBytes = sizeof(std::array<T, 1>);

 public:
  explicit Buffer(MemoryAccount& account) : block_(account) {}
  Buffer(Buffer&& other) noexcept
      : block_(std::move(other.block_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    block_ = std::move(other.block_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() = default;

  T* data() { return static_cast<T*>(block_.data()); }
  const T* data() const { return static_cast<const T*>(block_.data()); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t capacity() const { return block_.bytes() / kElementBytes; }
  MemoryAccount& account() const { return block_.account(); }

  void reserve(std::size_t count) {
    if (count * kElementBytes > block_.bytes()) [[unlikely]] {
      block_.grow(count * kElementBytes);
    }
  }
  void resize(std::size_t count) {
    reserve(count);
    size_ = count;
  }
  // Appends `count` elements, and returns a pointer to the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  void push_back(T value) { *extend(1) = value; }
  T pop_back() { return data()[--size_]; }
  // `values` must not point into this buffer.
  void append(std::span<const T> values) {
    std::copy_n(values.data(), values.size(), extend(values.size()));
  }
  void assign(std::size_t count, T value) {
    resize(count);
    std::fill_n(data(), count, value);
  }
  // `count` is within the capacity.
  void truncate(std::size_t count) { size_ = count; }
  void clear() { size_ = 0; }
  // Sets the capacity to size() + `spare_count`.
  void shrink(std::size_t spare_count = 0) { block_.resize((size_ + spare_count) * kElementBytes); }

 private:
  friend struct MachineLayout;

  Block block_;
  std::size_t size_ = 0;
};

}  // namespace resolvent
