// Inputs whose size once cost far more than it had to.
#include <gtest/gtest.h>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/errors.hpp"
#include "engine/term/utf8.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using namespace std::chrono_literals;

struct LargeInput : testing::Test {
  Session session{Program::built_in()};
};

TEST_F(LargeInput, AGoalIsReadWithinItsDeadline) {
  const std::string goal = "true" + std::string(100'000, ' ');
  EXPECT_THROW(session.solve(goal, {}, {.deadline = Clock::now()}), LimitReached);
  const std::atomic<bool> cancelled = true;
  EXPECT_THROW(session.solve(goal, {}, {.cancelled = &cancelled}), LimitReached);
  EXPECT_EQ(session.solve(goal, {}, {.deadline = Clock::now() + 1h}).run(), Progress::Solution);
}

// Each of these quotes looks for its end in all the rest.
TEST_F(LargeInput, AGoalIsRefusedAtItsFirstFault) {
  std::string goal;
  while (goal.size() < 4'000'000) goal += "'\\";
  goal += "n";
  const Transcript refused{"refused: syntax", "fault: goal:1:1: This ' is never closed"};
  EXPECT_EQ(transcribe(session, goal), refused);
  transcribe(session, "char_conversion(x, y), set_prolog_flag(char_conversion, true)");
  EXPECT_EQ(transcribe(session, goal), refused);
}

TEST_F(LargeInput, EachOfManyVariablesIsBoundByName) {
  constexpr std::int64_t kCount = 200'000;
  std::string goal = "sum_list([0";
  for (std::int64_t i = 1; i <= kCount; ++i) goal += ",_V" + std::to_string(i);
  Query query = session.solve(goal + "], Sum)");
  for (std::int64_t i = kCount; i > 0; --i) {
    ASSERT_TRUE(query.bind("_V" + std::to_string(i), small_int(i)));
  }
  EXPECT_FALSE(query.bind("_V0", kNil));
  EXPECT_EQ(transcribe(session, query), Transcript{"Sum = 20000100000"});
}

TEST_F(LargeInput, WorkIsAffordedOnlyIfItEndsNearTheDeadline) {
  Query query = session.solve("true");
  Heap& heap = query.heap();
  heap.pace().begin({.deadline = Clock::now() + 1h});
  EXPECT_NO_THROW(afford(heap, 30min));
  EXPECT_THROW(afford(heap, 61min), LimitReached);
}

TEST_F(LargeInput, AnArityDoesNotWrapAround) {
  Query query = session.solve("true");
  const std::vector<Cell> arguments(kMaxArity + 1);
  EXPECT_THROW(query.heap().make("true"_atom, arguments), PrologError);
}

TEST_F(LargeInput, ALongFileNameIsRefused) {
  for (const std::string use : {"consult(_F)", "open(_F, write, _)"}) {
    EXPECT_EQ(transcribe(session, "format(atom(_F), '~*c', [5000, 0'/]), " + use),
              Transcript{"error: representation_error(max_path_length)"});
  }
}

TEST_F(LargeInput, LongTextsAndListsAreWholeAcrossTheirPieces) {
  EXPECT_EQ(transcribe(session,
                       "format(atom(_A), ' ~*c\\n', [70000, 0'€]), term_to_atom(_A, _Q), "
                       "term_to_atom(_B, _Q), _A == _B, atom_codes(_Q, _Codes), length(_Codes, N), "
                       "last(_Codes, Last)"),
            Transcript{"N = 70005, Last = 39"});
}

// Its code would list each variable at each call.
TEST_F(LargeInput, AClauseWithManyVariablesAcrossManyCallsRunsUncompiled) {
  std::string variables = "_V0";
  for (int i = 1; i < 500; ++i) variables += ",_V" + std::to_string(i);
  std::string theory = "q. r(_). p :- r([" + variables + "])";
  for (int i = 0; i < 5000; ++i) theory += ",q";
  ASSERT_EQ(transcribe_load(session, {.theory = theory + ",r([" + variables + "])."}),
            Transcript{});
  session.set_memory_limit(std::size_t{8} << 20);
  EXPECT_EQ(transcribe(session, "p, X = 1"), Transcript{"X = 1"});
}

TEST(CountCodes, CountsAtEveryAlignment) {
  std::string text = "é€😀é€😀";
  for (std::size_t count = 6; count < 30; ++count, text.insert(0, "a")) {
    EXPECT_EQ(count_codes(text), count);
  }
}

}  // namespace
}  // namespace resolvent
