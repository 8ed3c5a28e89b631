#include "engine/library/clpfd/bound.hpp"

#include <cmath>

#include "engine/library/builtins/arithmetic/gcd.hpp"
#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent::fd {
namespace {

constexpr std::size_t kMaxPowerBits = std::size_t{1} << 16;

Bound make_infinity(Heap& heap, bool negative) {
  return {heap, negative ? Bound::kInf : Bound::kSup};
}

std::size_t bit_length(Bound a) {
  return resolvent::bit_length(IntegerView(a.heap(), a.cell()).get());
}

Bound apply_gmp_to_bounds(Bound a, Bound b, GmpBinary operation, Costs costs = Costs::AsSum) {
  return {a.heap(), apply_gmp(a.heap(), operation, a.cell(), b.cell(), costs)};
}

// `a` must be a positive integer.
double estimate_log2(Bound a) {
  long exponent = 0;
  const double fraction = mpz_get_d_2exp(&exponent, IntegerView(a.heap(), a.cell()).get());
  return static_cast<double>(exponent) + std::log2(fraction);
}

Bound compute_exact_power(Bound base, Bound exponent) {
  const auto bits =
      static_cast<std::size_t>(estimate_log2(base) * static_cast<double>(exponent.small()));
  base.heap().account().require(bits);  // GMP's scratch space is a few times the result
  afford(base.heap(), SlowGmp::Product, bits);
  return apply_gmp_to_bounds(base, exponent, [](mpz_ptr out, mpz_srcptr x, mpz_srcptr y) {
    mpz_pow_ui(out, x, mpz_get_ui(y));
  });
}

}  // namespace

int Bound::compare_slow_path(Bound a, Bound b) {
  const auto get_rank = [](Bound x) { return x.is_finite() ? 0 : x.cell_ == kInf ? -1 : 1; };
  if (!a.is_finite() || !b.is_finite()) return get_rank(a) - get_rank(b);
  a.heap().spend(bit_length(a) / GMP_NUMB_BITS);
  return mpz_cmp(IntegerView(a.heap(), a.cell_).get(), IntegerView(a.heap(), b.cell_).get());
}

Bound Bound::add_slow_path(Bound a, Bound b) {
  if (!a.is_finite()) return a;
  return b.is_finite() ? apply_gmp_to_bounds(a, b, mpz_add) : b;
}

Bound Bound::multiply_slow_path(Bound a, Bound b) {
  if (a == 0 || b == 0) return a.with(0);
  if (!a.is_finite() || !b.is_finite()) return make_infinity(a.heap(), (a < 0) != (b < 0));
  return apply_gmp_to_bounds(a, b, mpz_mul, Costs::AsProduct);
}

Bound floor_divide(Bound a, Bound b) {
  if (b == 1) return a;
  if (b == -1) return -a;
  if (a.is_small() && b.is_small()) {
    const std::int64_t remainder = a.small() % b.small();
    return a.with(a.small() / b.small() - (remainder != 0 && (remainder ^ b.small()) < 0 ? 1 : 0));
  }
  const bool negative = a != 0 && (a < 0) != (b < 0);
  if (!a.is_finite()) return make_infinity(a.heap(), negative);
  return b.is_finite() ? apply_gmp_to_bounds(a, b, mpz_fdiv_q, Costs::AsQuotient)
                       : a.with(negative ? -1 : 0);
}

Bound gcd(Bound a, Bound b) {
  return {a.heap(), greatest_common_divisor(a.heap(), a.cell(), b.cell())};
}

Bound power_or_sup(Bound base, Bound exponent) {
  if (exponent == 0) return base.with(1);
  if (base <= 1 || exponent == 1) return base;
  if (exponent == 2 && base.is_small()) return base * base;
  if (!base.is_finite() || !exponent.is_small() ||
      estimate_log2(base) * static_cast<double>(exponent.small()) > kMaxPowerBits) {
    return make_infinity(base.heap(), false);
  }
  return compute_exact_power(base, exponent);
}

Bound root(Bound a, Bound degree) {
  if (!a.is_finite() || a == 0) return a;
  if (degree >= static_cast<std::int64_t>(bit_length(a))) return a.with(1);
  afford(a.heap(), SlowGmp::Root, bit_length(a));
  return apply_gmp_to_bounds(
      a, degree, [](mpz_ptr out, mpz_srcptr x, mpz_srcptr y) { mpz_root(out, x, mpz_get_ui(y)); });
}

Bound logarithm(Bound a, Bound base) {
  if (!a.is_finite()) return a;
  // The estimate differs from the result by at most one.
  Bound exponent = a.with(static_cast<std::int64_t>(estimate_log2(a) / estimate_log2(base)) + 1);
  while (compute_exact_power(base, exponent) > a) exponent = exponent - 1;
  return exponent;
}

}  // namespace resolvent::fd
