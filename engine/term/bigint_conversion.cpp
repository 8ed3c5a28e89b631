#include "engine/term/bigint_conversion.hpp"

#include <cmath>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/numbers.hpp"

namespace resolvent {
namespace {

// Larger numbers are split in half recursively, with a deadline check between the halves. GMP
// converts a number of this size in about 30 ms.
constexpr std::size_t kMaxDirectConversionBits = std::size_t{1} << 21;

std::size_t estimate_bit_count(std::size_t digit_count, int radix) {
  return static_cast<std::size_t>(static_cast<double>(digit_count) * std::log2(radix));
}

bool can_convert_directly(std::size_t digit_count, int radix) {
  return std::has_single_bit(static_cast<unsigned>(radix)) ||
         estimate_bit_count(digit_count, radix) <= kMaxDirectConversionBits;
}

// GMP's power tables and scratch space need about six times the size of the number.
void require_conversion_memory(Heap& heap, std::size_t digit_count, int radix) {
  heap.account().require(digit_count + estimate_bit_count(digit_count, radix));
}

void set_power(Heap& heap, BigInteger& power, int radix, std::size_t exponent) {
  afford(heap, SlowGmp::Product, estimate_bit_count(exponent, radix));
  mpz_ui_pow_ui(power.get(), radix, exponent);
}

// Pads with leading zeros to `width` digits.
void append_padded_digits(std::string& out, Heap& heap, mpz_srcptr number, int radix,
                          std::size_t width) {
  const std::size_t digit_count = mpz_sizeinbase(number, std::abs(radix));
  if (can_convert_directly(digit_count, std::abs(radix))) {
    heap.spend(digit_count);
    const std::size_t start = out.size();
    out.resize(start + digit_count + 2);  // with a sign and a NUL terminator
    const std::size_t written_bytes = std::strlen(mpz_get_str(out.data() + start, radix, number));
    out.resize(start + written_bytes);
    if (written_bytes < width) out.insert(start, width - written_bytes, '0');
    return;
  }
  const std::size_t low_digit_count = digit_count / 2;
  BigInteger high;
  BigInteger low;
  set_power(heap, high, std::abs(radix), low_digit_count);
  afford(heap, SlowGmp::Quotient, estimate_bit_count(digit_count, std::abs(radix)));
  mpz_tdiv_qr(high.get(), low.get(), number, high.get());
  mpz_abs(low.get(), low.get());
  append_padded_digits(out, heap, high.get(), radix, width - std::min(width, low_digit_count));
  append_padded_digits(out, heap, low.get(), radix, low_digit_count);
}

void parse_digit_range(Heap& heap, BigInteger& number, std::string_view digits, int radix) {
  if (can_convert_directly(digits.size(), radix)) {
    heap.spend(digits.size());
    mpz_set_str(number.get(), std::string(digits).c_str(), radix);
    return;
  }
  const std::size_t low_digit_count = digits.size() / 2;
  BigInteger high;
  BigInteger power;
  parse_digit_range(heap, high, digits.substr(0, digits.size() - low_digit_count), radix);
  parse_digit_range(heap, number, digits.substr(digits.size() - low_digit_count), radix);
  set_power(heap, power, radix, low_digit_count);
  afford(heap, SlowGmp::Product, estimate_bit_count(digits.size(), radix));
  mpz_addmul(number.get(), high.get(), power.get());
}

}  // namespace

void append_digits(std::string& out, Heap& heap, Cell integer, int radix) {
  const IntegerView view(heap, integer);
  const std::size_t digit_count = mpz_sizeinbase(view.get(), std::abs(radix));
  require_conversion_memory(heap, digit_count, std::abs(radix));
  append_padded_digits(out, heap, view.get(), radix, 0);
}

Cell integer_from_digits(Heap& heap, const std::string& digits, int radix) {
  require_conversion_memory(heap, digits.size(), radix);
  const bool negative = digits.starts_with('-');
  BigInteger value;
  parse_digit_range(heap, value, std::string_view(digits).substr(negative ? 1 : 0), radix);
  if (negative) mpz_neg(value.get(), value.get());
  return make_integer(heap, value.get());
}

}  // namespace resolvent
