#include <gmock/gmock.h>

#include "engine/machine/library.hpp"
#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using testing::ElementsAre;

// edition(N), the function edition, and clauses that use both.
std::shared_ptr<Library> edition(std::string alias, int number) {
  auto library = std::make_shared<Library>(std::move(alias));
  library->deterministic({"edition", 1}, "", [number](Request& request) {
    return request.unify(0, small_int(number));
  });
  library->function({"edition", 0}, "", [number](Evaluation&) { return small_int(number); });
  library->clauses(":- op(700, xfx, twice). X twice Y :- edition(Y), X is 2 * edition. a --> [a].");
  return library;
}

class Libraries : public testing::Test {
 protected:
  Transcript ask(std::string_view goal) { return transcribe(session_, goal); }

  // Emits an effect from a primitive, as a user's library may. Gives the transcript's last line.
  std::string emit(const SideEffect& effect, std::string_view goal = "emit") {
    auto library = std::make_shared<Library>("emitter");
    const auto run = [&effect](Request& request) {
      request.emit(effect);
      return Outcome::Yes;
    };
    library->deterministic({"emit", 0}, "", run, Purity::Changes);
    session_.load_library(library);
    const Transcript lines = transcribe(session_, goal, {}, {.record_effects = true});
    EXPECT_EQ(lines.front(), "true");
    if (!std::holds_alternative<effect::ResetLibraries>(effect)) session_.unload_library("emitter");
    return lines.back();
  }

  Session session_{Program::built_in()};
};

TEST_F(Libraries, LoadUpdateAndUnload) {
  load(session_, {.theory = "p(X, Y) :- edition(X), Y is edition."});
  session_.load_library(edition("one", 1));
  EXPECT_THAT(ask("X twice Y, phrase(a, [a]), p(_, Z)"), ElementsAre("X = 2, Y = 1, Z = 1"));
  session_.update_library(edition("one", 5));
  EXPECT_THAT(ask("X twice Y, p(5, Z)"), ElementsAre("X = 10, Y = 5, Z = 5"));
  session_.unload_library("one");
  EXPECT_THAT(ask("p(_, _)"), ElementsAre("error: existence_error(procedure,edition/1)"));
  EXPECT_THAT(ask("_ is edition"), ElementsAre("error: type_error(evaluable,edition/0)"));
  EXPECT_THAT(ask("current_op(_, _, twice)"), ElementsAre("false"));
}

TEST_F(Libraries, ASessionChangesItsProgramsLibrariesForItself) {
  session_.load_library(edition("one", 1));
  load(session_, {.theory = "p(X, Y) :- edition(X), Y is edition."});
  const Program program = std::move(session_).freeze();
  Session other(program);
  EXPECT_THAT(transcribe(other, "p(X, Y)"), ElementsAre("X = 1, Y = 1"));
  session_ = Session(program);
  session_.update_library(edition("one", 2));
  EXPECT_THAT(ask("p(X, Y)"), ElementsAre("X = 2, Y = 2"));
  EXPECT_THAT(transcribe(other, "p(X, Y)"), ElementsAre("X = 1, Y = 1"));
}

TEST_F(Libraries, AliasesTellThemApart) {
  session_.load_library(edition("one", 1));
  session_.load_library(edition("two", 2));
  EXPECT_THAT(ask("edition(X), 'one.edition'(Y), Z is 'one.edition'"),
              ElementsAre("X = 2, Y = 1, Z = 1"));
  session_.unload_library("two");
  EXPECT_THAT(ask("edition(X), use_module(library(one))"), ElementsAre("X = 1"));
}

TEST_F(Libraries, AProgramsOwnPredicateWins) {
  session_.load_library(edition("one", 1));
  load(session_, {.theory = "edition(mine). a(b, c)."});
  session_.update_library(edition("one", 2));
  EXPECT_THAT(ask("edition(X), 'one.edition'(Y), a(Z, _)"), ElementsAre("X = mine, Y = 2, Z = b"));
}

TEST_F(Libraries, ARefusedChangeChangesNothing) {
  session_.load_library(edition("one", 1));
  EXPECT_THROW(session_.load_library(edition("one", 2)), Refusal);
  EXPECT_THROW(session_.update_library(edition("none", 2)), Refusal);
  EXPECT_THROW(session_.unload_library("system"), Refusal);
  const auto broken = edition("one", 3);
  broken->clauses("half. oops(.");
  EXPECT_THROW(session_.update_library(broken), Refusal);
  EXPECT_THAT(ask("edition(X), \\+ catch(half, _, fail)"), ElementsAre("X = 1"));
}

TEST_F(Libraries, VarargsAndForeignExceptions) {
  auto library = std::make_shared<Library>("more");
  library->deterministic({"count", 1, true}, "", [](Request& request) {
    return request.unify(0, small_int(static_cast<std::int64_t>(request.arity())));
  });
  library->deterministic({"crash", 0}, "",
                         [](Request&) -> Outcome { throw std::runtime_error("no"); });
  session_.load_library(library);
  EXPECT_THAT(ask("count(X), count(Y, a, b)"), ElementsAre("X = 1, Y = 3"));
  EXPECT_THAT(ask("crash"), ElementsAre("error: system_error(no)"));
}

TEST_F(Libraries, AFunctionOfTooManyArgumentsIsRefused) {
  EXPECT_THROW(Library("wide").function({"f", kMaxVarargs + 1}, "", {}), std::invalid_argument);
}

TEST_F(Libraries, EffectsResetAndClear) {
  load(session_,
       {.theory = ":- dynamic d/0. d. s. :- set_flag(mine, 1), set_flag(unknown, fail)."});
  EXPECT_EQ(emit(effect::ResetClauses{effect::Storage::Dynamic}), "effect: reset_clauses(dynamic)");
  EXPECT_THAT(ask("s, \\+ d"), ElementsAre("true"));
  EXPECT_EQ(emit(effect::ResetFlags{}), "effect: reset_flags");
  EXPECT_THAT(ask("current_flag(unknown, X), current_flag(mine, Y)"),
              ElementsAre("X = error, Y = 1"));
  EXPECT_EQ(emit(effect::ClearFlags{}), "effect: clear_flags");
  EXPECT_THAT(ask("current_flag(mine, _)"), ElementsAre("false"));
  EXPECT_EQ(emit(effect::LoadLibrary{edition("one", 1)}), "effect: load_library(one)");
  EXPECT_THAT(ask("edition(X)"), ElementsAre("X = 1"));
  EXPECT_EQ(emit(effect::ResetLibraries{}), "effect: reset_libraries");
  EXPECT_THAT(ask("edition(_)"), ElementsAre("error: existence_error(procedure,edition/1)"));
}

TEST_F(Libraries, EffectsUpdateAndUnloadALibrary) {
  session_.load_library(edition("one", 1));
  EXPECT_EQ(emit(effect::UpdateLibrary{edition("one", 2)}), "effect: update_library(one)");
  EXPECT_THAT(ask("edition(X)"), ElementsAre("X = 2"));
  EXPECT_EQ(emit(effect::UnloadLibrary{"one"}), "effect: unload_library(one)");
  EXPECT_THAT(ask("edition(_)"), ElementsAre("error: existence_error(procedure,edition/1)"));
}

TEST_F(Libraries, AnEffectResetsTheOperators) {
  load(session_, {.theory = ":- op(700, xfx, likes), op(0, yfx, mod)."});
  EXPECT_EQ(emit(effect::ResetOperators{}), "effect: reset_operators");
  EXPECT_THAT(ask("X is 7 mod 4, \\+ current_op(_, _, likes)"), ElementsAre("X = 3"));
}

TEST_F(Libraries, AnEffectClosesEveryChannelButKeepsItsFile) {
  EXPECT_EQ(emit(effect::ResetChannels{},
                 "open(log, write, _S, [alias(log)]), set_output(_S), write(kept), emit, "
                 "\\+ is_stream(_S), \\+ is_stream(log), current_output(_O), "
                 "stream_property(_O, alias(user_output))"),
            "effect: reset_channels");
  EXPECT_THAT(ask("read_file_to_string(log, X, [])"), ElementsAre("X = \"kept\""));
}

}  // namespace
}  // namespace resolvent
