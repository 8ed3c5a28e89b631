#include <gmock/gmock.h>

#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Sessions : public testing::Test {
 protected:
  Transcript ask(std::string_view goal) { return transcribe(session_, goal); }

  bool only_declares(std::string theory) {
    Session session(built_in_);
    Query query =
        session.consult({.files = {{"f.pl", ":- write(hi)."}}, .theory = std::move(theory)});
    EXPECT_EQ(query.run(), Progress::Done);
    return query.only_declared();
  }

  Program built_in_ = Program::built_in();
  MemoryAccount budget_;
  Session session_{built_in_, {.budget = &budget_}};
};

static_assert(std::ranges::input_range<Solutions>);

TEST_F(Sessions, SolutionsComeOnDemand) {
  std::vector<std::int64_t> seen;
  for (const Solution& solution : Solutions(session_.solve("natural(N), write(N)"))) {
    seen.push_back(small_int_value(solution.bindings.at(0).value));
    if (seen.size() == 3) break;
  }
  EXPECT_THAT(seen, ElementsAre(0, 1, 2));
  EXPECT_EQ(session_.take_output(), "012");
  EXPECT_THROW(Solutions(session_.solve("throw(oops)")).begin(), QueryHalted);
}

TEST_F(Sessions, BindsVariablesByName) {
  Query query = session_.solve("Y = f(X, _Z)");
  EXPECT_TRUE(query.bind("X", query.heap().atom("a b")));
  EXPECT_TRUE(query.bind("_Z", small_int(1)));
  EXPECT_FALSE(query.bind("W", kNil));
  EXPECT_THAT(transcribe(session_, query), ElementsAre("Y = f('a b',1), X = 'a b'"));
}

TEST_F(Sessions, FactsJoinTheTheorysClauses) {
  const auto facts = [](FactSink& sink) {
    sink.declare("edge", 2);
    sink.add(std::array{sink.heap().atom("b"), sink.heap().make_string("c")});
    sink.declare("none", 1);
  };
  load(session_, {.theory = "edge(a, b).", .facts = facts});
  EXPECT_THAT(ask("edge(_, X), \\+ none(_)"), ElementsAre("X = b", "X = \"c\""));
}

TEST_F(Sessions, BadFactsUndoTheWholeLoad) {
  const auto facts = [](FactSink& sink) { sink.declare("atom", 1); };
  EXPECT_THROW(load(session_, {.theory = "p.", .facts = facts}), Refusal);
  EXPECT_THAT(ask("current_predicate(p/0)"), ElementsAre("false"));
}

TEST_F(Sessions, AnAbandonedLoadLeavesNothing) {
  {
    Query loading = session_.consult({.theory = "p. :- sleep(100)."});
    ASSERT_EQ(loading.run(), Progress::Sleeping);
  }
  EXPECT_THAT(ask("current_predicate(p/0)"), ElementsAre("false"));
}

TEST_F(Sessions, ALoadIsAllOrNothingWhereverMemoryRunsOut) {
  const Source source{.files = {{"f.pl", ":- module(f, [g/2]). g --> [a], g. r(a) => true."}},
                      .theory = "s(2). :- retract(d(1)), nb_setval(k, f(2)). d(2). :- consult(f)."};
  const char* goal = "s(S), d(D), nb_getval(k, f(K))";
  bool loaded = false;
  for (std::size_t room = 0; !loaded; room += 64) {
    session_ = Session(built_in_, {.budget = &budget_});
    ASSERT_EQ(budget_.used(), 0);
    load(session_, {.theory = ":- dynamic d/1. d(1). s(1). :- nb_setval(k, f(1))."});
    session_.set_memory_limit(budget_.used() + room);
    try {
      load(session_, source);
      loaded = true;
    } catch (const QueryHalted& halted) {
      ASSERT_EQ(halted.code(), Halt::Code::MemoryLimit);
    } catch (const LimitReached& reached) {
      ASSERT_EQ(reached.limit, Limit::Memory);
    }
    session_.set_memory_limit(MemoryAccount::kUnlimited);
    ASSERT_THAT(ask(goal), ElementsAre(loaded ? "S = 2, D = 2, K = 2" : "S = 1, D = 1, K = 1"));
  }
}

TEST_F(Sessions, ALoadIsUndoneWhenTheSharedBudgetIsSpent) {
  load(session_, {.theory = ":- dynamic d/1. :- forall(between(1, 5000, N), assertz(d(N)))."});
  budget_.set_limit(budget_.used() + 500'000);
  const Source source{.theory =
                          "d(0). :- repeat, flag(n, N, N + 1), "
                          "atom_concat(k, N, K), nb_setval(K, 1), fail."};
  EXPECT_THROW(load(session_, source), QueryHalted);
  budget_.set_limit(MemoryAccount::kUnlimited);
  EXPECT_THAT(ask("aggregate_all(count, d(_), N)"), ElementsAre("N = 5000"));
}

TEST_F(Sessions, MarkedAndUnendedTextLoadsLikeCleanText) {
  load(session_, {.theory = "\xEF\xBB\xBF#!/usr/bin/env swipl\r\np(1).\r\np(2)."});
  EXPECT_THAT(ask("p(X)"), ElementsAre("X = 1", "X = 2"));
  EXPECT_THROW(load(session_, {.theory = "p('\xFF')."}), Refusal);
  EXPECT_THROW(session_.solve("p('\xFF')"), Refusal);
}

TEST_F(Sessions, KnowsWhenALoadOnlyDeclared) {
  EXPECT_TRUE(
      only_declares(":- dynamic p/1, q/2. :- use_module(library(lists)), op(200, xfy, e). p(1)."));
  EXPECT_FALSE(only_declares(":- X is random(9), assertz(p(X))."));
  EXPECT_FALSE(only_declares(":- initialization(true)."));
  EXPECT_FALSE(only_declares(":- consult(f)."));
  EXPECT_FALSE(only_declares("table(_) :- write(hi). :- table(p)."));
}

TEST_F(Sessions, AHaltHasItsStack) {
  load(session_,
       {.theory = "outer :- inner(a), outer.\ninner(X) :- atom_length(X, _), _ is X, outer."});
  Query query = session_.solve("outer");
  ASSERT_EQ(query.run(), Progress::Halted);
  const std::vector<StackFrame>& stack = query.halt().stack;
  ASSERT_EQ(stack.size(), 2);
  EXPECT_EQ(stack[0].predicate, "inner/1");
  EXPECT_EQ(stack[0].source, "theory");
  EXPECT_EQ(stack[0].line, 2);
  EXPECT_EQ(stack[1].predicate, "outer/0");
  EXPECT_FALSE(query.is_open());
}

TEST_F(Sessions, AStackIsTrueWhereverMemoryRunsOut) {
  load(session_, {.theory = R"(
    :- dynamic uncompiled/1.
    uncompiled(X) :- compiled(X).
    compiled(X) :- Y is X - 1, Z is X * 2, ( uncompiled(Y), last(Y, Z) ; last(Z, Y) ).)"});
  const Program program = std::move(session_).freeze();
  for (std::size_t limit = 20'000; limit < 200'000; limit += 1'000) {
    session_ = Session(program, {.memory_limit = limit});
    Query query = session_.solve("uncompiled(-1000000000000000)");
    ASSERT_EQ(query.run(), Progress::Halted);
    for (const StackFrame& frame : query.halt().stack) {
      ASSERT_THAT(frame.predicate, AnyOf("uncompiled/1", "compiled/1")) << limit;
    }
  }
}

TEST_F(Sessions, TheNamesOfFilesCountAsMemory) {
  const std::string name(100'000, 'n');
  load(session_, {.files = {{name, ""}}});
  EXPECT_GT(budget_.used(), name.size());
}

TEST_F(Sessions, AFlagKeepsEveryFrameOfAProgramAlreadyCompiled) {
  load(session_, {.theory = "a :- b. b :- c. c :- throw(x)."});
  session_ = Session(std::move(session_).freeze());
  const auto frames = [&] {
    Query query = session_.solve("a");
    EXPECT_EQ(query.run(), Progress::Halted);
    return query.halt().stack.size();
  };
  EXPECT_EQ(frames(), 1);
  load(session_, {.flags = {{"last_call_optimization", "off"}}});
  EXPECT_EQ(frames(), 3);
}

TEST_F(Sessions, QueriesInEveryPhaseKeepTheirAtoms) {
  session_ = Session(built_in_, {.stress = true});
  session_.provide("ask", 1);
  Query unstarted = session_.solve("X = unstarted");
  Query raised = session_.solve("atom_concat(rai, sed, X), throw(X)");
  Query calling = session_.solve("atom_concat(call, ed, X), ask(X)");
  Query solved = session_.solve("atom_concat(sol, ved, X)");
  ASSERT_EQ(raised.run(), Progress::Halted);
  ASSERT_EQ(calling.run(), Progress::Calling);
  ASSERT_EQ(solved.run(), Progress::Solution);
  ask("forall(between(1, 20000, _N), atom_concat(waste_, _N, _))");
  EXPECT_EQ(raised.heap().atom_text(raised.halt().term), "raised");
  EXPECT_EQ(calling.heap().atom_text(calling.call().args.at(0)), "called");
  EXPECT_EQ(solved.heap().atom_text(solved.solution().bindings.at(0).value), "solved");
  EXPECT_THAT(transcribe(session_, unstarted), ElementsAre("X = unstarted"));
}

TEST_F(Sessions, ClosingOrCancellingRunsCleanupHandlers) {
  const char* goal = "setup_call_cleanup(true, member(_, [1, 2]), write(cleaned))";
  EXPECT_EQ(session_.solve(goal).run(), Progress::Solution);
  EXPECT_EQ(session_.take_output(), "cleaned");

  Query query = session_.solve(goal);
  ASSERT_EQ(query.run(), Progress::Solution);
  const std::atomic<bool> cancelled = true;
  ASSERT_EQ(query.run({.cancelled = &cancelled}), Progress::Halted);
  EXPECT_EQ(query.halt().code, Halt::Code::Cancelled);
  EXPECT_EQ(session_.take_output(), "cleaned");
}

TEST_F(Sessions, AProvidedPredicateWaitsForItsReply) {
  session_.provide("ask", 2);
  Query query = session_.solve("ask(key, X)");
  ASSERT_EQ(query.run(), Progress::Calling);
  ASSERT_EQ(query.run(), Progress::Calling);
  Heap& heap = query.heap();
  EXPECT_EQ(query.call().name, "ask");
  EXPECT_EQ(query.call().args.at(0), heap.atom("key"));
  const auto row = [&](const char* key, int value) {
    return heap.make_list(std::array{heap.atom(key), small_int(value)});
  };
  query.reply(heap.make_list(std::array{row("key", 1), row("other", 2), row("key", 3)}));
  EXPECT_THAT(transcribe(session_, query), ElementsAre("X = 1", "X = 3"));
  EXPECT_THROW(session_.provide("atom", 1), Refusal);
}

TEST_F(Sessions, AMalformedReplyIsAnException) {
  session_.provide("ask", 2);
  Query query = session_.solve("ask(key, _)");
  ASSERT_EQ(query.run(), Progress::Calling);
  query.reply(query.heap().make_list(std::array{kNil}));
  EXPECT_THAT(transcribe(session_, query), ElementsAre("error: domain_error(row_of_arguments,[])"));
}

TEST_F(Sessions, AnOpenQueryKeepsItsClausesAndAtoms) {
  ask("forall(between(1, 30, _N), (atom_concat(kept_, _N, _A), assertz(p(_A))))");
  Query open = session_.solve("p(X), atom_concat(_, '0', X)");
  ASSERT_EQ(open.run(), Progress::Solution);
  ask("retractall(p(_)), forall(between(1, 100000, _N), atom_concat(waste_, _N, _))");
  EXPECT_THAT(transcribe(session_, open), ElementsAre("X = kept_20", "X = kept_30"));
}

TEST_F(Sessions, ManySmallQueriesDoNotGrowASession) {
  for (int i = 0; i < 20000; ++i) {
    Query query = session_.solve("retractall(p(_)), assertz(p(atom_" + std::to_string(i) + "))");
    ASSERT_EQ(query.run(), Progress::Solution);
  }
  EXPECT_LT(budget_.used(), 600'000);
  session_ = Session(built_in_);
  EXPECT_EQ(budget_.used(), 0);
}

TEST_F(Sessions, UnusedAtomsDoNotGrowASession) {
  ask("forall(between(1, 500000, _N), atom_concat(waste_, _N, _))");
  EXPECT_LT(budget_.used(), 2'000'000);
}

TEST_F(Sessions, OnlyASeededProgramRepeatsItsDraws) {
  const auto draws_alike = [&](const char* theory) {
    Session loader(built_in_);
    load(loader, {.theory = theory});
    const Program program = std::move(loader).freeze();
    Session first(program);
    Session second(program);
    return transcribe(first, "X is random(1 << 59)") == transcribe(second, "X is random(1 << 59)");
  };
  EXPECT_TRUE(draws_alike(":- set_random(seed(1))."));
  EXPECT_FALSE(draws_alike(":- _ is random(10)."));
}

TEST_F(Sessions, WarningsAreBounded) {
  const Transcript lines = ask(
      "set_flag(unknown, warning), between(1, 5000, _N), atom_concat(p, _N, _Goal), call(_Goal)");
  EXPECT_LT(lines.size(), 300);
  EXPECT_THAT(lines.back(), HasSubstr("left out"));
}

}  // namespace
}  // namespace resolvent
