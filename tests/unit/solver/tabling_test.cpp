// Random tabled programs against a naive fixpoint.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <sstream>

#include "tests/support/modes.hpp"

namespace resolvent {
namespace {

constexpr int kNodes = 4;
// Predicate 0 is the dynamic facts. The others are tabled, and lie in strata of two.
constexpr int kPredicates = 5;
constexpr int kVariables = 3;
constexpr int kAny = -1;

constexpr int stratum_of(int predicate) { return (predicate + 1) / 2; }

// Every predicate is a relation between two nodes, with a cost.
struct Literal {
  int predicate;
  int from;
  int to;
};
struct Rule {
  Literal head;
  std::vector<Literal> body;
  std::optional<Literal> negated;
};
using Pair = std::pair<int, int>;
using Relation = std::map<Pair, int>;
using Model = std::array<Relation, kPredicates>;

std::string text(int number) { return std::to_string(number); }

class Experiment {
 public:
  // With costs the tables keep the least sum; without, every cost is 0.
  Experiment(unsigned seed, bool has_costs) : random_(seed), has_costs_(has_costs) {
    for (int predicate = 1; predicate < kPredicates; ++predicate) {
      for (int count = 1 + below(4); count > 0; --count) rules_.push_back(make_rule(predicate));
    }
    for (int count = 2 + below(5); count > 0; --count) facts_[random_pair()] = random_cost();
  }

  std::string theory() {
    std::string source = ":- dynamic(p0/3).\n";
    for (int predicate = 1; predicate < kPredicates; ++predicate) {
      const std::string name = "p" + text(predicate);
      source += ":- table " + name + (has_costs_ ? "(_,_,min)" : "/3");
      source += below(4) == 0 ? " as (dynamic).\n" : ".\n";
    }
    for (const auto& [pair, cost] : facts_) source += fact(pair, cost) + ".\n";
    for (const Rule& rule : rules_) source += clause(rule);
    return source + "show(T, G) :- findall(T, G, L), msort(L, S), print(S), nl.\n";
  }

  // Adds one question or change to the goal, and what it should print to `expected`.
  void step(std::string& goal, std::string& expected) {
    if (below(4) == 0) {
      const Pair pair = random_pair();
      if (const auto found = facts_.find(pair); found != facts_.end()) {
        goal += "retract(" + fact(pair, found->second) + "), ";
        facts_.erase(found);
      } else {
        goal += "assertz(" + fact(pair, facts_[pair] = random_cost()) + "), ";
      }
      return;
    }
    const auto pick = [this] { return below(2) == 0 ? kAny : below(kNodes); };
    const Literal asked{1 + below(kPredicates - 1), pick(), pick()};
    const std::string from = asked.from == kAny ? "_X" : text(asked.from);
    const std::string to = asked.to == kAny ? "_Y" : text(asked.to);
    goal += "show(" + from + "-" + to + "-_C, p" + text(asked.predicate) + "(" + from + "," + to +
            (has_costs_ ? ",_C)), " : ",0)), ");
    if (!has_costs_) goal.replace(goal.rfind("_C"), 2, "0");
    std::string list;
    const Model model = fixpoint();
    for (const auto& [pair, cost] : model[asked.predicate]) {
      if (asked.from != kAny && asked.from != pair.first) continue;
      if (asked.to != kAny && asked.to != pair.second) continue;
      list +=
          (list.empty() ? "" : ",") + text(pair.first) + "-" + text(pair.second) + "-" + text(cost);
    }
    expected += "[" + list + "]\n";
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }
  Pair random_pair() { return {below(kNodes), below(kNodes)}; }
  int random_cost() { return has_costs_ ? below(9) : 0; }

  Rule make_rule(int predicate) {
    Rule rule;
    std::vector<int> bound;
    for (int count = 1 + below(3); count > 0; --count) {
      const int callee = below(3) == 0 ? 0 : below(2 * stratum_of(predicate) + 1);
      rule.body.push_back({callee, below(kVariables), below(kVariables)});
      bound.insert(bound.end(), {rule.body.back().from, rule.body.back().to});
    }
    const auto any_bound = [&] { return bound[random_() % bound.size()]; };
    rule.head = {predicate, any_bound(), any_bound()};
    if (below(3) == 0)
      rule.negated = {below(2 * stratum_of(predicate) - 1), any_bound(), any_bound()};
    return rule;
  }

  static std::string fact(Pair pair, int cost) {
    return "p0(" + text(pair.first) + "," + text(pair.second) + "," + text(cost) + ")";
  }

  std::string clause(const Rule& rule) {
    const auto goal = [&](const Literal& literal, const std::string& cost) {
      return "p" + text(literal.predicate) + "(_V" + text(literal.from) + ",_V" + text(literal.to) +
             "," + (has_costs_ ? cost : "0") + ")";
    };
    std::string body;
    std::string sum = "0";
    for (const Literal& literal : rule.body) {
      const std::string cost = "_C" + text(static_cast<int>(body.size()));
      body += below(5) == 0 ? "catch(" + goal(literal, cost) + ", never, true), "
                            : goal(literal, cost) + ", ";
      if (has_costs_) sum += "+" + cost;
    }
    if (rule.negated) body += "\\+ " + goal(*rule.negated, "_") + ", ";
    return goal(rule.head, "_C") + " :- " + body + "_C is " + sum + ".\n";
  }

  // Whether any assignment of nodes to its variables gives a new or a cheaper answer.
  static bool apply(const Rule& rule, Model& model) {
    bool changed = false;
    for (int choice = 0; choice < kNodes * kNodes * kNodes; ++choice) {
      const std::array value{choice % kNodes, choice / kNodes % kNodes, choice / kNodes / kNodes};
      const auto pair_of = [&](const Literal& literal) {
        return Pair{value.at(literal.from), value.at(literal.to)};
      };
      const auto holds = [&](const Literal& literal) {
        return model[literal.predicate].contains(pair_of(literal));
      };
      if (!std::ranges::all_of(rule.body, holds) || (rule.negated && holds(*rule.negated)))
        continue;
      int cost = 0;
      for (const Literal& literal : rule.body) cost += model[literal.predicate][pair_of(literal)];
      const auto [known, is_new] = model[rule.head.predicate].emplace(pair_of(rule.head), cost);
      changed = changed || is_new || cost < known->second;
      known->second = std::min(known->second, cost);
    }
    return changed;
  }

  Model fixpoint() const {
    Model model{facts_};
    for (int stratum = 1; stratum <= stratum_of(kPredicates - 1); ++stratum) {
      for (bool changed = true; std::exchange(changed, false);) {
        for (const Rule& rule : rules_) {
          if (stratum_of(rule.head.predicate) == stratum && apply(rule, model)) changed = true;
        }
      }
    }
    return model;
  }

  std::mt19937 random_;
  bool has_costs_;
  std::vector<Rule> rules_;
  Relation facts_;
};

class Tabling : public testing::TestWithParam<Mode> {};

TEST_P(Tabling, AgreesWithANaiveFixpoint) {
  constexpr unsigned kSeeds = 60;
  constexpr int kSteps = 10;
  const Mode& mode = GetParam();
  Stage stage(mode);
  // Each mode has programs of its own.
  const unsigned first = kSeeds * std::string_view(mode.name).size();
  for (unsigned seed = first; seed < first + kSeeds; ++seed) {
    Experiment experiment(seed, seed % 2 == 1);
    const std::string theory = experiment.theory();
    std::string goal;
    std::string expected;
    for (int step = 0; step < kSteps; ++step) experiment.step(goal, expected);
    SCOPED_TRACE(testing::Message() << theory << "?- " << goal);

    Session session = stage.new_session();
    transcribe_load(session, {.theory = theory});
    std::ostringstream output;
    TranscriptOptions options = stage.options();
    options.output = &output;
    ASSERT_EQ(transcribe(session, goal + "true", options).at(0), "true");
    ASSERT_EQ(output.str(), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Modes, Tabling, testing::ValuesIn(kModes),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace resolvent
