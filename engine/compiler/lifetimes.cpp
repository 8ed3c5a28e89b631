// Computes the first and last use of each variable of a clause.
#include "engine/compiler/passes.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

using Kind = Goal::Kind;

constexpr std::size_t kMaxVariables = 600;
constexpr std::size_t kGoalWeight = 4;

class LifetimeAnalyzer {
 public:
  LifetimeAnalyzer(Compilation& compilation, Clause& clause)
      : compilation_(compilation), heap_(compilation.heap), clause_(clause) {}

  void run() {
    record_variables(clause_.head);
    visit_goals(clause_.body);
    if (clause_.lifetimes.size() > kMaxVariables) throw CompilerLimitExceeded{};
    std::ranges::sort(clobber_indexes_);
    for (Lifetime& lifetime : clause_.lifetimes) {
      const auto call = std::ranges::lower_bound(clobber_indexes_, lifetime.first);
      lifetime.is_live_across_call = call != clobber_indexes_.end() && *call < lifetime.last;
    }
  }

 private:
  void record_variables(Cell term) {
    clause_.weight += kGoalWeight + compilation_.measure_term(term).cells;
    Subterms subterms(heap_, term);
    while ((term = subterms.next()) != kNoCell) {
      if (!is_var(term)) continue;
      const auto [entry, inserted] = clause_.variables.try_emplace(term, clause_.lifetimes.size());
      if (inserted) clause_.lifetimes.push_back({.first = goal_index_});
      clause_.lifetimes[entry->second].last = goal_index_;
    }
  }

  // Whether the argument at `position` is a variable that occurs in no earlier goal and in no other
  // argument of `goal`.
  bool is_first_occurrence(const Goal& goal, std::size_t position) const {
    const Cell var = heap_.arg(goal.term, position);
    if (!is_var(var) || clause_.lifetimes[clause_.variables.at(var)].first != goal.index) {
      return false;
    }
    for (std::size_t other = 0; other < heap_.arity_of(goal.term); ++other) {
      if (other != position && occurs_in(heap_, var, heap_.arg(goal.term, other))) return false;
    }
    return true;
  }

  // Whether `goal` leaves nothing to undo when it fails.
  bool is_test(const Goal& goal) const {
    switch (goal.kind) {
      case Kind::Fail:
      case Kind::NotUnify:
      case Kind::HasType:
      case Kind::Identical:
      case Kind::TermOrder:
      case Kind::Compare:
      case Kind::Order: return true;
      case Kind::Is: return is_first_occurrence(goal, 0);
      case Kind::Unify: return is_first_occurrence(goal, 0) || is_first_occurrence(goal, 1);
      case Kind::Or:
      case Kind::If:
        // Later goals must not depend on which branch succeeded.
        return std::ranges::all_of(goal.bodies, [this](const Goals& body) {
          return std::ranges::all_of(body, [this](const Goal& inner) {
            return inner.kind != Kind::Is && inner.kind != Kind::Unify &&
                   inner.kind != Kind::Order && is_test(inner);
          });
        });
      default: return false;
    }
  }

  // A disjunction inside a test becomes a conditional, since only its first success counts.
  static void commit_tests(Goals& goals) {
    for (Goal& goal : goals) {
      for (Goals& body : goal.bodies) commit_tests(body);
      if (goal.kind == Kind::Or) {
        goal.kind = Kind::If;
        goal.bodies.emplace(goal.bodies.begin() + 1);
      }
      goal.is_test = true;
      goal.clobbers = false;
    }
  }

  void classify_condition(Goal& goal) const {
    Goals& condition = goal.bodies[0];
    goal.is_test =
        (condition.size() == 1 && condition[0].kind == Kind::Unify) ||
        std::ranges::all_of(condition, [this](const Goal& inner) { return is_test(inner); });
    if (goal.is_test) commit_tests(condition);
  }

  void visit_goals(Goals& goals) {
    for (Goal& goal : goals) {
      goal.index = ++goal_index_;
      if (goal.term != kNoCell) record_variables(goal.term);
      if (goal.kind == Kind::Order && !is_first_occurrence(goal, 0)) goal.kind = Kind::Call;
      if (goal.kind == Kind::Cut) clause_.lifetimes[goal.barrier].last = goal_index_;
      goal.clobbers = goal.kind == Kind::Call || goal.kind == Kind::Or;
      for (Goals& body : goal.bodies) {
        visit_goals(body);
        if (&body == goal.bodies.data() && goal.kind != Kind::Or) finish_first_body(goal);
      }
      if (goal.clobbers) clobber_indexes_.push_back(goal.index);
      for (const Goals& body : goal.bodies) {
        goal.clobbers = goal.clobbers || std::ranges::any_of(body, &Goal::clobbers);
      }
      goal.end = goal_index_;
    }
  }

  void finish_first_body(Goal& goal) {
    clause_.lifetimes[goal.barrier].first = goal.index;
    if (goal.kind == Kind::Block) return;
    clause_.lifetimes[goal.barrier].last = ++goal_index_;
    if (goal.kind == Kind::If) classify_condition(goal);
    goal.clobbers = !goal.is_test;
  }

  Compilation& compilation_;
  Heap& heap_;
  Clause& clause_;
  GoalIndex goal_index_ = 0;
  std::vector<GoalIndex> clobber_indexes_;
};

}  // namespace

void analyze_clause(Compilation& compilation, Clause& clause) {
  LifetimeAnalyzer(compilation, clause).run();
}

}  // namespace resolvent
