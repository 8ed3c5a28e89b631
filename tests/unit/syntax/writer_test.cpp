#include <rapidcheck.h>

#include <cmath>

#include "engine/term/compare.hpp"
#include "tests/unit/syntax/fixture.hpp"

namespace resolvent {
namespace {

TEST_F(Syntax, WritesAsSwiPrologDoes) {
  for (const char* text : {"a:-b,c;d->e",
                           "- 1",
                           "- - 1",
                           "- -1",
                           "-a",
                           "(- 1)^2",
                           "-1^2",
                           "1- -1",
                           "1-(2-3)",
                           "\\+ (a,b)",
                           "- {a}",
                           "- (-)",
                           "(-)=(-)",
                           "[-|-]",
                           "f((a:-b),(a,b),:-)",
                           "a mod (b+c)",
                           "(a,b)mod(c,d)",
                           "f(x)is[a]",
                           "a is -1",
                           "dynamic a,b",
                           "a=(\\+b)",
                           "a|b",
                           "{a,b}",
                           "f(',','|',;,'','.','/*',[],'A b')",
                           "[0.0001,1.0e-5,100000000000000.0,1.0e+15,-0.0]"}) {
    EXPECT_EQ(rewritten(text), text);
  }
}

TEST_F(Syntax, WritesAsTheStandardSays) {
  flags.iso = true;
  for (const char* text : {"- (1)", "- - (1)", "- (a^2)", "-{a}", "1.0e100", "'\\x1B\\'"}) {
    EXPECT_EQ(rewritten(text), text);
  }
  EXPECT_EQ(canonical("[{a}]"), "'.'({}(a),[])");
}

TEST_F(Syntax, FollowsWriteOptions) {
  EXPECT_EQ(rewritten("f('A b',\"c\")", {}), "f(A b,c)");
  EXPECT_EQ(rewritten("'$VAR'(27)-'$VAR'('Name')", {.numbervars = true}), "B1-Name");
  EXPECT_EQ(rewritten("f(a,[b,c],(d,e))", {.space_arguments = true}), "f(a, [b, c], (d, e))");
  EXPECT_EQ(rewritten("a+b", {.priority = 200}), "(a+b)");
  EXPECT_EQ(rewritten("[[1,2,3],[f(x),5],c,d]", {.max_depth = 4}),
            "[[1,2|...],[f(...)|...],c|...]");
}

TEST_F(Syntax, WritesCyclicTermsFinitely) {
  const Cell tail = heap.new_var();
  heap.bind(tail, heap.make_pair("a"_atom, tail));
  EXPECT_EQ(written(heap.make("f", {tail})), "@(f(S_1),[S_1=[a|S_1]])");
  EXPECT_EQ(written(tail, {.max_depth = 3}), "[a,a|...]");
}

TEST_F(Syntax, StopsAtTheSizeLimit) {
  Cell term = heap.atom("é");
  for (int i = 0; i < 100; ++i) term = heap.make("f", {term, term});
  EXPECT_THROW(written(term, {.max_bytes = 10'000}), LimitReached);
  EXPECT_TRUE(show_term(heap, operators, term).ends_with("..."));
}

Cell any_term(Heap& heap, int depth) {
  const auto name = [&] {
    return heap.atom(*rc::gen::element<std::string>(
        "a", "A", "", "[]", "{}", ".", ",", "|", ";", "-", "+", "*", "^", "**", "=", ":-", "\\+",
        "\\", "mod", "dynamic", "$", "pre", "post", "e", "x y", "it's", "\n\x01", "é", "∀", "/*"));
  };
  const auto below = [](int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); };
  switch (below(depth == 0 ? 5 : 12)) {
    case 0: return heap.make_integer(below(2) == 0 ? below(3) - 1 : *rc::gen::arbitrary<int64_t>());
    case 1: return heap.make_float(std::ldexp(*rc::gen::arbitrary<double>(), below(1800) - 1000));
    case 2: return heap.make_string(heap.atom_text(name()));
    case 3:
    case 4: return name();
    default: break;
  }
  std::vector<Cell> args(1 + below(7) / 3);
  for (Cell& arg : args) arg = any_term(heap, depth - 1);
  return heap.make(name(), args);
}

TEST_F(Syntax, WhatWriteqPrintsReadsBack) {
  operators.define(heap.atom("pre"), 500, OperatorType::Fy);
  operators.define(heap.atom("post"), 200, OperatorType::Yf);
  operators.define(heap.atom("e"), 700, OperatorType::Xf);
  operators.define(heap.atom("x y"), 500, OperatorType::Xfy);
  const auto property = [&] {
    flags.iso = *rc::gen::arbitrary<bool>();
    const Cell term = any_term(heap, 3);
    const std::string text = written(term);
    RC_LOG() << text << (flags.iso ? " under iso" : "");
    const Cell back = parsed(text);
    RC_ASSERT(back != kNoCell && identical(heap, term, back));
  };
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = 20000;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace
}  // namespace resolvent
