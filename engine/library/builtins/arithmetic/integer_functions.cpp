// The functions that take only integers.
#include "engine/library/builtins/arithmetic/gcd.hpp"
#include "engine/library/builtins/arithmetic/operands.hpp"

namespace resolvent {
namespace {

using WordBinary = std::int64_t (*)(std::int64_t, std::int64_t);

// The constraint on an integer operand.
enum class Domain : std::uint8_t { Any, Divisor, Natural, Positive };

// Raises an error and returns false unless `operand` is an integer in `domain`.
bool check_operand(Evaluation& evaluation, const char* name, Cell operand, Domain domain) {
  Heap& heap = evaluation.heap();
  const auto raise_domain_error = [&](std::string_view expected_domain) {
    raise_function_error(evaluation, name,
                         heap.make("domain_error", {heap.atom(expected_domain), operand}));
  };
  if (!heap.is_integer(operand)) {
    raise_type_error(evaluation, name, "integer", operand);
  } else if (domain == Domain::Divisor && operand == small_int(0)) {
    raise_zero_divisor(evaluation, name);
  } else if (domain == Domain::Natural && get_integer_sign(heap, operand) < 0) {
    raise_domain_error("not_less_than_zero");
  } else if (domain == Domain::Positive && get_integer_sign(heap, operand) <= 0) {
    raise_domain_error("not_less_than_one");
  } else {
    return true;
  }
  return false;
}

template <std::size_t kArity, typename Apply>
void add_function(Library& library, const char* name, const char* summary,
                  const Domain (&domains)[kArity], Apply apply, bool pure = true) {
  library.function(
      {name, kArity}, summary,
      [name, domains = std::to_array(domains), apply](Evaluation& evaluation) -> Cell {
        for (std::size_t i = 0; i < kArity; ++i) {
          if (!check_operand(evaluation, name, evaluation[i], domains[i])) return kNoCell;
        }
        return apply(evaluation);
      },
      pure);
}

// `small_operation` is called with two small integers, and must not overflow on them.
void add_binary(Library& library, const char* name, const char* summary, Domain right_domain,
                WordBinary small_operation, GmpBinary gmp_operation) {
  const Costs cost_class = right_domain == Domain::Divisor ? Costs::AsQuotient : Costs::AsSum;
  add_function(library, name, summary, {Domain::Any, right_domain}, [=](Evaluation& evaluation) {
    const Cell left = evaluation[0];
    const Cell right = evaluation[1];
    if (is_small_int(left) && is_small_int(right)) {
      return evaluation.heap().make_integer(
          small_operation(small_int_value(left), small_int_value(right)));
    }
    return apply_gmp(evaluation.heap(), gmp_operation, left, right, cost_class);
  });
}

std::int64_t compute_floored_remainder(std::int64_t dividend, std::int64_t divisor) {
  const std::int64_t remainder = dividend % divisor;
  return remainder != 0 && (remainder ^ divisor) < 0 ? remainder + divisor : remainder;
}

// Clamps a shift count or bit index to the small integer range, which exceeds any integer's length.
std::int64_t clamp_bit_count(const Heap& heap, Cell integer) {
  return is_small_int(integer) ? small_int_value(integer)
                               : get_integer_sign(heap, integer) * kMaxSmallInt;
}

Cell shift_left(Heap& heap, Cell integer, std::int64_t shift) {
  constexpr std::int64_t kWordBits = 63;
  if (is_small_int(integer)) {
    const std::int64_t value = small_int_value(integer);
    if (shift <= 0 || value == 0)
      return small_int(value >> std::clamp<std::int64_t>(-shift, 0, kWordBits));
    if (shift < kWordBits && (value << shift) >> shift == value)
      return heap.make_integer(value << shift);
  }
  const IntegerView view(heap, integer);
  check_integer_limits(heap, bit_length(view.get()) + std::max<std::int64_t>(shift, 0));
  BigInteger result;
  (shift < 0 ? mpz_fdiv_q_2exp : mpz_mul_2exp)(result.get(), view.get(), std::abs(shift));
  return make_integer(heap, result.get());
}

Cell compute_modular_power(Evaluation& evaluation) {
  // Limit on step_work times the exponent's bit length: about 10 ms of mpz_powm.
  constexpr std::size_t kMaxUninterruptedWork = std::size_t{1} << 23;
  Heap& heap = evaluation.heap();
  const IntegerView exponent(heap, evaluation[1]);
  const IntegerView modulus(heap, evaluation[2]);
  const IntegerView unreduced(heap, evaluation[0]);
  check_integer_limits(heap, std::max(bit_length(unreduced.get()), bit_length(modulus.get())));
  BigInteger base;
  check_deadline_for_quotient(heap, unreduced.get(), modulus.get());
  mpz_mod(base.get(), unreduced.get(), modulus.get());
  const std::size_t step_work = (mpz_size(modulus.get()) + 1) * (mpz_size(modulus.get()) + 1);
  BigInteger result;
  if (const std::size_t work = bit_length(exponent.get()) * step_work;
      work <= kMaxUninterruptedWork) {
    heap.spend(work);
    mpz_powm(result.get(), base.get(), exponent.get(), modulus.get());
    return make_integer(heap, result.get());
  }
  const auto multiply_by = [&](mpz_srcptr factor) {
    check_deadline_for_product(heap, result.get(), factor);
    mpz_mul(result.get(), result.get(), factor);
    check_deadline_for_quotient(heap, result.get(), modulus.get());
    mpz_mod(result.get(), result.get(), modulus.get());
  };
  mpz_set_ui(result.get(), 1);
  for (std::size_t bit = bit_length(exponent.get()); bit-- > 0;) {
    multiply_by(result.get());
    if (mpz_tstbit(exponent.get(), bit) != 0) multiply_by(base.get());
  }
  return make_integer(heap, result.get());
}

Cell compute_lcm(Evaluation& evaluation) {
  Heap& heap = evaluation.heap();
  const Cell divisor = greatest_common_divisor(heap, evaluation[0], evaluation[1]);
  if (divisor == small_int(0)) return divisor;
  const Cell factor = apply_gmp(heap, mpz_divexact, evaluation[0], divisor, Costs::AsQuotient);
  const Cell multiple = apply_gmp(heap, mpz_mul, factor, evaluation[1], Costs::AsProduct);
  return get_integer_sign(heap, multiple) < 0 ? subtract_integers(heap, small_int(0), multiple)
                                              : multiple;
}

Cell generate_random_below(Evaluation& evaluation) {
  Heap& heap = evaluation.heap();
  if (is_small_int(evaluation[0])) {
    const auto bound = static_cast<std::uint64_t>(small_int_value(evaluation[0]));
    std::uint64_t random_value = 0;
    do {
      random_value = evaluation.random_bits() & (std::bit_ceil(bound) - 1);
    } while (random_value >= bound);
    return small_int(static_cast<std::int64_t>(random_value));
  }
  // With one extra limb, the modulo bias is below 2^-64.
  const IntegerView bound(heap, evaluation[0]);
  check_integer_limits(heap, bit_length(bound.get()));
  const auto limbs = static_cast<mp_size_t>(mpz_size(bound.get()) + 1);
  BigInteger random_value;
  std::generate_n(mpz_limbs_write(random_value.get(), limbs), limbs,
                  [&] { return evaluation.random_bits(); });
  mpz_limbs_finish(random_value.get(), limbs);
  mpz_mod(random_value.get(), random_value.get(), bound.get());
  return make_integer(heap, random_value.get());
}

void add_bit_query(Library& library, const char* name, const char* summary, Domain domain,
                   std::size_t (*query)(mpz_srcptr)) {
  add_function(library, name, summary, {domain}, [query](Evaluation& evaluation) {
    const IntegerView view(evaluation.heap(), evaluation[0]);
    evaluation.heap().spend(mpz_size(view.get()));
    return small_int(static_cast<std::int64_t>(query(view.get())));
  });
}

void add_division_functions(Library& library) {
  using enum Domain;
  add_binary(
      library, "//", "X, Y: The quotient, rounded toward zero.", Divisor,
      [](auto x, auto y) { return x / y; }, mpz_tdiv_q);
  add_binary(
      library, "rem", "X, Y: The remainder of `//`.", Divisor, [](auto x, auto y) { return x % y; },
      mpz_tdiv_r);
  add_binary(
      library, "div", "X, Y: The quotient, rounded down.", Divisor,
      [](auto x, auto y) { return (x - compute_floored_remainder(x, y)) / y; }, mpz_fdiv_q);
  add_binary(library, "mod", "X, Y: The remainder of `div`.", Divisor, compute_floored_remainder,
             mpz_fdiv_r);
  add_function(library, "gcd", "X, Y: The greatest common divisor.", {Any, Any},
               [](Evaluation& evaluation) {
                 return greatest_common_divisor(evaluation.heap(), evaluation[0], evaluation[1]);
               });
  add_function(library, "lcm", "X, Y: The least common multiple.", {Any, Any}, compute_lcm);
  add_function(library, "powm", "X, Y, M: X to the power Y, modulo M.",
               {Natural, Natural, Positive}, compute_modular_power);
}

void add_bit_functions(Library& library) {
  using enum Domain;
  add_binary(
      library, "/\\", "X, Y: Bitwise and.", Any, [](auto x, auto y) { return x & y; }, mpz_and);
  add_binary(
      library, "\\/", "X, Y: Bitwise or.", Any, [](auto x, auto y) { return x | y; }, mpz_ior);
  add_binary(
      library, "xor", "X, Y: Bitwise exclusive or.", Any, [](auto x, auto y) { return x ^ y; },
      mpz_xor);
  add_function(library, "\\", "X: Bitwise complement.", {Any}, [](Evaluation& evaluation) {
    return subtract_integers(evaluation.heap(), small_int(-1), evaluation[0]);
  });
  add_function(library, "<<", "X, N: X shifted left by N bits.", {Any, Any},
               [](Evaluation& evaluation) {
                 return shift_left(evaluation.heap(), evaluation[0],
                                   clamp_bit_count(evaluation.heap(), evaluation[1]));
               });
  add_function(library, ">>", "X, N: X shifted right by N bits, keeping its sign.", {Any, Any},
               [](Evaluation& evaluation) {
                 return shift_left(evaluation.heap(), evaluation[0],
                                   -clamp_bit_count(evaluation.heap(), evaluation[1]));
               });
  add_function(library, "getbit", "X, N: Bit N of X.", {Natural, Natural},
               [](Evaluation& evaluation) {
                 const Heap& heap = evaluation.heap();
                 return small_int(mpz_tstbit(IntegerView(heap, evaluation[0]).get(),
                                             clamp_bit_count(heap, evaluation[1])));
               });
  add_bit_query(library, "msb", "X: The position of the highest bit that is set.", Positive,
                [](mpz_srcptr x) { return bit_length(x) - 1; });
  add_bit_query(library, "lsb", "X: The position of the lowest bit that is set.", Positive,
                [](mpz_srcptr x) { return mpz_scan1(x, 0); });
  add_bit_query(library, "popcount", "X: How many bits are set.", Natural,
                [](mpz_srcptr x) { return mpz_popcount(x); });
}

void add_constant(Library& library, const char* name, const char* summary, std::int64_t value) {
  library.function({name, 0}, summary, [value](Evaluation& evaluation) {
    return evaluation.heap().make_integer(value);
  });
}

}  // namespace

void add_integer_functions(Library& library) {
  using enum Domain;
  library.topic("Integer functions", Protection::Iso);
  add_division_functions(library);
  add_bit_functions(library);
  add_function(library, "succ", "X: X + 1.", {Any}, [](Evaluation& evaluation) {
    return add_integers(evaluation.heap(), evaluation[0], small_int(1));
  });
  add_function(library, "numerator", "X: X itself.", {Any},
               [](Evaluation& evaluation) { return evaluation[0]; });
  add_function(library, "denominator", "X: 1.", {Any}, [](Evaluation&) { return small_int(1); });
  add_function(library, "random", "N: A random integer from 0 to N - 1.", {Positive},
               generate_random_below, false);
  add_constant(library, "max_integer", ": The largest 64-bit integer.", INT64_MAX);
  add_constant(library, "min_integer", ": The least 64-bit integer.", INT64_MIN);
  add_constant(library, "max_tagged_integer", ": The largest integer that fits in a cell.",
               kMaxSmallInt);
  add_constant(library, "min_tagged_integer", ": The least integer that fits in a cell.",
               kMinSmallInt);
}

}  // namespace resolvent
