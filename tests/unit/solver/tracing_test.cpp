#include <gmock/gmock.h>

#include <map>

#include "engine/database/flags.hpp"
#include "engine/solver/query/transitions.hpp"
#include "engine/solver/solutions.hpp"
#include "engine/syntax/writer.hpp"
#include "tests/support/edges.hpp"

namespace resolvent {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

constexpr const char* kTheory = R"(p(1).
p(2).
q(X) :- p(X), X > 1.
r(X, Y) :- q(X), ( Y = a ; Y = b ).
deep(X) :- inner(X), true.
inner(X) :- throw(X).
count(0) :- !.
count(N) :- M is N - 1, call(count, M).
spin :- between(1, inf, _), fail.
outer :- spin, p(_).
:- dynamic d/1, e/1.
d(0).
d(X) :- e(X), true.
e(X) :- _ is X + 1.
only(a) => true.
:- table path/1.
path(X) :- path(X).
path(X) :- p(X).
)";

class States : public testing::Test {
 protected:
  explicit States(const NamedTexts& flags = {}) {
    load(session_, {.flags = flags, .theory = kTheory});
  }

  // Every variable is written as "_".
  std::string text(Query& query, Cell term) const {
    std::string out;
    if (term == kNoCell) return out;
    write_term(query.heap(), session_.operators(), term,
               {.quoted = true, .name_variable = [](Cell) { return std::string_view("_"); }}, out);
    return out;
  }
  std::string text(Query& query, const Frame& frame) const {
    std::string out = frame.goal != kNoCell ? text(query, frame.goal) : frame.place.predicate;
    if (frame.place.line != 0)
      out += " #" + std::to_string(frame.place.clause) + " @" + std::to_string(frame.place.line);
    for (const auto& [name, value] : frame.variables)
      out.append(" ").append(name).append("=").append(text(query, value));
    return out;
  }
  Lines frames(Query& query) const {
    Lines lines;
    for (const Frame& frame : query.inspect().frames) lines.push_back(text(query, frame));
    return lines;
  }
  Lines choices(Query& query) const {
    constexpr std::array kKinds{"clauses ", "branch ", "primitive "};
    Lines lines;
    for (const auto& [kind, frame] : query.inspect().choice_points) {
      lines.push_back(kKinds.at(static_cast<std::size_t>(kind)) + text(query, frame));
    }
    return lines;
  }
  // Each state by its capitals, with its depth and its goal.
  Lines trace(std::string_view goal) {
    Transitions range(session_.solve(goal, {.trace = true}));
    Lines lines;
    for (const Transition& step : range) {
      std::string line(state_name(step.state));
      if (line.contains("Selection") || line.contains("Execution")) {
        std::erase_if(line, [](char c) { return c >= 'a'; });
      }
      line += " " + std::to_string(step.depth) + (step.proved ? " proved" : "");
      lines.push_back(step.goal == kNoCell ? line : line + " " + text(range.query(), step.goal));
    }
    return lines;
  }
  Lines proof(std::string_view goal) {
    Query query = session_.solve(goal, {.explain = true});
    EXPECT_EQ(run_blocking(query), Progress::Solution);
    Lines lines;
    const Proof proof = query.proof();
    for (const Frame& node : proof.nodes)
      lines.push_back(std::string(node.depth, ' ') + text(query, node));
    return lines;
  }
  Lines stack(std::string_view goal, const QueryOptions& options = {}) {
    Query query = session_.solve(goal, options);
    query.set_stepping(false);
    EXPECT_EQ(run_blocking(query), Progress::Halted);
    Lines lines;
    for (const StackFrame& frame : query.halt().stack)
      lines.push_back(text(query, Frame{.place = frame}));
    return lines;
  }

  Session session_{Program::built_in()};
};

TEST_F(States, TheEngineHasExactlyTheDocumentedEdges) {
  for (int from = 0; from <= static_cast<int>(State::Halt); ++from) {
    for (int to = 0; to <= static_cast<int>(State::Halt); ++to) {
      const auto a = static_cast<State>(from);
      const auto b = static_cast<State>(to);
      EXPECT_EQ(is_edge(a, b), is_documented_edge(state_name(a), state_name(b))) << from << to;
    }
  }
}

TEST_F(States, ARuleBacktracksIntoItsNextClause) {
  EXPECT_EQ(trace("q(X)"),
            (Lines{"Init 0 q(_)",      "GS 0 q(_)",        "PS 0 q(_)", "RS 0 q(_)",
                   "RE 1 q(_)",        "GS 1 p(_)",        "PS 1 p(_)", "RS 1 p(_)",
                   "RE 2 p(_)",        "GS 2 proved p(1)", "GS 1 1>1",  "PS 1 1>1",
                   "PE 2 1>1",         "Backtracking 2",   "RE 2 p(_)", "GS 2 proved p(2)",
                   "GS 1 2>1",         "PS 1 2>1",         "PE 2 2>1",  "GS 2 proved 2>1",
                   "GS 1 proved q(2)", "GS 0 proved q(2)", "End 0 q(2)"}));
}

TEST_F(States, EndLeadsBackToADisjunction) {
  EXPECT_EQ(
      trace("true ; fail"),
      (Lines{"Init 0 true;fail", "GS 0 true;fail", "PS 0 true;fail", "RS 0 true;fail", "GS 0 true",
             "PS 0 true", "RS 0 true", "GS 0 proved true;fail", "End 0 true;fail", "Backtracking 0",
             "GS 0 fail", "PS 0 fail", "RS 0 fail", "Backtracking 0", "End 0"}));
}

// The last states of each trace.
TEST_F(States, EachKindOfEndingTakesItsEdge) {
  const std::map<std::string, Lines> endings{
      {"deep(x)",
       {"PE 3 throw(x)", "Exception 3 throw(x)", "Exception 2 inner(x)", "Exception 1 deep(x)",
        "Exception 0 deep(x)", "Halt 0"}},
      {"catch(nope, _, halt)",
       {"RS 1 nope", "Exception 1 nope", "GS 1 halt", "PS 1 halt", "PE 2 halt", "End 2"}},
      {"call(1)", {"PS 0 call(1)", "Exception 0 call(1)", "Halt 0"}},
      {"only(b)", {"RE 1 only(b)", "Exception 1 only(b)", "Exception 0 only(b)", "Halt 0"}},
      {"halt(3)", {"PE 1 halt(3)", "Halt 0"}},
      {"p(3)", {"RS 0 p(3)", "Backtracking 0", "End 0"}},
      {"member(X, [a,b])",
       {"Backtracking 0", "PE 1 member(b,[a,b])", "GS 1 proved member(b,[a,b])",
        "GS 0 proved member(b,[a,b])", "End 0 member(b,[a,b])"}},
  };
  for (const auto& [goal, ending] : endings) {
    const Lines lines = trace(goal);
    ASSERT_GE(lines.size(), ending.size()) << goal;
    EXPECT_EQ(Lines(lines.end() - std::ssize(ending), lines.end()), ending) << goal;
  }
}

TEST_F(States, ATracedLoopRunsInConstantSpace) {
  session_.set_memory_limit(std::size_t{4} << 20);
  Query query = session_.solve("count(100000)", {.trace = true});
  query.set_stepping(false);
  EXPECT_EQ(run_blocking(query), Progress::Solution);
  EXPECT_GT(query.transition().step, 1'000'000U);
}

TEST_F(States, LargeAndCyclicGoalsAreCutShort) {
  for (const char* goal : {"X = f(X), p(_)", "numlist(1, 9999, _)", "_ is 7 ** 9999"}) {
    const std::string last = trace(goal).back();
    EXPECT_THAT(last, HasSubstr("...")) << goal;
    EXPECT_LT(last.size(), 2000U) << goal;
  }
}

TEST_F(States, AProofNamesEachClause) {
  EXPECT_EQ(proof("r(X, b)"),
            (Lines{"r(2,b)", " r(2,b) #1 @4", "  q(2) #1 @3", "   p(2) #2 @2", "   2>1", "  b=b"}));
}

TEST_F(States, AProofGoesThroughControl) {
  const std::map<std::string, Lines> proofs{
      {"findall(X, p(X), L)", {" findall(_,p(_),[1,2])", "  p(1) #1 @1", "  p(2) #2 @2"}},
      {"\\+ (p(X), X > 2)", {" \\+ (p(_),_>2)"}},
      {"catch((p(X), deep(X)), Y, p(Y))", {" catch((p(_),deep(_)),1,p(1))", "  p(1) #1 @1"}},
      {"call(p, 2)", {" p(2) #2 @2"}},
      {"maplist(p, [2,1])", {" maplist(p,[2,1])", "  p(2) #2 @2", "  p(1) #1 @1"}},
      {"asserta(d(a)), d(0)", {" asserta(d(a))", " d(0) #2 @12"}},
      {"path(1)", {" path(1)"}},
  };
  for (const auto& [goal, steps] : proofs) {
    const Lines lines = proof(goal);
    EXPECT_EQ(Lines(lines.begin() + 1, lines.end()), steps) << goal;
  }
}

TEST_F(States, AnUntracedQueryShowsItsSites) {
  Query query = session_.solve("p(_), r(X, Y)");
  EXPECT_EQ(query.inspect().now.state, State::Init);
  ASSERT_EQ(run_blocking(query), Progress::Solution);
  EXPECT_EQ(query.inspect().now.state, State::End);
  EXPECT_THAT(choices(query), ElementsAre("branch r/2 #1 @4", "clauses p(1) #1 @1"));

  Query running = session_.solve("outer");
  ASSERT_EQ(running.run({.calls = 100}), Progress::Paused);
  EXPECT_THAT(frames(running), ElementsAre("spin/0 #1 @9", "outer/0 #1 @10"));
  EXPECT_EQ(running.inspect().now.depth, 2U);
}

TEST_F(States, UncompiledRulesAreInAnErrorsStack) {
  EXPECT_EQ(stack("d(a)"), (Lines{"e/1 #1 @14", "d/1 #2 @13"}));
}

TEST_F(States, ATracedErrorHasTheUntracedStack) {
  for (const char* goal : {"d(a)", "q(_), inner(x)", "r(_, _), catch(e(a), other, true)"}) {
    EXPECT_EQ(stack(goal, {.trace = true}), stack(goal)) << goal;
  }
}

class TrackedStates : public States {
 protected:
  TrackedStates() : States({{"track_variables", "on"}}) {}
};

TEST_F(TrackedStates, FramesShowTheirVariables) {
  Transitions range(session_.solve("r(A, B)", {.trace = true}));
  auto step = range.begin();
  while (step->state != State::PrimitiveExecution) ++step;
  EXPECT_THAT(frames(range.query()),
              ElementsAre("1>1", "q(1) #1 @3 X=1", "r(1,_) #1 @4 X=1 Y=_", "r(1,_) A=1 B=_"));
  EXPECT_THAT(choices(range.query()), ElementsAre("clauses p(1) #1 @1"));
}

TEST_F(TrackedStates, TheFlagAloneKeepsGoals) {
  Query query = session_.solve("r(A, B)");
  ASSERT_EQ(run_blocking(query), Progress::Solution);
  EXPECT_THAT(choices(query), ElementsAre("branch r(2,a) #1 @4 X=2 Y=a"));
}

}  // namespace
}  // namespace resolvent
