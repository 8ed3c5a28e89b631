// The arithmetic functions that accept both integers and floats.
#include <cmath>

#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

constexpr Cell kZero = small_int(0);
constexpr Cell kOne = small_int(1);

bool are_both_integers(const Evaluation& evaluation) {
  return evaluation.heap().is_integer(evaluation[0]) && evaluation.heap().is_integer(evaluation[1]);
}

Cell add(Evaluation& evaluation) {
  if (are_both_integers(evaluation))
    return add_integers(evaluation.heap(), evaluation[0], evaluation[1]);
  return make_float_result(evaluation,
                           get_float_operand(evaluation, 0) + get_float_operand(evaluation, 1));
}

Cell subtract(Evaluation& evaluation) {
  if (are_both_integers(evaluation)) {
    return subtract_integers(evaluation.heap(), evaluation[0], evaluation[1]);
  }
  return make_float_result(evaluation,
                           get_float_operand(evaluation, 0) - get_float_operand(evaluation, 1));
}

Cell multiply(Evaluation& evaluation) {
  const Cell left = evaluation[0];
  const Cell right = evaluation[1];
  std::int64_t product = 0;
  if (is_small_int(left) && is_small_int(right) &&
      !__builtin_mul_overflow(small_int_value(left), small_int_value(right), &product)) {
    return evaluation.heap().make_integer(product);
  }
  if (are_both_integers(evaluation))
    return apply_gmp(evaluation.heap(), mpz_mul, left, right, Costs::AsProduct);
  return make_float_result(evaluation,
                           get_float_operand(evaluation, 0) * get_float_operand(evaluation, 1));
}

// kNoCell if there is a remainder.
Cell divide_exactly(Heap& heap, Cell dividend, Cell divisor) {
  if (is_small_int(dividend) && is_small_int(divisor)) {
    const auto [quotient, remainder] =
        std::div(small_int_value(dividend), small_int_value(divisor));
    return remainder == 0 ? heap.make_integer(quotient) : kNoCell;
  }
  if (apply_gmp(heap, mpz_tdiv_r, dividend, divisor, Costs::AsQuotient) != kZero) return kNoCell;
  return apply_gmp(heap, mpz_divexact, dividend, divisor, Costs::AsQuotient);
}

Cell divide(Evaluation& evaluation) {
  if (are_both_integers(evaluation)) {
    if (evaluation[1] == kZero) {
      const int sign = get_integer_sign(evaluation.heap(), evaluation[0]);
      return make_zero_division_result(evaluation, "/", sign == 0 ? NAN : sign * HUGE_VAL);
    }
    if (!evaluation.flags().iso()) {
      const Cell quotient = divide_exactly(evaluation.heap(), evaluation[0], evaluation[1]);
      if (quotient != kNoCell) return quotient;
    }
  }
  const double dividend = get_float_operand(evaluation, 0);
  const double divisor = get_float_operand(evaluation, 1);
  const double quotient = dividend / divisor;
  const FloatTraps& traps = evaluation.flags().float_traps;
  if (divisor == 0 && std::isinf(quotient) && (std::isfinite(dividend) || !traps.overflow)) {
    return make_zero_division_result(evaluation, "/", quotient);
  }
  if (traps.underflow && quotient == 0 && dividend != 0 && std::isfinite(divisor)) {
    return evaluation.raise(evaluation_error(evaluation.heap(), "float_underflow"));
  }
  return make_float_result(evaluation, quotient);
}

Cell negate(Heap& heap, Cell number) {
  if (heap.is_float(number)) return heap.make_float(-heap.float_value(number));
  return subtract_integers(heap, kZero, number);
}

bool is_negative(const Heap& heap, Cell number) {
  return heap.is_float(number) ? std::signbit(heap.float_value(number))
                               : get_integer_sign(heap, number) < 0;
}

Cell apply_sign(Heap& heap, Cell number, bool negative) {
  return is_negative(heap, number) == negative ? number : negate(heap, number);
}

Cell sign(Evaluation& evaluation) {
  Heap& heap = evaluation.heap();
  if (heap.is_integer(evaluation[0])) return small_int(get_integer_sign(heap, evaluation[0]));
  const double value = heap.float_value(evaluation[0]);
  if (std::isnan(value)) return evaluation[0];
  return heap.make_float(value == 0 ? 0.0 : std::copysign(1.0, value));
}

// max/2 and min/2. Prefers any number to NaN, and a float to an integer of the same value.
Cell select_extremum(const Evaluation& evaluation, bool is_max) {
  Heap& heap = evaluation.heap();
  const Cell left = evaluation[0];
  const Cell right = evaluation[1];
  const std::partial_ordering order = compare_numbers(heap, left, right);
  if (order == std::partial_ordering::unordered) {
    return std::isnan(round_to_nearest_float(heap, left)) ? right : left;
  }
  if (std::is_neq(order)) return std::is_gt(order) == is_max ? left : right;
  if (!heap.is_float(left)) return right;
  if (!heap.is_float(right)) return left;
  return is_negative(heap, left) == is_max ? right : left;
}

Cell compute_float_power(Evaluation& evaluation) {
  const double base = get_float_operand(evaluation, 0);
  const double exponent = get_float_operand(evaluation, 1);
  if (base == 0 && exponent < 0) {
    return evaluation.flags().iso()
               ? make_float_result(evaluation, NAN)
               : make_zero_division_result(evaluation, "**", std::pow(base, exponent));
  }
  return make_float_result(evaluation, std::pow(base, exponent));
}

// Returns nullopt on overflow.
std::optional<std::int64_t> compute_int64_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  while (true) {
    if (exponent % 2 != 0 && __builtin_mul_overflow(result, base, &result)) return std::nullopt;
    exponent /= 2;
    if (exponent == 0) return result;
    if (__builtin_mul_overflow(base, base, &base)) return std::nullopt;
  }
}

// `base` must not be -1, 0 or 1, and `exponent` must be positive.
Cell compute_integer_power(Heap& heap, Cell base, Cell exponent) {
  if (is_small_int(base) && is_small_int(exponent)) {
    if (const auto result = compute_int64_power(small_int_value(base), small_int_value(exponent))) {
      return heap.make_integer(*result);
    }
  }
  const IntegerView view(heap, base);
  long scale = 0;
  const double fraction = std::abs(mpz_get_d_2exp(&scale, view.get()));
  const double result_bits =
      (static_cast<double>(scale) + std::log2(fraction)) * round_to_nearest_float(heap, exponent);
  const auto max_bits = static_cast<double>(heap.account().integer_bits());
  check_integer_limits(heap, static_cast<std::size_t>(std::min(result_bits, max_bits)) + 1);
  afford(heap, SlowGmp::Product, static_cast<std::size_t>(result_bits));
  BigInteger result;
  mpz_pow_ui(result.get(), view.get(), small_int_value(exponent));
  return make_integer(heap, result.get());
}

Cell compute_power(Evaluation& evaluation) {
  Heap& heap = evaluation.heap();
  const Cell base = evaluation[0];
  const Cell exponent = evaluation[1];
  const bool iso = evaluation.flags().iso();
  if (!are_both_integers(evaluation)) {
    // SWI-Prolog returns an integer in these cases, whatever the type of the other operand.
    if (!iso && (exponent == kZero || base == kOne)) return kOne;
    if (!iso && base == kZero && get_float_operand(evaluation, 1) >= 0) {
      return get_float_operand(evaluation, 1) == 0 ? kOne : kZero;
    }
    return compute_float_power(evaluation);
  }
  if (exponent == kZero || base == kOne) return kOne;
  if (base == small_int(-1))
    return mpz_tstbit(IntegerView(heap, exponent).get(), 0) != 0 ? base : kOne;
  if (get_integer_sign(heap, exponent) > 0) {
    return base == kZero ? kZero : compute_integer_power(heap, base, exponent);
  }
  if (iso && base != kZero) return raise_type_error(evaluation, "^", "float", base);
  return compute_float_power(evaluation);
}

void add_rounding_function(Library& library, const char* name, std::string summary,
                           double (*round)(double)) {
  library.function({name, 1}, std::move(summary), [round](Evaluation& evaluation) {
    Heap& heap = evaluation.heap();
    if (!heap.is_float(evaluation[0])) return evaluation[0];
    const double integral_part = round(heap.float_value(evaluation[0]));
    if (!std::isfinite(integral_part)) return evaluation[0];
    if (std::abs(integral_part) < static_cast<double>(kMaxSmallInt)) {
      return small_int(static_cast<std::int64_t>(integral_part));
    }
    BigInteger result;
    mpz_set_d(result.get(), integral_part);
    return make_integer(heap, result.get());
  });
}

void add_rounding_functions(Library& library) {
  add_rounding_function(library, "integer", "X: The nearest integer; a half goes away from zero.",
                        std::round);
  add_rounding_function(library, "round", "X: The nearest integer; a half goes away from zero.",
                        std::round);
  add_rounding_function(library, "truncate", "X: Rounds toward zero.", std::trunc);
  add_rounding_function(library, "trunc", "X: Rounds toward zero.", std::trunc);
  add_rounding_function(library, "floor", "X: Rounds down.", std::floor);
  add_rounding_function(library, "ceiling", "X: Rounds up.", std::ceil);
  add_rounding_function(library, "ceil", "X: Rounds up.", std::ceil);
  library.function(
      {"float_integer_part", 1}, "X: X without its fraction.", [](Evaluation& evaluation) {
        if (!evaluation.heap().is_float(evaluation[0])) return evaluation[0];
        return make_float_result(evaluation, std::trunc(get_float_operand(evaluation, 0)));
      });
  library.function({"float_fractional_part", 1}, "X: The fraction of X, with its sign.",
                   [](Evaluation& evaluation) {
                     if (!evaluation.heap().is_float(evaluation[0])) return kZero;
                     double integral_part = 0;
                     return make_float_result(
                         evaluation, std::modf(get_float_operand(evaluation, 0), &integral_part));
                   });
}

}  // namespace

void add_mixed_functions(Library& library) {
  library.topic("Arithmetic functions", Protection::Iso);
  const auto identity = [](Evaluation& evaluation) { return evaluation[0]; };
  library.function({"+", 2}, "X, Y: The sum.", add);
  library.function({"plus", 2}, "X, Y: The sum.", add);
  library.function({"-", 2}, "X, Y: The difference.", subtract);
  library.function({"*", 2}, "X, Y: The product.", multiply);
  library.function(
      {"/", 2}, "X, Y: The quotient: an integer if both are and it is exact, except under `iso`.",
      divide);
  library.function({"+", 1}, "X: X itself.", identity);
  library.function({"eval", 1}, "X: X itself.", identity);
  library.function({"-", 1}, "X: The negation.",
                   [](Evaluation& evaluation) { return negate(evaluation.heap(), evaluation[0]); });
  library.function({"abs", 1}, "X: The absolute value.", [](Evaluation& evaluation) {
    return apply_sign(evaluation.heap(), evaluation[0], false);
  });
  library.function({"sign", 1}, "X: -1, 0 or 1, of the type of X.", sign);
  library.function({"copysign", 2}, "X, Y: X with the sign of Y.", [](Evaluation& evaluation) {
    return apply_sign(evaluation.heap(), evaluation[0],
                      is_negative(evaluation.heap(), evaluation[1]));
  });
  library.function({"max", 2}, "X, Y: The greater.",
                   [](Evaluation& evaluation) { return select_extremum(evaluation, true); });
  library.function({"min", 2}, "X, Y: The lesser.",
                   [](Evaluation& evaluation) { return select_extremum(evaluation, false); });
  library.function({"^", 2},
                   "X, Y: X to the power Y; an integer if both are and Y is not negative.",
                   compute_power);
  library.function({"**", 2}, "X, Y: As `^`, but always a float under `iso`.",
                   [](Evaluation& evaluation) {
                     return evaluation.flags().iso() ? compute_float_power(evaluation)
                                                     : compute_power(evaluation);
                   });
  add_rounding_functions(library);
}

}  // namespace resolvent
