// Unbounded integers, and the order of numbers.
#pragma once

#include <gmp.h>

#include <compare>
#include <optional>

#include "engine/term/heap.hpp"

namespace resolvent {

// Any integer term as a read-only GMP operand, without a copy. Valid until the heap allocates.
class IntegerView {
 public:
  IntegerView(const Heap& heap, Cell integer);
  IntegerView(const IntegerView&) = delete;
  IntegerView& operator=(const IntegerView&) = delete;
  ~IntegerView() = default;

  mpz_srcptr get() const { return &value_; }

 private:
  mp_limb_t small_ = 0;
  __mpz_struct value_{};
};

// Owns a GMP result. GMP can neither fail nor be interrupted, so bound the size before each call.
class BigInteger {
 public:
  BigInteger() { mpz_init(&value_); }
  BigInteger(const BigInteger&) = delete;
  BigInteger& operator=(const BigInteger&) = delete;
  ~BigInteger() { mpz_clear(&value_); }

  mpz_ptr get() { return &value_; }

 private:
  __mpz_struct value_{};
};

// Returns a small integer if `value` fits, so that equal integers are equal terms.
Cell make_integer(Heap& heap, mpz_srcptr value);

// Returns nullopt if `integer` needs more than 64 bits.
std::optional<std::int64_t> to_int64(const Heap& heap, Cell integer);

// By exact value. Unordered if either is NaN.
std::partial_ordering compare_numbers(const Heap& heap, Cell left, Cell right);

}  // namespace resolvent
