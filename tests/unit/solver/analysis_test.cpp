#include <gmock/gmock.h>

#include "engine/analysis/undefined_predicates.hpp"
#include "engine/solver/solutions.hpp"

namespace resolvent {
namespace {

// Each as "line name".
std::vector<std::string> list_undefined_calls(std::string theory) {
  Session session(Program::built_in_for_one_thread(Native::Off));
  load(session, {.theory = std::move(theory)});
  std::vector<std::string> calls;
  for (const UndefinedCall& call : find_undefined_calls(std::move(session).freeze().layer())) {
    calls.push_back(std::to_string(call.line) + " " + call.name);
  }
  return calls;
}

TEST(UndefinedCalls, AreFoundInEachKindOfMetaArgument) {
  EXPECT_THAT(list_undefined_calls("p :- a, ( \\+ b -> c ; true ).\n"
                                   "p :- setof(X, Y^Z^d(X, Y, Z), _), catch(true, e, f).\n"
                                   "p :- maplist(defined, _, _), maplist(defined, _).\n"
                                   "p :- phrase(g, _), phrase([h], _), time(call([_]>>i, 1)).\n"
                                   "defined(_, _)."),
              testing::ElementsAre("1 a", "1 b", "1 c", "2 d", "2 f", "3 defined", "4 g", "4 i"));
}

TEST(UndefinedCalls, ExcludePredicatesThatRulesCreate) {
  EXPECT_THAT(list_undefined_calls("p :- assertz((a(_) :- true)), dynamic([b/0]), a(1), b, c."),
              testing::ElementsAre("1 c"));
}

TEST(UndefinedCalls, IgnoreTheArgumentsOfARedefinedBuiltIn) {
  EXPECT_THAT(list_undefined_calls("include(_, _, _). p :- include(a, _, _), exclude(b, _, _)."),
              testing::ElementsAre("1 b"));
}

}  // namespace
}  // namespace resolvent
