// The decision tree over a predicate's clauses. Each leaf gets its own copy of the clauses that may
// match there, specialized with the facts that the switches above it have established.
#include <algorithm>
#include <optional>

#include "engine/compiler/lowering.hpp"

namespace resolvent {
namespace {

using Kind = Goal::Kind;

// The tree's maximum weight is kMaxGrowthFactor times the predicate's, plus kBaseWeightBudget.
constexpr std::size_t kMaxGrowthFactor = 5;
constexpr std::size_t kBaseWeightBudget = 600;
constexpr std::size_t kMaxSubjects = 24;

// A clause that may still match, with its pattern for each subject register.
struct Candidate {
  const Clause* clause;
  std::vector<Cell> patterns;
};
using Candidates = std::vector<Candidate>;

struct Node {
  // The registers that a switch may test.
  std::vector<Reg> subjects;
  // The registers that a switch on this path has already tested.
  std::vector<Reg> switched_registers;
  Candidates candidates;
  PathFacts facts;
  std::vector<PathFacts::KnownOrdering> tested_orderings;
  std::size_t budget = 0;
};

// The constraint that a clause puts on a subject before its first observable effect.
struct ArgumentConstraint {
  Cell term = kNoCell;
  TypeSet types = kAnyType;
};

std::size_t get_total_weight(const Candidates& candidates) {
  std::size_t weight = 0;
  for (const Candidate& candidate : candidates) weight += candidate.clause->weight;
  return weight;
}

bool is_unobservable(const Goal& goal) {
  return goal.kind == Kind::Unify || goal.kind == Kind::HasType || goal.kind == Kind::Identical;
}

class ClauseIndexer {
 public:
  explicit ClauseIndexer(Compilation& compilation)
      : compilation_(compilation), heap_(compilation.heap), ir_(compilation.ir) {}

  void emit_node(Node node) {
    std::erase_if(node.candidates, [&](const Candidate& candidate) {
      const auto comparison = find_first_comparison(node, candidate);
      return comparison &&
             (node.facts.orders(comparison->left, comparison->right) & comparison->orders) == 0;
    });
    if (node.candidates.size() > 1) {
      if (switch_on_order(node, node.candidates[0])) return;
      for (std::size_t subject = 0; subject < node.subjects.size(); ++subject) {
        if (switch_on_key(node, subject)) return;
      }
      if (switch_on_order(node, node.candidates[1])) return;
    }
    std::vector<const Clause*> chain;
    for (const Candidate& candidate : node.candidates) chain.push_back(candidate.clause);
    lower_chain(compilation_, chain, node.facts);
  }

 private:
  ArgumentConstraint get_constraint(const Candidate& candidate, std::size_t subject) const {
    const Cell pattern = candidate.patterns[subject];
    if (pattern == kNoCell) return {};
    if (!is_var(pattern)) return {pattern};
    ArgumentConstraint constraint;
    for (const Goal& goal : candidate.clause->body) {
      if (!is_unobservable(goal)) break;
      const Cell left = heap_.arg(goal.term, 0);
      if (goal.kind == Kind::HasType) {
        if (left == pattern) constraint.types &= goal.set;
      } else if (goal.kind == Kind::Unify || goal.set != 0) {
        const Cell right = heap_.arg(goal.term, 1);
        const Cell other = left == pattern ? right : left;
        if ((left == pattern || right == pattern) && !is_var(other))
          return {other, constraint.types};
      }
    }
    return constraint;
  }

  // The clause's first comparison, if its operands are subjects or constants and no observable goal
  // precedes it.
  std::optional<PathFacts::KnownOrdering> find_first_comparison(const Node& node,
                                                                const Candidate& candidate) const {
    const auto goal = std::ranges::find_if_not(candidate.clause->body, is_unobservable);
    if (goal == candidate.clause->body.end() || goal->kind != Kind::Compare) return std::nullopt;
    std::array<Comparand, 2> sides;
    for (std::size_t side = 0; side < 2; ++side) {
      const Cell term = heap_.arg(goal->term, side);
      const auto subject = std::ranges::find(candidate.patterns, term);
      if (is_small_int(term)) {
        sides.at(side).constant = term;
      } else if (is_var(term) && subject != candidate.patterns.end()) {
        sides.at(side).reg = node.subjects[subject - candidate.patterns.begin()];
      } else {
        return std::nullopt;
      }
    }
    return PathFacts::KnownOrdering{sides[0], sides[1], goal->set};
  }

  bool switch_on_order(const Node& node, const Candidate& guarded) {
    const auto comparison = find_first_comparison(node, guarded);
    if (!comparison) return false;
    const auto [left, right, accepted] = *comparison;
    const PathFacts tested_orderings{.ordered = node.tested_orderings};
    if ((tested_orderings.orders(left, right) & node.facts.orders(left, right) & kUnordered) == 0)
      return false;

    // Orders that every clause treats alike share a branch.
    std::vector<OrderSet> groups{kLess | kEqual | kGreater};
    for (const Candidate& candidate : node.candidates) {
      const auto candidate_comparison = find_first_comparison(node, candidate);
      if (!candidate_comparison) continue;
      const OrderSet orders = PathFacts{.ordered = {*candidate_comparison}}.orders(left, right);
      for (const OrderSet group : std::exchange(groups, {})) {
        for (const OrderSet subgroup : {group & orders, group & ~orders}) {
          if (subgroup != 0) groups.push_back(subgroup);
        }
      }
    }
    const std::size_t child_budget = node.budget / (groups.size() + 1);
    if (child_budget < get_total_weight(node.candidates) / 2) return false;

    Instruction branch{.op = Op::SwitchOrder,
                       .uses = {load_comparand(left), load_comparand(right)}};
    const Label first = ir_.label_count();
    for (std::size_t i = 0; i < groups.size(); ++i) ir_.new_label();
    for (const OrderSet order : {kLess, kEqual, kGreater}) {
      const auto contains_order = [order](OrderSet group) { return (group & order) != 0; };
      branch.labels.push_back(first +
                              (std::ranges::find_if(groups, contains_order) - groups.begin()));
    }
    ir_.emit(std::move(branch));

    Node fallback_node = node;
    fallback_node.budget = child_budget;
    fallback_node.tested_orderings.push_back({left, right, accepted & ~kUnordered});
    emit_node(fallback_node);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      Node child = fallback_node;
      child.facts.ordered.push_back({left, right, groups[i]});
      ir_.bind_label(first + i);
      emit_node(std::move(child));
    }
    return true;
  }

  Reg load_comparand(Comparand side) {
    if (side.reg != kNoReg) return side.reg;
    return ir_.emit({.op = Op::LoadConst, .defs = {ir_.new_temporary()}, .cell = side.constant})
        .defs[0];
  }

  // The candidates for each key, in order of first appearance, and for any other key.
  struct Buckets {
    std::vector<Cell> keys;
    std::vector<Candidates> keyed;
    Candidates other;
    std::size_t weight = 0;
  };

  std::optional<Buckets> group_by_key(const Node& node, std::size_t subject) const {
    Buckets buckets;
    CellMap<std::size_t> positions;
    std::vector<ArgumentConstraint> constraints;
    std::size_t keyed_count = 0;
    for (const Candidate& candidate : node.candidates) {
      const Cell term = constraints.emplace_back(get_constraint(candidate, subject)).term;
      const Cell key = term == kNoCell ? kNoCell : get_switch_key(heap_, term);
      if (key == kNoCell) continue;
      ++keyed_count;
      if (positions.try_emplace(key, buckets.keys.size()).second) buckets.keys.push_back(key);
    }
    // A compound that occurs only in the first clause is usually an output argument, and a switch
    // on it never avoids a choice point.
    if (keyed_count == 0 ||
        (keyed_count == 1 && node.subjects[subject] != 0 && is_compound(constraints[0].term))) {
      return std::nullopt;
    }
    buckets.keyed.resize(buckets.keys.size());
    buckets.weight = get_total_weight(node.candidates);
    for (std::size_t i = 0; i < constraints.size() && buckets.weight <= node.budget; ++i) {
      const auto add = [&](Candidates& bucket) {
        heap_.spend(node.subjects.size());
        bucket.push_back(node.candidates[i]);
        buckets.weight += node.candidates[i].clause->weight;
      };
      const auto [term, types] = constraints[i];
      if (term == kNoCell) {
        for (std::size_t k = 0; k < buckets.keys.size(); ++k) {
          if ((get_key_type(buckets.keys[k]) & types) != 0) add(buckets.keyed[k]);
        }
        if (types != kVarType) add(buckets.other);
      } else if (!is_box(term)) {
        add(buckets.keyed[positions.at(get_switch_key(heap_, term))]);
      }
    }
    if (buckets.weight > node.budget) return std::nullopt;
    return buckets;
  }

  bool switch_on_key(const Node& node, std::size_t subject) {
    const Reg reg = node.subjects[subject];
    if (std::ranges::contains(node.switched_registers, reg)) return false;
    std::optional<Buckets> buckets = group_by_key(node, subject);
    if (!buckets) return false;

    const Label other = buckets->other.empty() ? compilation_.backtrack : ir_.new_label();
    std::vector<Label> labels(buckets->keys.size());
    std::ranges::generate(labels, [this] { return ir_.new_label(); });
    emit_switch(reg, buckets->keys, labels, other);

    const auto make_child = [&](Candidates candidates) {
      Node result{node.subjects, node.switched_registers, std::move(candidates), node.facts,
                  node.tested_orderings};
      result.switched_registers.push_back(reg);
      result.budget = node.budget * get_total_weight(result.candidates) / buckets->weight;
      return result;
    };
    emit_node(make_child(node.candidates));
    for (std::size_t k = 0; k < labels.size(); ++k) {
      ir_.bind_label(labels[k]);
      Node keyed_node = make_child(std::move(buckets->keyed[k]));
      record_key(keyed_node, subject, buckets->keys[k]);
      emit_node(std::move(keyed_node));
    }
    if (other != compilation_.backtrack) {
      ir_.bind_label(other);
      emit_node(make_child(std::move(buckets->other)));
    }
    return true;
  }

  void emit_switch(Reg reg, const std::vector<Cell>& keys, const std::vector<Label>& labels,
                   Label other) {
    Instruction list{.op = Op::SwitchList, .uses = {reg}, .labels = {other, other, other}};
    Instruction table{.op = Op::Switch, .uses = {reg}, .labels = {other}, .keys = keys};
    bool only_lists = true;
    for (std::size_t k = 0; k < keys.size(); ++k) {
      only_lists = only_lists && (keys[k] == kPairFunctor || keys[k] == kNil);
      list.labels[keys[k] == kNil ? 1 : 0] = labels[k];
      table.labels.push_back(labels[k]);
    }
    ir_.emit(only_lists ? list : table);
  }

  // Records a subject's key. A compound's arguments become subjects, before the later subjects.
  void record_key(Node& node, std::size_t subject, Cell key) {
    PathFacts::KnownFunctor& known_functor = node.facts.identified.emplace_back(
        PathFacts::KnownFunctor{node.subjects[subject], key, {}});
    if (!is_compound_key(key)) return;
    const std::size_t arity = functor_arity(key);
    if (arity > kMaxPredicateArity) throw CompilerLimitExceeded{};
    for (std::size_t i = 0; i < arity; ++i) known_functor.args.push_back(ir_.new_temporary());
    ir_.emit(known_functor.unpack());
    if (node.subjects.size() + arity > kMaxSubjects) return;
    const auto insert_index = static_cast<std::ptrdiff_t>(subject) + 1;
    for (Candidate& candidate : node.candidates) {
      const Cell term = get_constraint(candidate, subject).term;
      candidate.patterns.insert(candidate.patterns.begin() + insert_index, arity, kNoCell);
      for (std::size_t i = 0; i < arity && term != kNoCell; ++i) {
        candidate.patterns[insert_index + i] = heap_.arg(term, i);
      }
    }
    node.subjects.insert(node.subjects.begin() + insert_index, known_functor.args.begin(),
                         known_functor.args.end());
  }

  Compilation& compilation_;
  Heap& heap_;
  Ir& ir_;
};

}  // namespace

void index_and_lower_clauses(Compilation& compilation, const std::vector<Clause>& clauses) {
  Node root;
  for (Reg reg = 0; reg < std::min(compilation.arity(), kMaxSubjects); ++reg) {
    root.subjects.push_back(reg);
  }
  for (const Clause& clause : clauses) {
    Candidate& candidate = root.candidates.emplace_back(Candidate{&clause, {}});
    for (const Reg reg : root.subjects) {
      candidate.patterns.push_back(compilation.heap.arg(clause.head, reg));
    }
  }
  root.budget = kMaxGrowthFactor * get_total_weight(root.candidates) + kBaseWeightBudget;
  ClauseIndexer(compilation).emit_node(std::move(root));
  compilation.ir.bind_label(compilation.backtrack, true);
  compilation.ir.emit({.op = Op::Fail, .cold = true});
}

}  // namespace resolvent
