#include "engine/library/builtins/database/clause_terms.hpp"

#include "engine/term/numbers.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {

Cell strip_module(Heap& heap, Cell term) {
  term = heap.deref(term);
  for (std::size_t depth = 0; heap.has_functor(term, functor(":"_atom, 2)); ++depth) {
    heap.spend(1);
    if (depth > heap.top()) throw type_error(heap, "acyclic_term", term);
    const Cell module = heap.arg(term, 0);
    if (!is_atom(module)) throw expected(heap, "module", module);
    term = heap.arg(term, 1);
  }
  return term;
}

Cell read_head(Heap& heap, Cell term) {
  term = strip_module(heap, term);
  if (!is_callable(term)) throw expected(heap, "callable", term);
  return term;
}

ClauseParts split_clause(Heap& heap, Cell clause) {
  clause = read_head(heap, clause);
  if (!heap.has_functor(clause, functor(":-"_atom, 2))) return {clause, "true"_atom};
  return {read_head(heap, heap.arg(clause, 0)), heap.arg(clause, 1)};
}

Cell read_indicator(Heap& heap, Cell term) {
  term = strip_module(heap, term);
  const bool is_nonterminal = heap.has_functor(term, functor("//"_atom, 2));
  if (!is_nonterminal && !heap.has_functor(term, functor("/"_atom, 2))) {
    throw expected(heap, "predicate_indicator", term);
  }
  const Cell name = strip_module(heap, heap.arg(term, 0));
  const Cell arity = heap.arg(term, 1);
  if (is_var(name) || is_var(arity)) throw instantiation_error(heap);
  if (!is_atom(name)) throw type_error(heap, "atom", name);
  if (!heap.is_integer(arity)) throw type_error(heap, "integer", arity);
  if (std::is_lt(compare_numbers(heap, arity, small_int(0)))) {
    throw domain_error(heap, "not_less_than_zero", arity);
  }
  const std::int64_t implicit_argument_count = is_nonterminal ? 2 : 0;
  const Cell max_arity =
      small_int(static_cast<std::int64_t>(kMaxPredicateArity) - implicit_argument_count);
  if (std::is_gt(compare_numbers(heap, arity, max_arity))) {
    throw representation_error(heap, "max_procedure_arity");
  }
  return functor(name, small_int_value(arity) + implicit_argument_count);
}

Buffer<Cell> read_indicators(Heap& heap, Cell term) {
  if (!is_acyclic(heap, term)) throw type_error(heap, "acyclic_term", term);
  Buffer<Cell> functors(heap.account());
  WorkStack pending(heap);
  pending.push(term);
  while (!pending.empty()) {
    heap.spend(1);
    const Cell item = strip_module(heap, pending.pop());
    if (is_pair(item) || heap.has_functor(item, functor(","_atom, 2))) {
      pending.push(heap.arg(item, 1));
      pending.push(heap.arg(item, 0));
    } else if (is_struct(item) && heap.functor_of(item) == functor(heap.atom("as"), 2)) {
      pending.push(heap.arg(item, 0));
    } else if (item != kNil) {
      functors.push_back(read_indicator(heap, item));
    }
  }
  return functors;
}

PrologError static_procedure_error(Heap& heap, Cell functor) {
  return permission_error(heap, "modify", "static_procedure", heap.make_indicator(functor));
}

void check_modifiable(const Layer& layer, Heap& heap, Cell functor, const Predicate* predicate) {
  if (predicate == nullptr) return;
  const Properties& properties = predicate->properties();
  const bool is_static =
      properties.protection == Protection::Iso ||
      (properties.protection == Protection::User && !properties.dynamic) ||
      (properties.protection == Protection::System && layer.settings().flags.iso());
  if (is_static) throw static_procedure_error(heap, functor);
}

Outcome call_defined_clauses(Request& request, Cell goal) {
  Heap& heap = request.heap();
  const Predicate* predicate = request.layer().find(heap.functor_of(goal));
  if (predicate != nullptr && predicate->clauses() != nullptr) {
    const Properties& declared = predicate->properties();
    const bool may_be_empty = declared.dynamic || declared.discontiguous || declared.multifile;
    if (may_be_empty || predicate->clauses()->size() != 0) return request.call_clauses(goal);
  }
  return request.call(make_internal_goal(heap, "$unknown", {goal}));
}

Outcome each_match(Request& request, Cell pattern, std::span<const Cell> candidates) {
  Heap& heap = request.heap();
  Buffer<Cell> matches(heap.account());
  for (const Cell candidate : candidates) {
    if (can_unify(heap, pattern, candidate)) matches.push_back(candidate);
  }
  if (matches.size() > 1) return request.each(pattern, heap.make_list(matches));
  return answer(!matches.empty() && unify(heap, pattern, matches[0]));
}

}  // namespace resolvent
