// Arithmetic: term evaluation, and the fast paths of the most common functions.
#pragma once

#include "engine/compiler/instruction.hpp"
#include "engine/machine/primitive.hpp"

namespace resolvent {

// Evaluates `expression` to a number. Throws PrologError.
Cell evaluate(Heap& heap, Host& host, Cell expression);

// Whether the name of a function, such as `pi`, has arrived as text in the session or the query.
bool has_text_constants(const Host& host);

// Applies `function` to numbers. On an error, returns kNoCell and sets `ball`.
Cell apply_function(Heap& heap, Host& host, const Function& function, std::span<const Cell> args,
                    Cell& ball);

// If `ball` is error(_, Context) with an unbound context, binds it to the indicator of `culprit`.
void blame(Heap& heap, Cell ball, Cell culprit);

// The result of compare/3 for two numbers.
template <typename Number>
constexpr Cell get_order_atom(Number left, Number right) {
  return ascii_atom(static_cast<char>('=' + (left > right ? 1 : 0) - (left < right ? 1 : 0)));
}

constexpr bool both_small_ints(Cell left, Cell right) {
  constexpr auto kInt = static_cast<std::uint64_t>(Tag::Int);
  return (((bits(left) ^ kInt) | (bits(right) ^ kInt)) & 7) == 0;
}

template <Op kOp>
[[gnu::always_inline]] inline Cell quick_integer(Cell left, Cell right) {
  constexpr auto kInt = static_cast<std::int64_t>(Tag::Int);
  constexpr std::int64_t kWordBits = 64;
  const std::int64_t scaled = static_cast<std::int64_t>(bits(left)) - kInt;
  const std::int64_t x = small_int_value(left);
  const std::int64_t y = small_int_value(right);
  std::int64_t result = 0;
  bool failed = false;
  if constexpr (kOp == Op::Add) {
    failed = __builtin_add_overflow(scaled, static_cast<std::int64_t>(bits(right)) - kInt, &result);
  } else if constexpr (kOp == Op::Subtract) {
    failed = __builtin_sub_overflow(scaled, static_cast<std::int64_t>(bits(right)) - kInt, &result);
  } else if constexpr (kOp == Op::Multiply) {
    failed = __builtin_mul_overflow(scaled, y, &result);
  } else if constexpr (kOp == Op::IntDivide) {
    return y > 0 ? small_int(x / y) : kNoCell;
  } else if constexpr (kOp == Op::Modulo) {
    return y > 0 ? small_int(x % y < 0 ? x % y + y : x % y) : kNoCell;
  } else if constexpr (kOp == Op::BitAnd) {
    return Cell{bits(left) & bits(right)};
  } else if constexpr (kOp == Op::BitOr) {
    return Cell{bits(left) | bits(right)};
  } else if constexpr (kOp == Op::ShiftRight) {
    return y >= 0 && y < kWordBits ? small_int(x >> y) : kNoCell;
  } else if constexpr (kOp == Op::ShiftLeft) {
    failed = y < 0 || y >= kWordBits - 1 ||
             __builtin_mul_overflow(scaled, std::int64_t{1} << y, &result);
  } else {
    failed = true;
  }
  return failed ? kNoCell : Cell{static_cast<std::uint64_t>(result + kInt)};
}

// The low bits of a cell that is a float of magnitude 2^-63 to 2^65. No float flag affects such a
// result, unlike the infinite and subnormal floats that also have Tag::Float.
inline constexpr int kModerateFloatMask = 15;
inline constexpr int kModerateFloatBits = 8 | static_cast<int>(Tag::Float);

constexpr bool is_moderate_float(Cell cell) {
  return (bits(cell) & kModerateFloatMask) == kModerateFloatBits;
}
static_assert(is_moderate_float(try_small_float(0x1p-63)) &&
              is_moderate_float(try_small_float(-0x1p64)) &&
              !is_moderate_float(try_small_float(0x1p-1030)) &&
              !is_moderate_float(try_small_float(0x1p1023)));

// Returns the result if it and the operands are small numbers and no error can occur; otherwise
// kNoCell.
template <Op kOp>
[[gnu::always_inline]] inline Cell try_small_arithmetic(Cell left, Cell right) {
  if (both_small_ints(left, right)) [[likely]] {
    return quick_integer<kOp>(left, right);
  }
  if constexpr (kOp == Op::Add || kOp == Op::Subtract || kOp == Op::Multiply || kOp == Op::Divide) {
    if (!is_small_float(left) || !is_small_float(right)) return kNoCell;
    const double x = small_float_value(left);
    const double y = small_float_value(right);
    double result = x + y;
    if constexpr (kOp == Op::Subtract) result = x - y;
    if constexpr (kOp == Op::Multiply) result = x * y;
    if constexpr (kOp == Op::Divide) result = x / y;
    const Cell cell = try_small_float(result);
    // A zero quotient of a nonzero dividend is an underflow.
    if (is_moderate_float(cell) || (result == 0 && (kOp != Op::Divide || x == 0))) return cell;
  }
  return kNoCell;
}

}  // namespace resolvent
