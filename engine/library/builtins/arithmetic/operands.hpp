// Helpers for the arithmetic functions: conversions, limits on big integers, and errors.
#pragma once

#include "engine/machine/library.hpp"
#include "engine/term/numbers.hpp"

namespace resolvent {

// Call before GMP computes a result of up to `result_bits` bits. Throws
// resource_error(integer_size) above the account's integer limit, and LimitReached if the time or
// memory limit would be exceeded.
void check_integer_limits(Heap& heap, std::size_t result_bits);

inline std::size_t bit_length(mpz_srcptr value) {
  const auto limbs = static_cast<mp_size_t>(mpz_size(value));
  return limbs * GMP_NUMB_BITS -
         (limbs == 0 ? 0 : std::countl_zero(mpz_getlimbn(value, limbs - 1)));
}

// Call before GMP multiplies or divides the operands. Throws LimitReached if the operation would
// miss the deadline.
void check_deadline_for_product(Heap& heap, mpz_srcptr left, mpz_srcptr right);
void check_deadline_for_quotient(Heap& heap, mpz_srcptr dividend, mpz_srcptr divisor);

// -1, 0 or 1.
int get_integer_sign(const Heap& heap, Cell integer);

// The nearest float; infinite for an integer that is too large.
double round_to_nearest_float(const Heap& heap, Cell number);
// As round_to_nearest_float, but throws float_overflow for an integer that is too large.
double to_float(Heap& heap, Cell number);

// As to_float, but an integer that is too large is infinite if the flag float_overflow allows it.
double get_float_operand(const Evaluation& evaluation, std::size_t position);

// Returns `value` as a term. If the float flags require it, raises float_overflow for an infinity,
// undefined for NaN, and float_underflow for a subnormal value.
Cell make_float_result(Evaluation& evaluation, double value);
// Returns `value`, the infinity or NaN that `function` yields for a zero divisor, or raises
// zero_divisor, depending on the flags float_zero_div and float_undefined.
Cell make_zero_division_result(Evaluation& evaluation, std::string_view function, double value);

// These raise an error whose context names `function`.
Cell raise_function_error(Evaluation& evaluation, std::string_view function, Cell formal);
Cell raise_zero_divisor(Evaluation& evaluation, std::string_view function);
Cell raise_type_error(Evaluation& evaluation, std::string_view function, std::string_view type,
                      Cell culprit);

using GmpBinary = void (*)(mpz_ptr, mpz_srcptr, mpz_srcptr);

// The cost class of an operation, which determines its estimated result size and running time.
enum class Costs : std::uint8_t { AsSum, AsProduct, AsQuotient };

Cell apply_gmp(Heap& heap, GmpBinary operation, Cell left, Cell right,
               Costs cost_class = Costs::AsSum);

// Small integers leave three spare bits, so their sum and difference cannot overflow.
inline Cell add_integers(Heap& heap, Cell left, Cell right) {
  return is_small_int(left) && is_small_int(right)
             ? heap.make_integer(small_int_value(left) + small_int_value(right))
             : apply_gmp(heap, mpz_add, left, right);
}
inline Cell subtract_integers(Heap& heap, Cell left, Cell right) {
  return is_small_int(left) && is_small_int(right)
             ? heap.make_integer(small_int_value(left) - small_int_value(right))
             : apply_gmp(heap, mpz_sub, left, right);
}

}  // namespace resolvent
