#include <gtest/gtest.h>

#include "engine/library/clpfd/variable.hpp"

namespace resolvent::fd {
namespace {

// Snapshots of format 1 hold a wide domain in this form.
TEST(ClpfdVariable, ReadsAndChangesARangeArray) {
  MemoryAccount account;
  Symbols symbols(account);
  Heap heap(symbols, account);
  const Cell ranges = heap.make("r"_atom, {Bound::kInf, small_int(4), small_int(6), small_int(9),
                                           small_int(9000), Bound::kSup});
  const Variable variable(
      heap, heap.make("v"_atom, {small_int(1), small_int(9001), ranges, kNil, kNil, kNil}));
  EXPECT_EQ(variable.size().small(), 10);
  EXPECT_EQ(variable.next_member({heap, 10}).small(), 9000);
  EXPECT_FALSE(variable.remove_value({heap, 5}));
  EXPECT_TRUE(variable.remove_value({heap, 6}));
  EXPECT_EQ(variable.previous_member({heap, 6}).small(), 4);
}

}  // namespace
}  // namespace resolvent::fd
