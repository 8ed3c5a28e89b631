// Ten times the input costs at most 15 times the work. Work is the units that the engine reports to
// its deadline checker, so nothing here is timed; the benchmark suite `growth` measures CPU time.
#include <gtest/gtest.h>

#include <format>

#include "engine/solver/solutions.hpp"

namespace resolvent {
namespace {

constexpr std::string_view kGrowthTheory = R"(
:- use_module(library(clpfd)).
grow_predicate(Size) :-
    findall(Text, ( between(1, Size, N), format(atom(Text), "p(~d, X) :- X = f([a,b,c,d,e,f,g,h]). :- p(~d, _).", [N, N]) ), Texts),
    atomic_list_concat([':- discontiguous(p/2).'|Texts], ' ', Source),
    open(source, write, Stream), write(Stream, Source), close(Stream), consult(source).
index_texts(Size) :-
    format(atom(Atom), "é~*c", [Size, 0'a]), format(string(String), "€~*c", [Size, 0'a]),
    forall(between(1, Size, Index),
           ( sub_atom(Atom, Index, 1, _, a), sub_string(String, _, 1, Index, _), string_length(String, _),
             string_code(Index, String, _), get_string_code(Index, Atom, _) )).
label_sum(Size) :- length(Vars, Size), Vars ins 0..1, Half is Size // 2, sum(Vars, #=, Half), label(Vars).
bind_unbounded_sum(Size) :- length(Vars, Size), Vars ins 0..sup, sum(Vars, #=, _), maplist(=(1), Vars).
enumerate_holes(Size) :-
    numlist(1, Size, Indexes), maplist(add_hole(Size, Var), Indexes),
    Var #>= 0, Var #=< 2 * Size, forall(labeling([ff], [Var]), true).
add_hole(Size, Var, Index) :- Value is 2 * (Index * 7919 mod Size), Var #\= Value.
)";

std::uint64_t count_work_units(std::string_view predicate, int size) {
  Session session(Program::built_in());
  load(session, {.theory = std::string(kGrowthTheory)});
  Query query = session.solve(std::format("{}({})", predicate, size));
  EXPECT_EQ(query.run(), Progress::Solution);
  return query.heap().pace().get_spent_units();
}

void expect_linear_growth(std::string_view predicate, int size) {
  EXPECT_LE(count_work_units(predicate, 10 * size), 15 * count_work_units(predicate, size))
      << predicate;
}

TEST(Growth, ClausesAlternatingWithDirectives) { expect_linear_growth("grow_predicate", 100); }

TEST(Growth, IndexingNonAsciiText) { expect_linear_growth("index_texts", 2000); }

TEST(Growth, LongSums) {
  expect_linear_growth("label_sum", 300);
  expect_linear_growth("bind_unbounded_sum", 300);
}

TEST(Growth, HolesInOneDomain) { expect_linear_growth("enumerate_holes", 400); }

}  // namespace
}  // namespace resolvent
