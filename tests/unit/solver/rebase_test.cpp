#include "engine/solver/session/rebase.hpp"

#include <gmock/gmock.h>

#include <random>

#include "engine/machine/library.hpp"
#include "engine/solver/session/program_delta.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using testing::ElementsAre;

class Rebase : public testing::Test {
 protected:
  static const Program& get_built_in() {
    static const Program kBuiltIn = Program::built_in();
    return kBuiltIn;
  }

  static Program make_program(std::string theory, const Program& parent = get_built_in()) {
    Session session(parent);
    load(session, {.theory = std::move(theory)});
    return std::move(session).freeze();
  }

  void open_session(std::string theory) {
    program_ = make_program(std::move(theory));
    session_ = Session(program_, options_);
  }

  void rebase_onto(Program program) {
    program_ = std::move(program);
    session_ = rebase_session(session_, program_, options_);
  }

  // Rebases onto one more layer, made by running `goal` as a directive.
  void update_program(const std::string& goal) {
    rebase_onto(make_program(":- " + goal + ".", program_));
  }

  void run_goal(const std::string& goal) {
    const Transcript lines = solve("once((" + goal + ")), Outcome = succeeded");
    ASSERT_THAT(lines, ElementsAre(testing::EndsWith("Outcome = succeeded"))) << goal;
  }
  Transcript solve(std::string_view goal) { return transcribe(session_, goal); }

  // Starts `goal`, rebases onto `theory` after its first solution, and resumes it with forwarding.
  Transcript resume_after_rebase(const std::string& goal, std::string theory) {
    Session old = session_;
    Query query = old.solve(goal);
    EXPECT_EQ(query.run(), Progress::Solution);
    rebase_onto(make_program(std::move(theory)));
    forward_changes(old, &session_);
    Transcript lines = transcribe(old, query);
    forward_changes(old, nullptr);
    return lines;
  }

  MemoryAccount budget_;
  SessionOptions options_{.budget = &budget_, .is_rebasable = true};
  Program program_ = get_built_in();
  Session session_{program_, options_};
};

TEST_F(Rebase, AnUnchangedSessionStaysEmpty) {
  open_session(":- dynamic p/1. p(1). :- op(200, xfy, ~>), nb_setval(k, f(1)).");
  run_goal("p(1)");
  update_program("retract(p(1)), assertz(p(2))");
  EXPECT_TRUE(session_.is_empty());
  EXPECT_THAT(solve("p(X)"), ElementsAre("X = 2"));
}

TEST_F(Rebase, ARevokedFactIsGoneWhateverTheSessionDidToItsPredicate) {
  for (const int row_count : {3, 300}) {
    for (const char* change :
         {"assertz(allowed(own))", "retract(allowed(2))", "discontiguous(allowed/1)",
          "forall(between(1, 999, _), (assertz(allowed(own)), retract(allowed(own))))",
          "assertz(append(a, b, c))", "set_prolog_flag(last_call_optimization, off)"}) {
      open_session(":- dynamic allowed/1. may(X) :- allowed(X). :- forall(between(1, " +
                   std::to_string(row_count) + ", N), assertz(allowed(N))).");
      run_goal(std::string("may(1), ") + change);
      update_program("retract(allowed(1))");
      EXPECT_THAT(solve("may(1)"), ElementsAre("false")) << change;
      rebase_onto(make_program("may(X) :- allowed(X). :- dynamic allowed/1. allowed(1)."));
      EXPECT_THAT(solve("may(X), integer(X)"), ElementsAre("X = 1")) << change;
    }
  }
}

TEST_F(Rebase, RetractionsApplyByContentOneForOne) {
  open_session(":- dynamic p/1. p(f(a)). p(f(a)). p(\"b\"). p(X) :- q(X, X).");
  run_goal("once(retract(p(f(a)))), retract((p(X) :- q(X, X)))");
  rebase_onto(make_program(
      ":- dynamic p/1. z. p(Y) :- q(Y, _). p(Y) :- q(Y, Y). p(f(a)). p(f(a)). p(f(a))."));
  EXPECT_THAT(solve("clause(p(X), B)"),
              ElementsAre("X = _A, B = q(_A,_B)", "X = f(a), B = true", "X = f(a), B = true"));
}

TEST_F(Rebase, RetractallLeavesLaterFactsVisible) {
  open_session(":- dynamic p/1. p(1). p(2).");
  run_goal("retractall(p(_)), asserta(p(own))");
  update_program("assertz(unrelated)");
  EXPECT_THAT(solve("p(X)"), ElementsAre("X = own"));
  update_program("assertz(p(3))");
  EXPECT_THAT(solve("p(X)"), ElementsAre("X = own", "X = 3"));
}

TEST_F(Rebase, TheSessionsDefinitionsStay) {
  open_session("q(X) :- p(X). p(old). r(old). :- dynamic d/1. d(1). :- multifile m/1. m(old).");
  load(session_, {.theory = "p(own). s(X) :- r(X). m(own). :- abolish(d/1)."});
  for (int version = 0; version < 2; ++version) {
    rebase_onto(
        make_program("r(new). p(new). q(f(X)) :- p(X). s(new). :- dynamic d/1. d(2). :- multifile "
                     "m/1. m(new)."));
    EXPECT_THAT(solve("q(X), s(Y), findall(M, m(M), Z)"),
                ElementsAre("X = f(own), Y = new, M = _A, Z = [new,own]"));
    EXPECT_THAT(solve("current_predicate(d/1)"), ElementsAre("false"));
  }
}

TEST_F(Rebase, TheNewProgramsDeclarationsApply) {
  open_session(":- multifile p/1. p(1).");
  load(session_, {.theory = "p(2)."});
  rebase_onto(make_program(":- multifile p/1. :- table p/1. p(X) :- p(X)."));
  EXPECT_THAT(solve("p(X)"), ElementsAre("X = 2"));
}

TEST_F(Rebase, LiftedLambdasOfTheSessionAndTheProgramStayApart) {
  load(session_, {.theory = "p(L) :- maplist([X, Y]>>(Y is X + 1), [1], L)."});
  rebase_onto(make_program("q(L) :- maplist([X, Y]>>(Y is X + 2), [1], L)."));
  EXPECT_THAT(solve("p(P), q(Q)"), ElementsAre("P = [2], Q = [3]"));
}

TEST_F(Rebase, ClauseReferencesSurvive) {
  open_session(":- dynamic p/1. p(1).");
  run_goal("assertz(p(own), R), nb_setval(reference, R)");
  update_program("assertz(p(2))");
  run_goal("nb_getval(reference, R), erase(R)");
  EXPECT_THAT(solve("p(X)"), ElementsAre("X = 1", "X = 2"));
}

TEST_F(Rebase, SettingsAreMergedOneByOne) {
  open_session(":- op(200, xfy, gone), op(200, xfy, was), nb_setval(a, 1), nb_setval(b, 1).");
  load(session_, {.files = {{"own.pl", "own(file)."}}});
  run_goal(
      "op(700, xfx, own), op(0, xfy, gone), set_prolog_flag(double_quotes, atom), "
      "nb_setval(a, term(own, \"text\", 1.0e100)), nb_delete(b), flag(count, _, 7)");
  rebase_onto(
      make_program(":- op(200, xfy, gone), op(300, xfy, new), nb_setval(b, 2), nb_setval(c, 2), "
                   "set_prolog_flag(unknown, fail)."));
  EXPECT_THAT(solve("member(O, [gone, was, own, new]), current_op(_, _, O)"),
              ElementsAre("O = own", "O = new"));
  EXPECT_THAT(solve("nb_getval(a, A), \\+ nb_current(b, _), nb_getval(c, C), flag(count, N, N)"),
              ElementsAre("A = term(own,\"text\",1.0e+100), C = 2, N = 7"));
  EXPECT_THAT(solve("atom(\"x\"), \\+ undefined_predicate, consult(own), own(X)"),
              ElementsAre("X = file"));
}

TEST_F(Rebase, UntrustedTextStaysTextWhenOnlyTheOldProgramRecordedIt) {
  Session author(get_built_in());
  load(author, {.facts = [](FactSink& sink) {
         sink.declare("score", 1);
         const Cell text = sink.heap().atom("inf");
         sink.mark_as_text(text);
         sink.add(std::array{text});
       }});
  session_ = Session(std::move(author).freeze(), options_);
  run_goal("score(S), assertz(copy(S))");
  rebase_onto(make_program("p."));
  EXPECT_THAT(solve("copy(S), S > 650"), ElementsAre(testing::StartsWith("error: type_error")));
}

TEST_F(Rebase, StreamsFilesAndForeignCodeAreCopied) {
  auto library = std::make_shared<Library>("extra");
  library->clauses("extra(1).");
  session_.load_library(library);
  session_.provide("ask", 1);
  session_.set_input("first. second.");
  run_goal("read(first), open(log, write, S, [alias(log)]), write(S, 'a(')");
  rebase_onto(make_program("ask(1)."));
  EXPECT_THAT(solve("write(log, 'b).'), close(log), see(log), read(X), seen, read(Y), extra(Z)"),
              ElementsAre("X = a(b), Y = second, Z = 1"));
  EXPECT_EQ(session_.solve("ask(X)").run(), Progress::Calling);
}

TEST_F(Rebase, TheResultHoldsNothingOfTheOldSession) {
  load(session_, {.files = {{"f.pl", "f."}}, .theory = "s(1). :- op(200, xfy, ~>)."});
  run_goal("assertz(d(x)), nb_setval(k, f(x)), tell(out), write(x), told");
  rebase_onto(make_program("p."));
  const std::size_t used = budget_.used();
  for (int i = 0; i < 5; ++i) rebase_onto(make_program("p."));
  EXPECT_EQ(budget_.used(), used);
}

TEST_F(Rebase, ALimitLeavesTheOldSessionUsable) {
  run_goal("forall(between(1, 5000, N), assertz(p(N)))");
  EXPECT_THROW(rebase_session(session_, make_program("q."), {.memory_limit = 20'000}),
               LimitReached);
  EXPECT_THAT(solve("aggregate_all(count, p(_), N)"), ElementsAre("N = 5000"));
}

TEST_F(Rebase, AnOpenQueryKeepsItsVersionAndForwardsItsChanges) {
  open_session(":- dynamic p/1. p(old). p(both). p(both).");
  EXPECT_THAT(resume_after_rebase(
                  "true ; retract(p(old)), once(retract(p(both))), assertz(p(f(own, _))), "
                  "op(200, xfy, own), set_prolog_flag(occurs_check, true), nb_setval(k, g(own)), "
                  "tell(out), write('written.'), told, \\+ p(new)",
                  ":- dynamic p/1. p(new). p(both). p(both)."),
              ElementsAre("true"));
  EXPECT_THAT(solve("p(X)"), ElementsAre("X = new", "X = both", "X = f(own,_A)"));
  EXPECT_THAT(solve("X = (a own b), \\+ _Y = f(_Y), nb_getval(k, K), see(out), read(F), seen"),
              ElementsAre("X = a own b, K = g(own), F = written"));
}

TEST_F(Rebase, AnErrorInTheTargetIsRaisedInTheForwardingQuery) {
  EXPECT_THAT(resume_after_rebase("true ; assertz(rule(1))", "rule(2)."),
              ElementsAre("error: permission_error(modify,static_procedure,rule/1)"));
  EXPECT_THAT(solve("rule(X)"), ElementsAre("X = 2"));
}

TEST_F(Rebase, AForwardedLoadIsAllOrNothing) {
  load(session_, {.files = {{"good.pl", "good."}, {"bad.pl", "bad. :- halt(1)."}}});
  EXPECT_THAT(resume_after_rebase("true ; consult(good), consult(bad)", "p."),
              ElementsAre("halt: 1"));
  EXPECT_THAT(solve("good, \\+ current_predicate(bad/0)"), ElementsAre("true"));
}

TEST_F(Rebase, ForwardingStops) {
  Session old = session_;
  rebase_onto(make_program("p."));
  forward_changes(old, &session_);
  transcribe(old, "assertz(q(1))");
  forward_changes(old, nullptr);
  transcribe(old, "assertz(q(2))");
  EXPECT_THAT(solve("q(X)"), ElementsAre("X = 1"));
}

// The rows of p/1. Equal rows of the program are interchangeable, so those are compared sorted.
class RebaseModel {
 public:
  std::vector<std::string> program_rows;
  std::vector<std::string> retracted_rows;
  std::vector<std::string> own_rows;

  // A retraction lapses once the program has no row left for it.
  std::vector<std::string> get_visible_program_rows() {
    std::vector<std::string> rows = program_rows;
    std::erase_if(retracted_rows, [&](const std::string& row) { return !erase_first(rows, row); });
    return rows;
  }

  static bool erase_first(std::vector<std::string>& rows, const std::string& row) {
    const auto found = std::ranges::find(rows, row);
    if (found == rows.end()) return false;
    rows.erase(found);
    return true;
  }
};

std::string join_rows(const std::vector<std::string>& rows) {
  std::string text;
  for (const std::string& row : rows) text += (text.empty() ? "" : ",") + row;
  return "[" + text + "]";
}

TEST_F(Rebase, AgreesWithAModelUnderRandomOperations) {
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    const std::size_t value_count = seed % 2 == 0 ? 6 : 60;
    const auto draw_row = [&](const char* name) {
      return std::string(name) + "(v" + std::to_string(random() % value_count) + ")";
    };
    RebaseModel model;
    const auto draw_theory = [&] {
      model.program_rows.resize(random() % (seed % 3 == 0 ? 120 : 12));
      std::string theory = ":- dynamic p/1. ";
      for (std::string& row : model.program_rows) theory += "p(" + (row = draw_row("row")) + "). ";
      return theory;
    };
    options_.is_rebasable = seed % 4 != 0;
    open_session(draw_theory());
    Program root = program_;
    // One change in three is forwarded from an equal, older session.
    const auto change_session = [&](const std::string& goal) {
      if (random() % 3 != 0) return run_goal(goal);
      Session old = session_;
      rebase_onto(program_);
      forward_changes(old, &session_);
      EXPECT_THAT(transcribe(old, goal), ElementsAre("true")) << goal;
    };

    for (int step = 0; step < 80; ++step) {
      const std::string row = draw_row("row");
      const std::string own = draw_row("own");
      const std::vector<std::string> visible = model.get_visible_program_rows();
      switch (random() % 12) {
        case 0:
          change_session("asserta(p(" + own + "))");
          model.own_rows.insert(model.own_rows.begin(), own);
          break;
        case 1:
          change_session("assertz(p(" + own + "))");
          model.own_rows.push_back(own);
          break;
        case 2:
          change_session("ignore(retract(p(" + own + ")))");
          RebaseModel::erase_first(model.own_rows, own);
          break;
        case 3:
        case 4:
          change_session("ignore(retract(p(" + row + ")))");
          if (std::ranges::contains(visible, row)) model.retracted_rows.push_back(row);
          break;
        case 5:
          if (random() % 4 != 0) {
            change_session("forall(between(1, 99, _), (assertz(p(t)), retract(p(t))))");
            break;
          }
          change_session("retractall(p(_))");
          model.retracted_rows = model.program_rows;
          model.own_rows.clear();
          break;
        case 6:
          model.program_rows.push_back(row);
          update_program("assertz(p(" + row + "))");
          break;
        case 7:
          RebaseModel::erase_first(model.program_rows, row);
          update_program("ignore(retract(p(" + row + ")))");
          break;
        case 8: rebase_onto(replay(program_, root, root, nullptr)); break;
        case 9: rebase_onto(root = make_program(draw_theory())); break;
        case 10: session_ = restore_session(save_session(session_), program_, options_); break;
        default:
          EXPECT_THROW(load(session_, {.theory = "p(undone). :- ignore(retract(p(_))), fail."}),
                       Refusal);
      }
      const std::string check =
          "findall(row(_V), p(row(_V)), _Rows), msort(_Rows, _Sorted), msort(" +
          join_rows(model.get_visible_program_rows()) +
          ", _Sorted), findall(_X, (p(_X), _X \\= row(_)), " + join_rows(model.own_rows) + ")";
      ASSERT_THAT(solve(check), ElementsAre("true"))
          << "step " << step << ": " << check << " but " << solve("findall(_X, p(_X), L)").at(0);
    }
  }
}

}  // namespace
}  // namespace resolvent
