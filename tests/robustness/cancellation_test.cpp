// Work that is one long call in GMP or one pass over a table, and that is done in steps instead.
#include <gtest/gtest.h>
#include <sys/time.h>

#include <csignal>
#include <functional>

#include "engine/library/builtins/arithmetic/gcd.hpp"
#include "engine/library/coroutining/attributes.hpp"
#include "engine/library/tabling/hash_index.hpp"
#include "engine/term/bigint_conversion.hpp"
#include "engine/term/numbers.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

std::atomic<bool> cancelled;

struct LongStep : testing::Test {
  LongStep() {
    cancelled = false;
    heap.pace().begin({.cancelled = &cancelled});
    gmp_randinit_default(&random);
  }
  ~LongStep() override {
    const itimerval never{};
    setitimer(ITIMER_VIRTUAL, &never, nullptr);
    gmp_randclear(&random);
  }

  // Once the work has had some processor time, however busy the machine is.
  static void cancel_soon() {
    std::signal(SIGVTALRM, [](int) { cancelled = true; });
    const itimerval soon{.it_value = {.tv_usec = 5000}};
    setitimer(ITIMER_VIRTUAL, &soon, nullptr);
  }
  // With a full allowance of work before the flag is read.
  void cancel_now() {
    heap.pace().check();
    cancelled = true;
  }

  // mpz_rrandomb makes long runs of zeros and ones, and so extreme quotients and digits.
  Cell draw(std::size_t bits, decltype(&mpz_urandomb) method = mpz_urandomb) {
    return make([&](mpz_ptr out) { method(out, &random, bits); });
  }
  Cell make(const std::function<void(mpz_ptr)>& compute) {
    BigInteger value;
    compute(value.get());
    return make_integer(heap, value.get());
  }
  Cell apply(decltype(&mpz_gcd) operation, Cell left, Cell right) {
    return make([&](mpz_ptr out) {
      operation(out, IntegerView(heap, left).get(), IntegerView(heap, right).get());
    });
  }
  bool equal(Cell left, Cell right) { return std::is_eq(compare_numbers(heap, left, right)); }

  Session session{Program::built_in()};
  Query query = session.solve("true");
  Heap& heap = query.heap();
  __gmp_randstate_struct random{};
};

TEST_F(LongStep, AGcdIsCancelledOnItsWay) {
  const Cell left = draw(kMaxIntegerBits);
  const Cell right = make([](mpz_ptr out) { mpz_ui_pow_ui(out, 1'000'003, 400'000); });
  cancel_soon();
  EXPECT_THROW(greatest_common_divisor(heap, left, right), LimitReached);
}

TEST_F(LongStep, AGcdInStepsIsTheOneThatGmpGives) {
  constexpr std::size_t kBits = 600'000;
  const auto fibonacci = [&](unsigned n) { return make([n](mpz_ptr out) { mpz_fib_ui(out, n); }); };
  const Cell plain = draw(kBits);
  const std::pair<Cell, Cell> pairs[] = {
      {plain, draw(kBits)},
      {draw(kBits, mpz_rrandomb), draw(kBits, mpz_rrandomb)},
      {draw(kBits, mpz_rrandomb), draw(3 * kBits, mpz_rrandomb)},
      {fibonacci(900'000), fibonacci(900'001)},
      {plain, plain},
      {plain, apply(mpz_add, plain, draw(kBits - 1000))},
      {plain, apply(mpz_sub, small_int(1), plain)},
      {small_int(0), plain},
      {small_int(-6), plain},
  };
  for (const auto& [first, second] : pairs) {
    const Cell common = draw(1000);
    const Cell left = apply(mpz_mul, first, common);
    const Cell right = apply(mpz_mul, second, common);
    EXPECT_TRUE(equal(greatest_common_divisor(heap, left, right), apply(mpz_gcd, left, right)));
  }
}

TEST_F(LongStep, WritingDigitsIsCancelledOnItsWay) {
  const Cell number = draw(kMaxIntegerBits);
  std::string digits;
  cancel_soon();
  EXPECT_THROW(append_digits(digits, heap, number, 10), LimitReached);
}

TEST_F(LongStep, DigitsInStepsAreThoseThatGmpGives) {
  const Cell round = make([](mpz_ptr out) { mpz_ui_pow_ui(out, 10, 1'400'000); });
  const std::pair<Cell, int> cases[] = {
      {apply(mpz_sub, small_int(-7), round), 10},
      {apply(mpz_sub, round, small_int(1)), 10},
      {apply(mpz_add, round, draw(2'200'000)), 10},
      {draw(2'200'000), -36},
  };
  for (const auto& [number, radix] : cases) {
    std::string expected(2'000'000, '\0');
    mpz_get_str(expected.data(), radix, IntegerView(heap, number).get());
    expected.resize(expected.find('\0'));
    std::string digits;
    append_digits(digits, heap, number, radix);
    EXPECT_TRUE(digits == expected);
    EXPECT_TRUE(equal(integer_from_digits(heap, digits, std::abs(radix)), number));
  }
}

TEST_F(LongStep, AWalkAlongAttributesIsCancelled) {
  Cell chain = kNil;
  for (int key = 0; key < 20'000; ++key)
    chain = heap.make("att"_atom, {small_int(key), kNil, chain});
  const Cell var = heap.new_attvar(chain);
  cancel_now();
  EXPECT_THROW(find_attribute(heap, var, kNil), LimitReached);
  cancelled = false;
  cancel_now();
  EXPECT_THROW(put_attribute(heap, var, kNil, kNil), LimitReached);
}

struct LongStepInATable : LongStep {
  // As full as it gets before it grows, in one run of slots.
  static constexpr std::uint32_t kCount = 2 * 65'536 / 3;

  LongStepInATable() {
    for (std::uint32_t number = 0; number < kCount; ++number) index.add(heap, number, number);
  }
  bool has(std::uint32_t hash, std::uint32_t number) {
    return index.find(heap, hash, [number](std::uint32_t found) { return found == number; }) !=
           nullptr;
  }

  HashIndex index{heap.account()};
};

TEST_F(LongStepInATable, ALongProbeIsCancelled) {
  cancel_now();
  EXPECT_TRUE(has(0, 0));
  EXPECT_THROW(has(0, kCount), LimitReached);
}

TEST_F(LongStepInATable, GrowingIsCancelledAndLosesNothing) {
  cancel_now();
  EXPECT_THROW(index.add(heap, kCount, kCount), LimitReached);
  cancelled = false;
  for (std::uint32_t number = 0; number < kCount; ++number) ASSERT_TRUE(has(number, number));
  EXPECT_FALSE(has(kCount, kCount));
}

}  // namespace
}  // namespace resolvent
