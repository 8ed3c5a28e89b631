// The compiler, by its listings.
#include "engine/compiler/disassembler.hpp"

#include <gtest/gtest.h>

#include "engine/database/layer.hpp"
#include "engine/solver/solutions.hpp"

namespace resolvent {
namespace {

// Of the predicate p/arity, with a line break at each end.
std::string listing_of(const std::string& theory, std::size_t arity) {
  Session session(Program::built_in(Native::Off));
  load(session, {.theory = theory});
  const Program program = std::move(session).freeze();
  MemoryAccount account;
  Symbols symbols(program.layer()->symbols(), account);
  Heap heap(symbols, account);
  const Predicate& predicate = *program.layer()->find(functor("p"_atom, arity));
  CodeCache::prepare(predicate, heap);
  return predicate.code() == nullptr ? "table" : "\n" + listing(*predicate.code(), symbols);
}

TEST(Listing, AListLoopNeedsNoChoicePointOrMove) {
  EXPECT_EQ(listing_of("p([], L, L). p([X|A], L, [X|B]) :- p(A, L, B).", 3), R"(
SwitchList x0 L8 L7 L9
SwitchList x2 L2 L6 L6
Mark
GetConst x0 [] L0
Unify x2 x1 L0
TryMarked L1
Proceed
L0: Undo
L1: GetPair x3 x0 <- x0 L9
GetPairValue x2 <- x2 x3 L9
Execute
L2: UnpackPair x3 x4 <- x2
Mark
GetConst x0 [] L3
Unify x2 x1 L3
TryMarked L4
Proceed
L3: Undo
Jump L5
L4: UnpackPair x3 x4 <- x2
L5: GetPair x2 x0 <- x0 L9
Unify x3 x2 L9
Move x2 <- x4
Execute
L6: GetConst x0 [] L9
Unify x2 x1 L9
Proceed
L7: Unify x2 x1 L9
Proceed
L8: UnpackPair x3 x0 <- x0
GetPairValue x2 <- x2 x3 L9
Execute
L9: Fail
)");
}

TEST(Listing, OppositeGuardsBecomeOneBranch) {
  EXPECT_EQ(listing_of("p(X, Y) :- X =< Y. p(X, Y) :- X > Y, p(Y, X).", 2), R"(
SwitchOrder x0 x1 L1 L1 L2
Compare x0 x1 #3 L0
Try L0
Proceed
L0: Compare x0 x1 #4 L3
Move _ <- x1
Move x1 <- x0
Move x0 <- _
Execute
L1: Proceed
L2: Move _ <- x1
Move x1 <- x0
Move x0 <- _
Execute
L3: Fail
)");
}

TEST(Listing, AGuardAndACutPushNoChoicePoint) {
  EXPECT_EQ(listing_of("p(X, X) :- atom(X), !. p(_, _).", 2), R"(
Mark
Unify x1 x0 L0
Guard
HasType x0 #2 L0
Commit
Proceed
L0: Undo
Proceed
)");
}

TEST(Listing, OnlyTheBranchThatCallsHasAFrame) {
  EXPECT_EQ(listing_of("p(N, S) :- ( N > 0 -> M is N - 1, p(M, T), S is T + N ; S = 0 ).", 2), R"(
CompareInt x0 0 #4 L0
AddInt x2 <- x0 -1
Allocate #40
Move y0 <- x0
Move y1 <- x1
NewVar y2
Move x0 <- x2
Move x1 <- y2
Call
Add x0 <- y2 y0
Unify x0 y1 L1
Deallocate
Proceed
L0: GetConst x1 0 L1
Proceed
L1: Fail
)");
}

TEST(Listing, AStructureIsReadOrElseBuiltOutOfLine) {
  EXPECT_EQ(listing_of("p(f(X, g(a)), X).", 2), R"(
MatchStruct x2 x0 <- x0 f/2 L3 L2
MatchStruct x0 <- x0 g/1 L3 L1
GetConst x0 a L3
L0: Unify x1 x2 L3
Proceed
L1: PutStruct x3 <- g/1
SetConst a
Bind x0 x3 L3
Jump L0
L2: PutStruct x3 <- f/2
SetVar x2
SetLink #9
SetConst g/1
SetConst a
Bind x0 x3 L3
Jump L0
L3: Fail
)");
}

TEST(Listing, LargeFactTablesAndDeepClausesStayUncompiled) {
  std::string facts;
  std::string nested = "true";
  for (int i = 0; i < 300; ++i) {
    facts += "p(" + std::to_string(i) + ").\n";
    nested.insert(0, "(X = a -> fail ; ").append(")");
  }
  EXPECT_EQ(listing_of(facts, 1), "table");
  EXPECT_EQ(listing_of("p(X) :- " + nested + ".", 1), "table");
}

}  // namespace
}  // namespace resolvent
