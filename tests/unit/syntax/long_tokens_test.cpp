// However long a token is, the reader looks at the clock inside it.
#include <sys/mman.h>

#include "engine/syntax/characters.hpp"
#include "tests/unit/syntax/fixture.hpp"

namespace resolvent {
namespace {

// The deadline has passed, and code that scans on to the second half of a text crashes there.
class LongToken : public Syntax {
 public:
  static constexpr std::size_t kHalf = std::size_t{1} << 16;

  void SetUp() override {
    void* pages = mmap(nullptr, 2 * kHalf, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(pages, MAP_FAILED);
    bytes_ = static_cast<char*>(pages);
    ASSERT_EQ(mprotect(bytes_, kHalf, PROT_READ | PROT_WRITE), 0);
    heap.pace().begin({.deadline = Clock::now()});
  }
  void TearDown() override { munmap(bytes_, 2 * kHalf); }

  std::string_view endless(std::string_view start, std::string_view filler) {
    std::string text(start);
    while (text.size() < kHalf) text += filler;
    text.copy(bytes_, kHalf);
    return {bytes_, 2 * kHalf};
  }

 private:
  char* bytes_ = nullptr;
};

TEST_F(LongToken, OfEveryKindStopsAtTheDeadline) {
  for (const auto& [start, filler] : Rows{
           {"", "a"},   {"", "é"},   {"", "A"},     {"", "+"},      {"", " "},     {"%", "a"},
           {"", "%\n"}, {"/*", "a"}, {"#!", "a"},   {"", "1"},      {"0x", "f"},   {"1", "_1"},
           {"1_", " "}, {"1.", "0"}, {"1e", "0"},   {"'", "a"},     {"\"", "a"},   {"'", "\\n"},
           {"'", "''"}, {"'", "\n"}, {"'\\x", "0"}, {"'\\\n", " "}, {"'\\c", " "},
       }) {
    EXPECT_THROW(parsed(endless(start, filler)), LimitReached) << start << filler;
  }
}

TEST_F(LongToken, StopsAtTheDeadlineWhenItIsToBeWritten) {
  EXPECT_THROW(needs_quotes(heap, endless("", "a")), LimitReached);
  EXPECT_THROW(needs_quotes(heap, endless("", "+")), LimitReached);
  EXPECT_THROW(is_variable_name(heap, endless("", "A")), LimitReached);
}

TEST_F(LongToken, IsNotSearchedForANumberThatDoesNotStartIt) {
  EXPECT_EQ(parse_number(heap, endless("", "a"), flags, Layout::None), kNoCell);
}

TEST_F(Syntax, LongTokensAreWholeAcrossTheirPieces) {
  std::string name = "a";
  while (name.size() < 20'000) name += "é日";
  EXPECT_EQ(parsed("%" + name + "\n" + name), heap.atom(name));
  EXPECT_EQ(parsed("'" + name + "\\n'"), heap.atom(name + "\n"));
  const std::string digits(20'000, '7');
  EXPECT_EQ(rewritten(digits + "_" + digits), digits + digits);
}

}  // namespace
}  // namespace resolvent
