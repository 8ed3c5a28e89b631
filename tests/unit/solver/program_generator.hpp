// Seeded random programs.
#pragma once

#include <random>
#include <string>

namespace resolvent {

// Predicate pN calls only those below it, so every program ends.
class ProgramMaker {
 public:
  static constexpr int kPredicates = 4;

  explicit ProgramMaker(unsigned seed) : random_(seed) {}

  std::string program() {
    std::string text = ":- dynamic(d/1).\n";
    for (level_ = 0; level_ < kPredicates; ++level_) {
      for (std::size_t clauses = 1 + pick(5); clauses > 0; --clauses) {
        text += fill(
            "p" + std::to_string(level_) + (pick(4) == 0 ? "(#t, #t, #t)" : "(#t, #t, #t) :- #b"),
            3);
        text += ".\n";
      }
    }
    return text;
  }

  std::string goal() { return fill("p" + std::to_string(pick(kPredicates)) + "(#t, #v, #t)", 2); }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  std::string one_of(std::initializer_list<const char*> choices) {
    return choices.begin()[pick(choices.size())];
  }

  // Replaces #v with a variable, #t a term, #e an expression, #g a goal, #b a body and #p a name.
  std::string fill(std::string_view pattern, int depth) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      text += pattern[at] == '#' ? fill(expand(pattern[++at], depth), depth - 1)
                                 : std::string(1, pattern[at]);
    }
    return text;
  }

  std::string expand(char kind, int depth) {
    switch (kind) {
      case 'v': return one_of({"A", "B", "C", "D", "E"});
      case 'p': return "p" + std::to_string(pick(level_));
      case 't':
        if (depth > 0 && pick(4) == 0) return one_of({"f(#t)", "g(#t, #t)", "[#t|#t]", "[#t]"});
        return one_of({"#v", "#v", "#v", "#v", "#v", "_", "a", "b", "[]", "0", "1", "2", "1.0",
                       "\"s\"", "18446744073709551616"});
      case 'e':
        if (depth > 0 && pick(3) == 0)
          return one_of({"(#e + #e)", "(#e * #e)", "(#e - #e)", "max(#e, #e)"});
        return one_of({"0", "1", "2", "1.5", "1152921504606846975"});
      case 'g':
        if (level_ > 0 && pick(2) == 0) {
          return one_of({"#p(#t, #t, #t)", "#p(#v, #v, #v)", "call(#p(#t), #v, #v)"});
        }
        return one_of({"#v = #t",
                       "#t = #t",
                       "#t \\= #t",
                       "#t == #t",
                       "#v \\== #t",
                       "var(#v)",
                       "nonvar(#v)",
                       "atom(#v)",
                       "integer(#v)",
                       "compound(#v)",
                       "!",
                       "true",
                       "fail",
                       "#v is #e",
                       "(number(A), A < #e)",
                       "(number(B), #v is B + #e)",
                       "(number(A), A >= #e)",
                       "member(#v, [1, a, f(#v)])",
                       "write(x)",
                       "between(1, 3, #v)",
                       "assertz(d(#t))",
                       "d(#v)",
                       "retract(d(#v))",
                       "throw(#v)",
                       "(atomic(A), atomic(B), A @< B)"});
      default:
        if (depth <= 0) return "#g";
        return one_of({"#g", "#g", "#g, #b", "#b, #g", "#g, !, #b", "(#b ; #b)", "(#b -> #b ; #b)",
                       "(#b -> #b)", "(#b *-> #b ; #b)", "\\+ (#b)", "once((#b))", "call((#b))",
                       "findall(#t, (#b), #v)", "aggregate_all(count, (#b), #v)",
                       "catch((#b), _, (#b))", "setup_call_cleanup(true, once((#b)), write(c))",
                       "call_cleanup((#b), true)", "forall((#b), (#b))",
                       "catch((#b, throw(f(#t))), _, (#b))"});
    }
  }

  std::mt19937 random_;
  int level_ = 0;
};

}  // namespace resolvent
