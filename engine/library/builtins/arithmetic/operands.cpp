#include "engine/library/builtins/arithmetic/operands.hpp"

#include <climits>
#include <cmath>

#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// Sizes are in limbs. With a short factor, divisor or quotient, the time is nearly linear.
void check_deadline_for_unbalanced(Heap& heap, SlowGmp operation, std::size_t total_limbs,
                                   std::size_t min_limbs) {
  constexpr std::size_t kShortLimbs = 16;
  constexpr std::size_t kMaxSizeRatio = 32;
  heap.spend(total_limbs);
  if (min_limbs > kShortLimbs) {
    afford(heap, operation, std::min(total_limbs, kMaxSizeRatio * min_limbs) * GMP_NUMB_BITS);
  }
}

void check_integer_size(Heap& heap, std::size_t result_bits) {
  if (const std::size_t max_bits = heap.account().integer_bits(); result_bits > max_bits) {
    throw iso_error(heap, heap.make("resource_error", {heap.atom("integer_size")}),
                    "an integer may have at most " + std::to_string(max_bits) + " bits");
  }
}

}  // namespace

void check_integer_limits(Heap& heap, std::size_t result_bits) {
  constexpr std::size_t kUncountedBits = 1 << 15;
  // GMP's scratch space for a product or a quotient is a few times the result.
  constexpr std::size_t kScratchFactor = 8;
  check_integer_size(heap, result_bits);
  if (result_bits > kUncountedBits) heap.account().require(kScratchFactor * result_bits / CHAR_BIT);
  heap.spend(result_bits / CHAR_BIT);
}

void check_deadline_for_product(Heap& heap, mpz_srcptr left, mpz_srcptr right) {
  check_deadline_for_unbalanced(heap, SlowGmp::Product, mpz_size(left) + mpz_size(right),
                                std::min(mpz_size(left), mpz_size(right)));
}

void check_deadline_for_quotient(Heap& heap, mpz_srcptr dividend, mpz_srcptr divisor) {
  const std::size_t shorter = std::min(mpz_size(dividend), mpz_size(divisor));
  check_deadline_for_unbalanced(heap, SlowGmp::Quotient, mpz_size(dividend),
                                std::min(shorter, mpz_size(dividend) - shorter));
}

int get_integer_sign(const Heap& heap, Cell integer) {
  if (is_box(integer)) return heap.is_boxed(integer, BoxKind::NegativeInteger) ? -1 : 1;
  const std::int64_t value = small_int_value(integer);
  return static_cast<int>(value > 0) - static_cast<int>(value < 0);
}

double round_to_nearest_float(const Heap& heap, Cell number) {
  if (is_small_int(number)) return static_cast<double>(small_int_value(number));
  if (heap.is_float(number)) return heap.float_value(number);
  // mpz_get_d truncates. Round the top 64 bits instead, with all lower ones folded into the last.
  const IntegerView view(heap, number);
  const std::size_t dropped_bits = std::max<std::size_t>(bit_length(view.get()), 64) - 64;
  const auto limb = static_cast<mp_size_t>(dropped_bits / 64);
  std::uint64_t top = mpz_getlimbn(view.get(), limb) >> (dropped_bits % 64);
  if (dropped_bits % 64 != 0) top |= mpz_getlimbn(view.get(), limb + 1) << (64 - dropped_bits % 64);
  if (mpz_scan1(view.get(), 0) < dropped_bits) top |= 1;
  return std::scalbln(static_cast<double>(top), static_cast<long>(dropped_bits)) *
         mpz_sgn(view.get());
}

double to_float(Heap& heap, Cell number) {
  const double value = round_to_nearest_float(heap, number);
  if (std::isinf(value) && !heap.is_float(number)) throw evaluation_error(heap, "float_overflow");
  return value;
}

double get_float_operand(const Evaluation& evaluation, std::size_t position) {
  return evaluation.flags().float_traps.overflow
             ? to_float(evaluation.heap(), evaluation[position])
             : round_to_nearest_float(evaluation.heap(), evaluation[position]);
}

Cell make_float_result(Evaluation& evaluation, double value) {
  Heap& heap = evaluation.heap();
  if (std::isnormal(value) || value == 0) [[likely]] {
    return heap.make_float(value);
  }
  const FloatTraps& traps = evaluation.flags().float_traps;
  if (std::isnan(value)) {
    // Every NaN is the same term, whatever its sign and payload.
    return traps.undefined ? evaluation.raise(evaluation_error(heap, "undefined"))
                           : heap.make_float(std::numeric_limits<double>::quiet_NaN());
  }
  if (!(std::isinf(value) ? traps.overflow : traps.underflow)) return heap.make_float(value);
  return evaluation.raise(
      evaluation_error(heap, std::isinf(value) ? "float_overflow" : "float_underflow"));
}

Cell make_zero_division_result(Evaluation& evaluation, std::string_view function, double value) {
  const FloatTraps& traps = evaluation.flags().float_traps;
  if (std::isnan(value) ? traps.undefined : traps.zero_division) {
    return raise_zero_divisor(evaluation, function);
  }
  return std::isnan(value) ? make_float_result(evaluation, value)
                           : evaluation.heap().make_float(value);
}

Cell raise_function_error(Evaluation& evaluation, std::string_view function, Cell formal) {
  Heap& heap = evaluation.heap();
  const Cell indicator = heap.make_indicator(functor(heap.atom(function), evaluation.arity()));
  const Cell context = heap.make("context"_atom, {indicator, heap.new_var()});
  return evaluation.raise({heap.make("error"_atom, {formal, context})});
}

Cell raise_zero_divisor(Evaluation& evaluation, std::string_view function) {
  Heap& heap = evaluation.heap();
  return raise_function_error(evaluation, function,
                              heap.make("evaluation_error", {heap.atom("zero_divisor")}));
}

Cell raise_type_error(Evaluation& evaluation, std::string_view function, std::string_view type,
                      Cell culprit) {
  Heap& heap = evaluation.heap();
  return raise_function_error(evaluation, function,
                              heap.make("type_error", {heap.atom(type), culprit}));
}

Cell apply_gmp(Heap& heap, GmpBinary operation, Cell left, Cell right, Costs cost_class) {
  const IntegerView first(heap, left);
  const IntegerView second(heap, right);
  const std::size_t first_bits = bit_length(first.get());
  const std::size_t second_bits = bit_length(second.get());
  // The estimate may be off by one bit, so the result's size is checked again below.
  check_integer_limits(heap, cost_class == Costs::AsProduct
                                 ? std::max<std::size_t>(first_bits + second_bits, 1) - 1
                                 : std::max(first_bits, second_bits));
  if (cost_class == Costs::AsProduct) check_deadline_for_product(heap, first.get(), second.get());
  if (cost_class == Costs::AsQuotient) check_deadline_for_quotient(heap, first.get(), second.get());
  BigInteger result;
  operation(result.get(), first.get(), second.get());
  check_integer_size(heap, bit_length(result.get()));
  return make_integer(heap, result.get());
}

}  // namespace resolvent
