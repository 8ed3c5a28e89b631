// Converts a clause's term to a tree of goals.
#include <optional>

#include "engine/compiler/body.hpp"
#include "engine/compiler/integer_guards.hpp"
#include "engine/compiler/passes.hpp"
#include "engine/term/compare.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/unify.hpp"

namespace resolvent {
namespace {

using Kind = Goal::Kind;

struct InlineGoal {
  Cell functor;
  Kind kind;
  Word set = 0;
};

constexpr TypeSet kNumberType = kIntegerType | kFloatType;

constexpr auto kInlineGoals = std::to_array<InlineGoal>({
    {functor("fail"_atom, 0), Kind::Fail},
    {functor("false"_atom, 0), Kind::Fail},
    {functor("="_atom, 2), Kind::Unify},
    {functor("\\="_atom, 2), Kind::NotUnify},
    {functor("var"_atom, 1), Kind::HasType, kVarType},
    {functor("nonvar"_atom, 1), Kind::HasType, kAnyType & ~kVarType},
    {functor("atom"_atom, 1), Kind::HasType, kAtomType},
    {functor("number"_atom, 1), Kind::HasType, kNumberType},
    {functor("atomic"_atom, 1), Kind::HasType, kAtomType | kNumberType | kStringType},
    {functor("compound"_atom, 1), Kind::HasType, kCompoundType},
    {functor("callable"_atom, 1), Kind::HasType, kAtomType | kCompoundType},
    {functor("integer"_atom, 1), Kind::HasType, kIntegerType},
    {functor("float"_atom, 1), Kind::HasType, kFloatType},
    {functor("string"_atom, 1), Kind::HasType, kStringType},
    {functor("=="_atom, 2), Kind::Identical, 1},
    {functor("\\=="_atom, 2), Kind::Identical, 0},
    {functor("@<"_atom, 2), Kind::TermOrder, kLess},
    {functor("@>"_atom, 2), Kind::TermOrder, kGreater},
    {functor("@=<"_atom, 2), Kind::TermOrder, kLess | kEqual},
    {functor("@>="_atom, 2), Kind::TermOrder, kGreater | kEqual},
    {functor("compare"_atom, 3), Kind::Order},
    {functor("<"_atom, 2), Kind::Compare, kLess},
    {functor(">"_atom, 2), Kind::Compare, kGreater},
    {functor("=<"_atom, 2), Kind::Compare, kLess | kEqual},
    {functor(">="_atom, 2), Kind::Compare, kGreater | kEqual},
    {functor("=:="_atom, 2), Kind::Compare, kEqual},
    {functor("=\\="_atom, 2), Kind::Compare, kLess | kGreater | kUnordered},
    {functor("is"_atom, 2), Kind::Is},
    {functor("$choice"_atom, 1), Kind::Intrinsic, static_cast<Word>(Op::GetBarrier)},
    {functor("$cut"_atom, 1), Kind::Intrinsic, static_cast<Word>(Op::Cut)},
    {functor("$pop"_atom, 1), Kind::Intrinsic, static_cast<Word>(Op::Pop)},
    {functor("$arg"_atom, 3), Kind::Intrinsic, static_cast<Word>(Op::Argument)},
    {functor("$call"_atom, 0), Kind::Intrinsic, static_cast<Word>(Op::MetaCall)},
    {functor("$body"_atom, 0), Kind::Intrinsic, static_cast<Word>(Op::RunBody)},
});

class Desugarer {
 public:
  explicit Desugarer(Compilation& compilation)
      : compilation_(compilation), heap_(compilation.heap) {}

  Clause desugar_clause(const SourceClause& source, std::uint32_t number) {
    Clause result{.number = number, .head = source.head};
    barrier_count_ = 1;
    compilation_.measure_term(source.body);
    result.body = desugar_body(source.body, {compilation_.unit.scope, kClauseBarrier, 0});
    result.lifetimes.resize(barrier_count_);
    analyze_clause(compilation_, result);
    return result;
  }

 private:
  struct Context {
    Scope scope;
    Variable barrier;
    std::size_t depth;

    Context make_nested() const {
      if (depth >= kMaxNesting) throw CompilerLimitExceeded{};
      return {scope, barrier, depth + 1};
    }
  };

  Goals desugar_body(Cell term, Context context) {
    Goals result;
    add_goals(term, context.make_nested(), result);
    return result;
  }

  void add_goals(Cell term, Context context, Goals& out) {
    for (; heap_.has_functor(term, functor(","_atom, 2)); term = heap_.arg(term, 1)) {
      add_goals(heap_.arg(term, 0), context.make_nested(), out);
    }
    if (!is_callable(term)) throw CompilerLimitExceeded{};
    switch (heap_.functor_of(term)) {
      case functor("true"_atom, 0): return;
      case functor("!"_atom, 0):
        return out.push_back({.kind = Kind::Cut, .barrier = context.barrier});
      case functor("|"_atom, 2):
      case functor(";"_atom, 2): return out.push_back(desugar_disjunction(term, context));
      case functor("->"_atom, 2):
      case functor("*->"_atom, 2):
        return out.push_back(desugar_conditional(term, "fail"_atom, context));
      case functor("\\+"_atom, 1): {
        Goal negation{.kind = Kind::If, .barrier = barrier_count_++};
        negation.bodies = {{}, {{.kind = Kind::Fail}}, {}};
        add_called(heap_.arg(term, 0), context, negation.bodies[0]);
        return out.push_back(std::move(negation));
      }
      case functor("call"_atom, 1): return add_called(heap_.arg(term, 0), context, out);
      case functor(":"_atom, 2):
        if (!is_atom(heap_.arg(term, 0))) return add_meta_call(term, out);
        context.scope = scope_in_module(heap_.arg(term, 0), heap_.atom_text(heap_.arg(term, 0)));
        return add_goals(heap_.arg(term, 1), context.make_nested(), out);
      default: break;
    }
    const Cell tests =
        context.scope == Scope::Internal ? expand_integer_guard(heap_, term) : kNoCell;
    if (tests != kNoCell) return add_goals(tests, context, out);
    add_predicate(term, context, out);
  }

  Goal desugar_disjunction(Cell term, Context context) {
    const Cell left = heap_.arg(term, 0);
    if (heap_.has_functor(left, functor("->"_atom, 2)) ||
        heap_.has_functor(left, functor("*->"_atom, 2))) {
      return desugar_conditional(left, heap_.arg(term, 1), context);
    }
    Goal result{.kind = Kind::Or};
    result.bodies.push_back(desugar_body(left, context));
    result.bodies.push_back(desugar_body(heap_.arg(term, 1), context));
    const Goals& first = result.bodies[0];
    result.is_all_solutions_loop =
        context.scope == Scope::Internal && !first.empty() && first.back().kind == Kind::Fail;
    return result;
  }

  Goal desugar_conditional(Cell if_then, Cell else_branch, Context context) {
    Goal result{.kind = heap_.name_of(if_then) == "->"_atom ? Kind::If : Kind::SoftIf,
                .barrier = barrier_count_++};
    add_opaque(heap_.arg(if_then, 0), context, result.bodies.emplace_back());
    result.bodies.push_back(desugar_body(heap_.arg(if_then, 1), context));
    result.bodies.push_back(desugar_body(else_branch, context));
    return result;
  }

  // Returns whether `term` contains a cut, or nullopt if a goal in it is unknown at compile time.
  std::optional<bool> find_static_cut(Cell term) {
    bool has_cut = false;
    WorkStack pending_goals(heap_);
    for (pending_goals.push(term); !pending_goals.empty();) {
      term = pending_goals.pop();
      if (!is_callable(term) || term == "$"_atom) return std::nullopt;
      has_cut = has_cut || term == "!"_atom;
      const Cell name = heap_.functor_of(term);
      if (is_connective(name) || name == functor(":"_atom, 2)) {
        pending_goals.push(heap_.arg(term, 0));
        pending_goals.push(heap_.arg(term, 1));
      }
    }
    return has_cut;
  }

  void add_opaque(Cell body, Context context, Goals& out) {
    if (!find_static_cut(body).value_or(true)) return add_goals(body, context.make_nested(), out);
    Goal block{.kind = Kind::Block, .barrier = context.barrier = barrier_count_++};
    block.bodies.push_back(desugar_body(body, context));
    out.push_back(std::move(block));
  }

  void add_called(Cell goal, Context context, Goals& out) {
    if (find_static_cut(goal)) {
      context.scope = compilation_.unit.scope;
      return add_opaque(goal, context, out);
    }
    add_meta_call(goal, out);
  }

  void add_meta_call(Cell goal, Goals& out) {
    const Cell call = heap_.make("call"_atom, {goal});
    out.push_back({.kind = Kind::Call,
                   .term = call,
                   .callee = compilation_.linker.callee(heap_.functor_of(call), Scope::Library)});
  }

  void add_predicate(Cell term, Context context, Goals& out) {
    const Cell name = heap_.functor_of(term);
    if (functor_arity(name) > kMaxPredicateArity) throw CompilerLimitExceeded{};
    Goal goal{.kind = Kind::Call,
              .term = term,
              .callee = compilation_.linker.callee(name, context.scope)};
    if (goal.callee.expanded) {
      if (const Cell body = expand_goal(term); body != kNoCell) {
        context.scope = Scope::Internal;
        return add_opaque(body, context, out);
      }
    }
    if (goal.callee.primitive != nullptr) goal.kind = Kind::Primitive;
    const auto* inline_goal = std::ranges::find(kInlineGoals, name, &InlineGoal::functor);
    if (goal.callee.built_in && inline_goal != kInlineGoals.end()) {
      goal.kind = inline_goal->kind;
      goal.set = inline_goal->set;
    }
    out.push_back(std::move(goal));
  }

  // The body of the first clause that can match `goal`, if that match is certain and no other
  // clause would be tried. Otherwise kNoCell.
  Cell expand_goal(Cell goal) {
    const auto clauses = compilation_.linker.clauses(heap_.functor_of(goal), heap_);
    const Buffer<Cell> variables = term_variables(heap_, goal);
    for (const SourceClause& candidate : clauses) {
      const Heap::Mark mark = heap_.mark();
      if (!unify(heap_, candidate.head, goal)) {
        heap_.undo(mark);
        continue;
      }
      const bool has_cut = heap_.has_functor(candidate.body, functor(","_atom, 2)) &&
                           heap_.arg(candidate.body, 0) == "!"_atom;
      const auto is_unbound = [this](Cell var) { return heap_.deref(var) == var; };
      if (std::ranges::all_of(variables, is_unbound) &&
          (has_cut || &candidate == &clauses.back())) {
        heap_.keep(mark);
        return has_cut ? heap_.arg(candidate.body, 1) : candidate.body;
      }
      heap_.undo(mark);
      break;
    }
    return kNoCell;
  }

  Compilation& compilation_;
  Heap& heap_;
  Variable barrier_count_ = 0;
};

}  // namespace

std::vector<Clause> desugar(Compilation& compilation) {
  Desugarer desugarer(compilation);
  std::vector<Clause> clauses;
  clauses.reserve(compilation.unit.clauses.size());
  for (const SourceClause& source : compilation.unit.clauses) {
    clauses.push_back(desugarer.desugar_clause(source, clauses.size()));
  }
  return clauses;
}

}  // namespace resolvent
