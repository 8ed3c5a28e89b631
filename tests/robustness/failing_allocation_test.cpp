// Each piece of work is done again and again, with its first, second, third... allocation failing.
#include <gmock/gmock.h>

#include "engine/solver/snapshot.hpp"
#include "tests/support/modes.hpp"

namespace resolvent {
namespace {

using testing::AnyOf;
using testing::Contains;

constexpr std::string_view kTheory = R"(
  :- use_module(library(clpfd)).
  :- dynamic fact/2.
  :- table path/2.
  :- op(700, xfx, likes).
  fact(1, a). fact(2, "b"). fact(3, f(_)).
  edge(a, b). edge(b, c). edge(c, a).
  path(X, Y) :- path(X, Z), edge(Z, Y).
  path(X, Y) :- edge(X, Y).
  greeting --> [hello], "!".
  double(Xs, Ys) :- maplist([X, Y]>>(Y is 2 * X), Xs, Ys).
  :- initialization(nb_setval(loaded, yes(1))).
)";

constexpr std::array kGoals{
    "numlist(1, 300, _L), double(_L, _M), msort(_M, _S), length(_S, N)",
    "setof(Y, path(a, Y), Ys)",
    "forall(between(4, 40, _I), assertz(fact(_I, g(_I)))), retract(fact(20, X)), fact(_, g(30))",
    "retractall(fact(_, _)), asserta(made(1)), abolish(made/1)",
    "catch(atom_length(_, _), error(E, _), true), setup_call_cleanup(true, member(X, [1, 2]), nl)",
    "format(atom(A), '~w~t~20|~q', [a likes b, 'C']), term_to_atom(T, A)",
    "open(f, write, _W), writeq(_W, t(1)), write(_W, '.'), close(_W), open(f, read, _R), read(_R, "
    "T)",
    "with_output_to(string(S), listing(fact/2)), op(200, xfy, **), nb_setval(v, S), recorda(k, S)",
    "dif(X, a), freeze(Y, X = b), [_A, _B] ins 1..3, _A #> _B, once(label([_A, _B])), Y = _A",
    "X = f(X), N is 7 ** 200 mod 1000, copy_term(X, _)",
    "undefined(1)",
};

const Transcript kOutOfMemory{"halt: memory_limit"};

class FailingAllocation : public testing::Test {
 public:
  MemoryAccount* budget() { return &budget_; }
  Session new_session(const Program& program) { return Session(program, {.budget = &budget_}); }

  static Program loaded(Native native) {
    Session session(Program::built_in(native));
    EXPECT_EQ(transcribe_load(session, {.theory = std::string(kTheory)}), Transcript{});
    return std::move(session).freeze();
  }

  // Runs `attempt` until a run gets through with no failure. It calls failing() once.
  void for_each_allocation(const std::function<void()>& attempt) {
    for (nth_ = 1, has_failed_ = true; has_failed_ && !HasFailure(); ++nth_) {
      SCOPED_TRACE("allocation " + std::to_string(nth_));
      attempt();
      EXPECT_EQ(budget_.used(), 0);
    }
    EXPECT_GT(nth_, 3);
  }

  Transcript failing(const std::function<Transcript()>& work) {
    Transcript lines;
    budget_.fail_charge(nth_);
    try {
      lines = work();
    } catch (const LimitReached& reached) {
      EXPECT_EQ(reached.limit, Limit::Memory);
      lines = kOutOfMemory;
    }
    has_failed_ = budget_.fail_charge(0) == 0;
    return lines;
  }

 private:
  MemoryAccount budget_;
  std::size_t nth_ = 0;
  bool has_failed_ = false;
};

// Some memory, such as that for machine code, is only nice to have.
auto is_or_runs_out(const Transcript& expected) {
  return AnyOf(testing::Eq(expected), Contains(kOutOfMemory[0]));
}

TEST_F(FailingAllocation, AQueryHaltsAndItsSessionGoesOn) {
  for (const Mode& mode : kModes) {
    if (mode.session.stress || mode.restores || mode.transcript.workers != 0) continue;
    const Program program = loaded(mode.native);
    for (const char* goal : kGoals) {
      SCOPED_TRACE(std::string(mode.name) + ": " + goal);
      Session untouched(program);
      const Transcript expected = transcribe(untouched, goal, mode.transcript);
      for_each_allocation([&] {
        Session session = new_session(program);
        EXPECT_THAT(failing([&] { return transcribe(session, goal, mode.transcript); }),
                    is_or_runs_out(expected));
        session.take_output();
        EXPECT_EQ(
            transcribe(session, "assertz(fact(0, new)), fact(0, X), setof(Y, path(a, Y), Ys)"),
            Transcript{"X = new, Y = _A, Ys = [a,b,c]"});
      });
    }
  }
}

TEST_F(FailingAllocation, ALoadIsAllOrNothing) {
  const Program built_in = Program::built_in();
  const auto add_row = [](FactSink& sink) {
    sink.declare("row", 1);
    sink.add(std::array{sink.heap().make_string("text")});
  };
  const Source source{.flags = {{"occurs_check", "false"}},
                      .files = {{"other.pl", "other(1)."}},
                      .theory = std::string(kTheory) + ":- [other]. :- retract(old(1)).",
                      .facts = add_row};
  constexpr std::string_view kLook =
      "findall(_N, (member(_N, [edge, other, row]), current_predicate(_N/_)), New), "
      "findall(_X, old(_X), Old)";
  const Transcript all{"New = [edge,other,row], Old = []"};
  for_each_allocation([&] {
    Session session = new_session(built_in);
    transcribe(session, "assertz(old(1))");
    const Transcript lines = failing([&] { return transcribe_load(session, source); });
    if (!lines.empty()) {
      EXPECT_EQ(lines, kOutOfMemory);
      EXPECT_EQ(transcribe(session, kLook), Transcript{"New = [], Old = [1]"});
      EXPECT_EQ(transcribe_load(session, source), Transcript{});
    }
    EXPECT_EQ(transcribe(session, kLook), all);
  });
}

TEST_F(FailingAllocation, ASnapshotIsRestoredOrRefused) {
  const Program built_in = Program::built_in();
  const Program program = loaded(Native::Off);
  const std::string program_bytes = save_program(program);
  Session session(program);
  transcribe_load(session, {.theory = "own(X, Y) :- fact(X, _), X > 1, path(a, Y), Y = c."});
  Query query = session.solve("assertz(fact(4, d)), own(X, Y)");
  ASSERT_EQ(query.run(), Progress::Solution);
  const std::string session_bytes = save_session(session);
  const std::string image = save_query(query);
  for_each_allocation([&] {
    EXPECT_THAT(failing([&] {
                  Session restored = restore_session(
                      session_bytes, restore_program(program_bytes, built_in, budget()),
                      {.budget = budget()});
                  Query resumed = restore_query(image, restored);
                  save_session(restored);
                  save_query(resumed);
                  return transcribe(restored, resumed);
                }),
                is_or_runs_out({"X = 3, Y = c", "X = 4, Y = c"}));
  });
}

}  // namespace
}  // namespace resolvent
