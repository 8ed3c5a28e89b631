// mpz_gcd takes a second on the largest integers and cannot be interrupted, so large pairs are
// first reduced here by the half-gcd method. Every step has determinant 1 or -1, and so preserves
// the gcd even if the leading bits mispredict a quotient.
#include "engine/library/builtins/arithmetic/gcd.hpp"

#include <numeric>

#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// mpz_gcd takes about 30 ms at this size.
constexpr std::size_t kMaxUninterruptedBits = std::size_t{1} << 19;
// Reductions of up to this many bits use plain division.
constexpr std::size_t kMaxDivisionBits = 64;
// The leading 2N + kGuardBits bits of a pair determine the steps that reduce it by N bits.
constexpr std::size_t kGuardBits = 48;

struct Pair {
  BigInteger first;
  BigInteger second;

  void swap() { mpz_swap(first.get(), second.get()); }
};

// A sequence of steps of Euclid's algorithm, as the images of the pairs (1, 0) and (0, 1).
using StepMatrix = std::array<Pair, 2>;

class HalfGcd {
 public:
  explicit HalfGcd(Heap& heap) : heap_(heap) {}

  // Reduces `pair` until pair.second has at most `target_bits` bits, and applies the same steps to
  // `cofactors`. On entry and exit, first >= second >= 0. The reduction halves at each recursion
  // level.
  void reduce(Pair& pair, std::size_t target_bits, std::span<Pair> cofactors) {
    const std::size_t max_reduction_bits = (bit_length(pair.first.get()) - target_bits + 1) / 2;
    while (bit_length(pair.second.get()) > target_bits) {
      const std::size_t bits = bit_length(pair.first.get());
      const std::size_t reduction_bits = std::min(bits - target_bits, max_reduction_bits);
      if (reduction_bits > kMaxDivisionBits &&
          bit_length(pair.second.get()) > bits - reduction_bits) {
        reduce_by_leading_bits(pair, reduction_bits, cofactors);
      }
      if (bit_length(pair.second.get()) > target_bits) divide(pair, cofactors);
    }
  }

 private:
  void divide(Pair& pair, std::span<Pair> cofactors) {
    check_deadline_for_quotient(heap_, pair.first.get(), pair.second.get());
    mpz_tdiv_qr(quotient_.get(), pair.first.get(), pair.first.get(), pair.second.get());
    pair.swap();
    for (Pair& cofactor : cofactors) {
      add_product(cofactor.first, quotient_, cofactor.second, mpz_submul);
      cofactor.swap();
    }
  }

  // Reduces `pair` by about `reduction_bits` bits, using the steps that reduce its leading bits.
  void reduce_by_leading_bits(Pair& pair, std::size_t reduction_bits, std::span<Pair> cofactors) {
    const std::size_t bits = bit_length(pair.first.get());
    const std::size_t dropped_bits = bits - std::min(bits, 2 * reduction_bits + kGuardBits);
    Pair leading;
    mpz_tdiv_q_2exp(leading.first.get(), pair.first.get(), dropped_bits);
    mpz_tdiv_q_2exp(leading.second.get(), pair.second.get(), dropped_bits);
    StepMatrix steps;
    mpz_set_ui(steps[0].first.get(), 1);
    mpz_set_ui(steps[1].second.get(), 1);
    reduce(leading, bits - dropped_bits - reduction_bits, steps);
    apply_steps(steps, pair);
    restore_order(pair, steps);
    for (Pair& cofactor : cofactors) apply_steps(steps, cofactor);
  }

  // Restores first >= second >= 0, which the last step may violate because it ignored the low bits.
  static void restore_order(Pair& pair, StepMatrix& steps) {
    for (BigInteger Pair::* row : {&Pair::first, &Pair::second}) {
      if (mpz_sgn((pair.*row).get()) >= 0) continue;
      for (Pair* operand : {&pair, &steps.front(), &steps.back()}) {
        mpz_neg((operand->*row).get(), (operand->*row).get());
      }
    }
    if (mpz_cmp(pair.first.get(), pair.second.get()) >= 0) return;
    for (Pair* operand : {&pair, &steps.front(), &steps.back()}) operand->swap();
  }

  void apply_steps(StepMatrix& steps, Pair& pair) {
    for (BigInteger Pair::* row : {&Pair::first, &Pair::second}) {
      mpz_set_ui((scratch_.*row).get(), 0);
      add_product(scratch_.*row, steps[0].*row, pair.first, mpz_addmul);
      add_product(scratch_.*row, steps[1].*row, pair.second, mpz_addmul);
    }
    mpz_swap(pair.first.get(), scratch_.first.get());
    mpz_swap(pair.second.get(), scratch_.second.get());
  }

  void add_product(BigInteger& total, BigInteger& left, BigInteger& right, GmpBinary add) {
    check_deadline_for_product(heap_, left.get(), right.get());
    add(total.get(), left.get(), right.get());
  }

  Heap& heap_;
  BigInteger quotient_;
  Pair scratch_;
};

}  // namespace

Cell greatest_common_divisor(Heap& heap, Cell left, Cell right) {
  if (is_small_int(left) && is_small_int(right)) {
    return heap.make_integer(std::gcd(small_int_value(left), small_int_value(right)));
  }
  Pair pair;
  const IntegerView first(heap, left);
  const IntegerView second(heap, right);
  check_integer_limits(heap, std::max(bit_length(first.get()), bit_length(second.get())));
  mpz_abs(pair.first.get(), first.get());
  mpz_abs(pair.second.get(), second.get());
  if (mpz_cmp(pair.first.get(), pair.second.get()) < 0) pair.swap();
  if (bit_length(pair.second.get()) > kMaxUninterruptedBits) {
    // The pair, the steps and their products need about two bytes per bit.
    heap.account().require(2 * bit_length(pair.first.get()));
    HalfGcd half_gcd(heap);
    // Reduce by a quarter per iteration, so that the products are no larger than the operands.
    while (bit_length(pair.second.get()) > kMaxUninterruptedBits) {
      half_gcd.reduce(pair, bit_length(pair.second.get()) / 4 * 3, {});
    }
  }
  if (mpz_sgn(pair.second.get()) != 0) {
    check_deadline_for_quotient(heap, pair.first.get(), pair.second.get());
    mpz_tdiv_r(pair.first.get(), pair.first.get(), pair.second.get());
    heap.spend(bit_length(pair.second.get()));
    mpz_gcd(pair.first.get(), pair.first.get(), pair.second.get());
  }
  return make_integer(heap, pair.first.get());
}

}  // namespace resolvent
