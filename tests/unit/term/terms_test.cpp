#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "engine/term/compare.hpp"
#include "engine/term/record.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/unify.hpp"

namespace resolvent {
namespace {

struct Terms : testing::Test {
  // f(T, T) nested, which unfolds to 2^depth leaves.
  Cell doubled(Cell term, int depth) {
    while (depth-- > 0) term = heap.make("f", {term, term});
    return term;
  }
  Cell cycle_of(std::initializer_list<Cell> items) {
    const Cell tail = heap.new_var();
    const Cell list = heap.make_list(items, tail);
    heap.bind(tail, list);
    return list;
  }

  MemoryAccount account;
  Symbols symbols{account};
  Heap heap{symbols, account};
};

TEST_F(Terms, EveryFloatKeepsItsBits) {
  EXPECT_TRUE(rc::check([this](std::uint64_t word) {
    const auto value = std::bit_cast<double>(mix(word));
    if (value != value) return;
    RC_ASSERT(std::bit_cast<std::uint64_t>(heap.float_value(heap.make_float(value))) == mix(word));
  }));
  EXPECT_TRUE(is_small_float(heap.make_float(0.0)));
  EXPECT_TRUE(is_small_float(heap.make_float(-1e18)));
}

TEST_F(Terms, AChildLayerSeesItsParentsAtomsAndKeepsItsOwn) {
  const Cell shared = symbols.intern("shared");
  Symbols child(symbols, account);
  EXPECT_EQ(child.intern("shared"), shared);
  EXPECT_EQ(child.text(child.intern("añ日")), "añ日");
  EXPECT_EQ(child.length(child.intern("añ日")), 3);
  EXPECT_EQ(symbols.find("añ日"), kNoCell);
  EXPECT_EQ(child.intern("is"), "is"_atom);
}

TEST_F(Terms, CyclicTermsUnifyCompareAndCopy) {
  const Cell once = cycle_of({small_int(1), small_int(2)});
  const Cell twice = cycle_of({small_int(1), small_int(2), small_int(1), small_int(2)});
  EXPECT_TRUE(unify(heap, once, twice));
  EXPECT_TRUE(identical(heap, once, copy_term(heap, twice)));
  EXPECT_FALSE(unify(heap, once, cycle_of({small_int(1)})));
  EXPECT_FALSE(is_acyclic(heap, once));
  EXPECT_TRUE(is_pair(list_shape(heap, twice).end));
}

TEST_F(Terms, SharedTermsCostTheirSizeNotTheirUnfolding) {
  const Cell term = doubled(heap.new_var(), 80);
  const Cell copy = copy_term(heap, term);
  EXPECT_TRUE(is_acyclic(heap, copy));
  EXPECT_EQ(term_variables(heap, heap.make_pair(term, copy)).size(), 2);
  EXPECT_TRUE(unify(heap, term, copy));
  EXPECT_TRUE(identical(heap, term, copy));
}

TEST_F(Terms, ACopyKeepsVariablesThatLiveInsideArguments) {
  const Cell inner = heap.make_skeleton(functor(heap.atom("g"), 2));
  const Cell copy = copy_term(heap, heap.make("f", {heap.arg(inner, 1), inner}));
  EXPECT_EQ(heap.arg(copy, 0), heap.arg(heap.arg(copy, 1), 1));
  EXPECT_NE(heap.arg(copy, 0), heap.arg(inner, 1));
  EXPECT_TRUE(is_var(heap.arg(inner, 1)));
}

TEST_F(Terms, AFailedAttemptLeavesNoBindingAndNoWakeup) {
  const Cell var = heap.new_attvar(heap.make("att"_atom, {kNil, kNil, kNil}));
  EXPECT_FALSE(try_unify(heap, heap.make_pair(var, kNil), heap.make_pair(kNil, small_int(1))));
  EXPECT_EQ(heap.deref(var), var);
  EXPECT_FALSE(heap.has_wakeups());
}

TEST_F(Terms, GrowthStopsAtTheLimit) {
  account.set_limit(account.used() + 10000);
  EXPECT_THROW(doubled(kNil, 1000), LimitReached);
  EXPECT_LE(account.used(), account.limit());
}

}  // namespace
}  // namespace resolvent
