#include "engine/library/builtins/database/ssu_rules.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/database/clause_cursor.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

constexpr Cell kConjunctionFunctor = functor(","_atom, 2);
constexpr std::string_view kNoMatchPredicateName = "$no_matching_rule";

// Compiles patterns into goals that test whether a term is an instance of them.
class MatchCompiler {
 public:
  explicit MatchCompiler(Heap& heap)
      : heap_(heap), tests_(heap.account()), pending_(heap), reservation_(heap.account()) {}

  // Returns a term with the functor of `pattern` and a distinct variable for each argument.
  Cell generalize_pattern(Cell pattern) {
    WorkStack args(heap_);
    for (std::size_t i = 0; i < heap_.arity_of(pattern); ++i) {
      const Cell arg = heap_.arg(pattern, i);
      args.push(is_var(arg) && record_first_occurrence(arg) ? arg : heap_.new_var());
    }
    return heap_.make(heap_.name_of(pattern), args.cells());
  }

  void match_arguments(Cell generalized, Cell pattern) {
    schedule_arguments(generalized, pattern);
    process_pending();
  }

  // Compiles `goal` as part of the head if it is Var = Pattern and Var has been matched. Otherwise
  // returns false.
  bool match_equation(Cell goal) {
    if (!heap_.has_functor(goal, functor("="_atom, 2))) return false;
    Cell subject = heap_.arg(goal, 0);
    Cell pattern = heap_.arg(goal, 1);
    if (!is_var(subject)) std::swap(subject, pattern);
    if (!seen_.contains(subject) || is_var(pattern)) return false;
    pending_.push(subject);
    pending_.push(pattern);
    process_pending();
    return true;
  }

  Cell prepend_tests(Cell goal) {
    while (!tests_.empty()) goal = heap_.make(","_atom, {tests_.pop_back(), goal});
    return goal;
  }

 private:
  bool record_first_occurrence(Cell var) {
    reservation_.add(4 * kCellBytes);
    return seen_.insert(var).second;
  }

  void schedule_arguments(Cell generalized, Cell pattern) {
    for (std::size_t i = heap_.arity_of(pattern); i-- > 0;) {
      pending_.push(heap_.arg(generalized, i));
      pending_.push(heap_.arg(pattern, i));
    }
  }

  void process_pending() {
    while (!pending_.empty()) {
      heap_.spend(4);
      const Cell pattern = pending_.pop();
      const Cell subject = pending_.pop();
      if (is_compound(pattern)) {
        const Cell generalized = generalize_pattern(pattern);
        tests_.push_back(heap_.make("nonvar"_atom, {subject}));
        tests_.push_back(heap_.make("="_atom, {subject, generalized}));
        schedule_arguments(generalized, pattern);
      } else if (subject != pattern) {
        tests_.push_back(heap_.make("=="_atom, {subject, pattern}));
      }
    }
  }

  Heap& heap_;
  Buffer<Cell> tests_;
  WorkStack pending_;
  boost::unordered_flat_set<Cell> seen_;
  Charge reservation_;
};

ClauseRef find_no_match_clause(Heap& heap, const ClauseTable& table) {
  const Cell no_match = functor(heap.atom(kNoMatchPredicateName), 1);
  heap.spend(table.size());
  ClauseRef found;
  for_each_clause(table, [&](ClauseRef clause) {
    if (clause.is_fact()) return;
    const RecordView record = clause.record();
    const Cell body = record[table.arity()];
    if (is_struct(body) && record[index_of(body)] == no_match) found = clause;
  });
  return found;
}

}  // namespace

ClauseParts translate_matching_rule(Heap& heap, Cell rule) {
  if (!is_acyclic(heap, rule)) throw representation_error(heap, "acyclic_term");
  Cell pattern = strip_module(heap, heap.arg(rule, 0));
  Cell guard = "true"_atom;
  if (heap.has_functor(pattern, kConjunctionFunctor)) {
    guard = heap.arg(pattern, 1);
    pattern = heap.arg(pattern, 0);
  }
  pattern = read_head(heap, pattern);

  MatchCompiler compiler(heap);
  const Cell head = compiler.generalize_pattern(pattern);
  compiler.match_arguments(head, pattern);
  while (heap.has_functor(guard, kConjunctionFunctor) &&
         compiler.match_equation(heap.arg(guard, 0))) {
    guard = heap.arg(guard, 1);
  }
  Cell body = heap.make(","_atom, {"!"_atom, heap.arg(rule, 1)});
  if (guard != "true"_atom && !compiler.match_equation(guard)) {
    body = heap.make(","_atom, {guard, body});
  }
  return {head, compiler.prepend_tests(body)};
}

ClauseParts no_match_clause(Heap& heap, Cell functor) {
  const Cell head = most_general_goal(heap, functor);
  return {head, heap.make(kNoMatchPredicateName, {head})};
}

void add_matching_rule(const Request& request, const effect::AddClause& rule) {
  Heap& heap = request.heap();
  const Cell name = heap.functor_of(rule.head);
  request.emit(rule);
  if (const ClauseRef old_no_match_clause =
          find_no_match_clause(heap, *request.layer().find(name)->clauses())) {
    request.emit(effect::RemoveClause{name, old_no_match_clause});
  }
  const auto [head, body] = no_match_clause(heap, name);
  request.emit(effect::AddClause{head, body, Position::Last, rule.storage});
}

bool has_matching_rules(Heap& heap, const ClauseTable& table) {
  return table.has_rules() && find_no_match_clause(heap, table);
}

}  // namespace resolvent
