// Hash tables and clause tables keep to the deadline, whatever their size and their keys.
#include <gtest/gtest.h>

#include "engine/database/clause_cursor.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

struct LargeTable : testing::Test {
  LargeTable() { late.begin({.deadline = Clock::now()}); }

  void add_fact(Cell argument) {
    table.add(heap, heap.make("p", {argument}), "true"_atom, Position::Last, 0);
  }

  MemoryAccount account;
  Symbols symbols{account};
  Heap heap{symbols, account};
  ClauseTable table{1, account, 0};
  Pace late;
};

TEST_F(LargeTable, OfAtomsStopsGrowingAtTheDeadlineAndLosesNone) {
  const auto name = [](int number) { return "a" + std::to_string(number); };
  heap.pace() = late;
  int count = 0;
  const auto fill = [&] {
    for (; count < 200'000; ++count) heap.atom(name(count));
  };
  EXPECT_THROW(fill(), LimitReached);
  EXPECT_EQ(symbols.find(name(count)), kNoCell);
  symbols.intern(name(count));
  EXPECT_THROW(symbols.sweep(std::vector<bool>(symbols.end_id()), late), LimitReached);
  for (; count >= 0; --count) ASSERT_EQ(symbols.text(symbols.find(name(count))), name(count));
}

TEST_F(LargeTable, OfAtomsTakesNoHugeTextAfterTheDeadline) {
  heap.pace() = late;
  EXPECT_THROW(heap.atom(std::string(std::size_t{32} << 20, 'a')), LimitReached);
}

TEST_F(LargeTable, OfKeysStopsGrowingAtTheDeadlineAndLosesNone) {
  ClauseIndex index(1, account);
  Row count = 0;
  const auto fill = [&] {
    for (; count < 200'000; ++count) {
      index.reserve(count + 1, late);
      index.add(count, count + 1, Position::Last);
    }
  };
  EXPECT_THROW(fill(), LimitReached);
  for (Row row = 0; row < count; ++row) ASSERT_EQ(index.first(row + 1), row);
}

TEST_F(LargeTable, ScattersKeysThatWerePreparedToCrowd) {
  constexpr Row kCount = 20'000;
  const auto key_of = [](Row row) { return (row + 1) << 16; };
  ClauseIndex index(1, account);
  for (Row row = 0; row < kCount; ++row) {
    index.reserve(row + 1, heap.pace());
    index.add(row, key_of(row), Position::Last);
  }
  EXPECT_LT(index.longest_probe(), kCount / 10);
  for (Row row = 0; row < kCount; ++row) ASSERT_EQ(index.first(key_of(row)), row);
  EXPECT_EQ(index.first(key_of(kCount)), kNoRow);
}

TEST_F(LargeTable, OfClausesIsNotCompactedAfterTheDeadline) {
  for (int i = 0; i < 20'000; ++i) add_fact(small_int(i));
  EXPECT_THROW(table.copy(table.version(), account, late), LimitReached);
  EXPECT_EQ(table.copy(table.version(), account, heap.pace())->size(), 20'000U);
}

TEST_F(LargeTable, ThatGrowsInOneStepIsAffordedOnlyWhenFull) {
  struct Sizes {
    std::size_t entries;
    std::size_t size() const { return entries; }
    static std::size_t max_load() { return 10'000'000; }
  };
  EXPECT_NO_THROW(afford_entry(late, Sizes{9'999'999}));
  EXPECT_THROW(afford_entry(late, Sizes{10'000'000}), LimitReached);
}

TEST_F(LargeTable, ReportsTheWorkOfHashingALongKey) {
  for (int i = 0; i < 100; ++i) add_fact(small_int(i));
  const Cell key = heap.make_string(std::string(1'000'000, 'a'));
  EXPECT_TRUE(ClauseCursor(table, heap, &key).at_end());
  heap.pace() = late;
  EXPECT_THROW(ClauseCursor(table, heap, &key), LimitReached);
}

// Under mix() alone, all these terms f(N) would have one key.
TEST_F(LargeTable, TellsApartKeysThatWerePreparedToCollide) {
  std::uint64_t inverse = 1;
  for (int step = 0; step < 6; ++step) inverse *= 2 - mix(1) * inverse;
  const std::uint64_t start = mix(bits(functor("f"_atom, 1)));
  std::vector<Cell> keys;
  for (std::uint64_t hash = std::uint64_t{7} << 32; keys.size() < 500; ++hash) {
    const Cell number{((hash * inverse) ^ (hash * inverse >> 32)) - start};
    if (!is_small_int(number)) continue;
    ASSERT_EQ(mix(start + bits(number)) >> 32, 7U);
    add_fact(keys.emplace_back(heap.make("f"_atom, {number})));
  }
  std::size_t candidates = 0;
  for (const Cell& key : keys) {
    for (ClauseCursor cursor(table, heap, &key); !cursor.at_end(); ++candidates) {
      cursor.take(heap, &key);
    }
  }
  EXPECT_GE(candidates, keys.size());
  EXPECT_LT(candidates, 2 * keys.size());
}

}  // namespace
}  // namespace resolvent
