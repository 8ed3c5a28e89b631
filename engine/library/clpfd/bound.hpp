// Unbounded integers with both infinities. Small values use machine arithmetic.
#pragma once

#include <compare>

#include "engine/term/heap.hpp"

namespace resolvent::fd {

// Large results are allocated on the heap. Callers must not add infinities of opposite signs.
class Bound {
 public:
  static constexpr Cell kInf = "inf"_atom;
  static constexpr Cell kSup = "infinite"_atom;

  // `cell` is an integer, kInf or kSup.
  Bound(Heap& heap, Cell cell) : heap_(&heap), cell_(cell) {}
  Bound(Heap& heap, std::int64_t small) : Bound(heap, small_int(small)) {}

  Cell cell() const { return cell_; }
  // Returns the Prolog representation: an integer, inf or sup.
  Cell term() const { return cell_ == kSup ? heap_->atom("sup") : cell_; }
  Heap& heap() const { return *heap_; }
  bool is_small() const { return is_small_int(cell_); }
  bool is_finite() const { return !is_atom(cell_); }
  std::int64_t small() const { return small_int_value(cell_); }
  Bound with(std::int64_t small) const { return {*heap_, small}; }

  [[gnu::always_inline]] friend bool operator==(Bound a, Bound b) {
    return a.cell_ == b.cell_ || (is_box(a.cell_) && compare_slow_path(a, b) == 0);
  }
  [[gnu::always_inline]] friend std::strong_ordering operator<=>(Bound a, Bound b) {
    return both_small(a, b) ? a.word() <=> b.word() : compare_slow_path(a, b) <=> 0;
  }
  [[gnu::always_inline]] friend Bound operator+(Bound a, Bound b) {
    std::int64_t word = 0;
    return both_small(a, b) && !__builtin_add_overflow(a.word(), b.word() - kTag, &word)
               ? a.from_word(word)
               : add_slow_path(a, b);
  }
  [[gnu::always_inline]] friend Bound operator-(Bound a, Bound b) {
    std::int64_t word = 0;
    return both_small(a, b) && !__builtin_sub_overflow(a.word(), b.word() - kTag, &word)
               ? a.from_word(word)
               : add_slow_path(a, multiply_slow_path(b, b.with(-1)));
  }
  // Zero times an infinity is zero.
  friend Bound operator*(Bound a, Bound b) {
    std::int64_t word = 0;
    return both_small(a, b) && !__builtin_mul_overflow(a.word() - kTag, b.small(), &word)
               ? a.from_word(word + kTag)
               : multiply_slow_path(a, b);
  }
  friend Bound operator-(Bound a) { return a.with(0) - a; }
  friend bool operator==(Bound a, std::int64_t b) { return a.cell_ == small_int(b); }
  friend std::strong_ordering operator<=>(Bound a, std::int64_t b) { return a <=> a.with(b); }
  friend Bound operator+(Bound a, std::int64_t b) { return a + a.with(b); }
  friend Bound operator-(Bound a, std::int64_t b) { return a - a.with(b); }

 private:
  static constexpr auto kTag = static_cast<std::int64_t>(Tag::Int);

  static bool both_small(Bound a, Bound b) {
    return __builtin_expect((((a.word() ^ kTag) | (b.word() ^ kTag)) & 7) == 0, 1) != 0;
  }
  static int compare_slow_path(Bound a, Bound b);
  static Bound add_slow_path(Bound a, Bound b);
  static Bound multiply_slow_path(Bound a, Bound b);
  std::int64_t word() const { return static_cast<std::int64_t>(bits(cell_)); }
  Bound from_word(std::int64_t word) const {
    return {*heap_, Cell{static_cast<std::uint64_t>(word)}};
  }

  Heap* heap_;
  Cell cell_;
};

inline Bound abs(Bound a) { return a < 0 ? -a : a; }

// `b` must not be zero. If only `b` is infinite, returns the limit of the quotient.
Bound floor_divide(Bound a, Bound b);
inline Bound ceiling_divide(Bound a, Bound b) { return -floor_divide(-a, b); }
inline Bound truncating_divide(Bound a, Bound b) {
  return (a < 0) == (b < 0) ? floor_divide(a, b) : ceiling_divide(a, b);
}

// modulo() and gcd() require finite arguments. The result of modulo() has the sign of `b`.
inline Bound modulo(Bound a, Bound b) { return a - floor_divide(a, b) * b; }
Bound gcd(Bound a, Bound b);

// The following functions require non-negative arguments. A power that is too large to be a useful
// bound is returned as kSup.
Bound power_or_sup(Bound base, Bound exponent);
// Rounds down. `degree` must be finite and positive.
Bound root(Bound a, Bound degree);
// Rounds down. `a` must be positive, and `base` finite and greater than 1.
Bound logarithm(Bound a, Bound base);

}  // namespace resolvent::fd
