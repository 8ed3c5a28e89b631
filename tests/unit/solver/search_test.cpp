// The concurrent engine, beyond what the behavioural suite and the random programs show.
#include <gmock/gmock.h>

#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"
#include "tests/support/workers.hpp"

namespace resolvent {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ParallelSearch : public testing::Test {
 protected:
  ParallelSearch() {
    std::string theory = R"(
      work(0) :- !.
      work(N) :- M is N - 1, work(M).
      slow(X) :- between(1, 300, X), work(20).
      risky(X) :- member(X, [1, 2, 3, 4]), work(50), ( X mod 2 =:= 0 -> throw(even(X)) ; true ).
    )";
    for (int row = 0; row < 1000; ++row) theory += "row(" + std::to_string(row) + ").\n";
    load(session, {.theory = theory});
  }

  Query solve(std::string_view goal, bool continue_on_error = false) {
    return session.solve(goal, {.concurrency = Concurrency{&workers, {}, continue_on_error, 10}});
  }

  // Both engines agree, and the concurrent one did share.
  void expect_shared(std::string_view goal) {
    const TranscriptOptions options{.workers = 3, .max_solutions = 2000};
    const Transcript expected = transcribe(session, goal, {.max_solutions = options.max_solutions});
    Query query = solve(goal);
    EXPECT_EQ(transcribe(session, query, options), expected) << goal;
    EXPECT_GT(query.statistics().steals, 1) << goal;
  }

  Workers workers{2};
  Session session{Program::built_in()};
};

TEST_F(ParallelSearch, SharesAndKeepsTheClassicOrder) {
  expect_shared("slow(X)");
  expect_shared("row(X), work(20)");
  expect_shared("findall(X-L, (slow(X), findall(Y, between(1, 3, Y), L)), All)");
  expect_shared("aggregate_all(count, slow(_), N)");
  expect_shared("aggregate_all(max(X), slow(X), N)");
  expect_shared("aggregate_all(sum(Y), (slow(X), (X < 5 -> Y is 0.1 / X ; Y = X)), N)");
  expect_shared("setof(X, slow(X), L)");
  expect_shared("forall(slow(X), X > 0)");
}

TEST_F(ParallelSearch, GoesOnAloneIfTheExecutorFails) {
  struct Failing final : Executor {
    bool has_idle_worker() const override { return true; }
    bool is_contended() const override { return false; }
    void submit(Task /*task*/) override {
      ++refusals;
      throw std::runtime_error("no thread");
    }
    int refusals = 0;
  } failing;
  Query query = session.solve("aggregate_all(count, slow(_), N)",
                              {.concurrency = Concurrency{&failing, {}, false, 10}});
  EXPECT_EQ(transcribe(session, query).front(), "N = 300");
  EXPECT_GT(failing.refusals, 0);
}

TEST_F(ParallelSearch, SharesTheBranchesOfLabeling) {
  load(session, {.theory = ":- use_module(library(clpfd))."});
  expect_shared("length(L, 5), L ins 1..5, all_different(L), labeling([ff], L), work(20)");
}

TEST_F(ParallelSearch, SpeculatesUnderCutsAndCatches) {
  expect_shared("once((slow(X), X > 200))");
  expect_shared("member(A, [a, b]), catch((slow(X), X > 250, throw(found(X))), found(Y), true)");
  expect_shared("slow(X), ( X > 280 -> ! ; X mod 50 =:= 0 )");
}

TEST_F(ParallelSearch, DrawsRandomNumbersInTheClassicOrder) {
  expect_shared("set_random(seed(7)), slow(X), X mod 40 =:= 0, R is random(1000)");
}

TEST_F(ParallelSearch, SaysWhyEffectsAreSequential) {
  Query query =
      solve("forall(between(1, 3, X), (work(50), assertz(seen(X)))), findall(S, seen(S), L)");
  ASSERT_EQ(transcribe(session, query).front(), "X = _A, S = _B, L = [1,2,3]");
  Query other = solve("assertz(seen(4))");
  ASSERT_EQ(other.run(), Progress::Solution);
  EXPECT_THAT(other.take_warnings(), ElementsAre(HasSubstr("side effects")));
}

TEST_F(ParallelSearch, AnErrorCanEndOnlyItsOwnBranch) {
  Query query = solve("risky(X)", true);
  EXPECT_THAT(transcribe(session, query), ElementsAre("X = 1", "throw: even(2)"));
  ASSERT_TRUE(query.is_open());
  EXPECT_THAT(transcribe(session, query), ElementsAre("X = 3", "throw: even(4)"));
}

TEST_F(ParallelSearch, AnEndlessBranchAheadHarmsNothing) {
  session.set_memory_limit(std::size_t{16} << 20);
  load(session, {.theory = "grow(L) :- grow([x|L]), work(0)."});
  Query query = solve("( work(20000), X = first ; grow([]) ), !");
  EXPECT_THAT(transcribe(session, query), ElementsAre("X = first"));
}

}  // namespace
}  // namespace resolvent
