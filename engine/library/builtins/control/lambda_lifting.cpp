#include "engine/library/builtins/control/lambda_lifting.hpp"

#include <string>

#include "engine/compiler/body.hpp"
#include "engine/term/encoder.hpp"
#include "engine/term/encoding.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Whether `term` is valid as a clause body.
bool is_valid_body(Heap& heap, Cell term) {
  WorkStack goals(heap);
  for (goals.push(term); !goals.empty();) {
    heap.spend(1);
    term = goals.pop();
    if (!is_var(term) && !is_callable(term)) return false;
    if (!is_compound(term) || !is_connective(heap.functor_of(term))) continue;
    goals.push(heap.arg(term, 0));
    goals.push(heap.arg(term, 1));
  }
  return true;
}

// Returns the list of the variables of `term` that do not occur in `other`.
Cell collect_variables_not_in(Heap& heap, Cell term, Cell other) {
  const std::size_t excluded_count = term_variables(heap, other).size();
  const Buffer<Cell> variables = term_variables(heap, heap.make_pair(other, term));
  return heap.make_list(std::span(variables).subspan(excluded_count));
}

Cell conjoin(Heap& heap, Cell first, Cell second) { return heap.make(","_atom, {first, second}); }

// Returns a goal that unifies `copy` with a copy of `original`, in which only the variables of
// `free` are shared. It replaces the copy of the entire lambda at each call.
Cell make_copy_goal(Heap& heap, Cell free, Cell original, Cell copy) {
  const Cell share_goal = heap.make(
      "->"_atom, {heap.make("ground", {original}), heap.make("="_atom, {copy, original})});
  const Cell copy_goal =
      heap.make("copy_term_nat", {heap.make_pair(free, original), heap.make_pair(free, copy)});
  return heap.make(":"_atom, {"system"_atom, heap.make(";"_atom, {share_goal, copy_goal})});
}

}  // namespace

LiftedLambdas::LiftedLambdas(Heap& heap, const Layer& layer, Cell head, Cell body,
                             const Define& define)
    : heap_(heap), layer_(layer), pending_clauses_(heap.account()), mark_(heap.mark()) {
  lift_clause_lambdas(heap.make_pair(head, body));
  while (!pending_clauses_.empty()) {
    const Cell clause = pending_clauses_.pop_back();
    lift_clause_lambdas(clause);
    define(heap.head(clause), heap.tail(clause));
  }
}

LiftedLambdas::~LiftedLambdas() { heap_.unbind(mark_); }

void LiftedLambdas::lift_clause_lambdas(Cell clause) {
  WorkStack goals(heap_);
  for (goals.push(heap_.tail(clause)); !goals.empty();) {
    heap_.spend(1);
    const Cell goal = goals.pop();
    if (!is_struct(goal)) continue;
    const Predicate* predicate = layer_.find(heap_.functor_of(goal));
    if (predicate == nullptr || predicate->get_meta_arguments().is_empty()) continue;
    for (std::size_t index = 0; index < predicate->arity(); ++index) {
      const auto [kind, extra_count] = predicate->get_meta_arguments().get_argument(index);
      if (kind != MetaKind::Closure) continue;
      if (extra_count == 0) {
        goals.push(heap_.arg(goal, index));
      } else if (index == 0 && heap_.has_functor(heap_.arg(goal, 0), functor(">>"_atom, 2))) {
        lift_lambda(clause, goal, extra_count);
      }
    }
  }
}

void LiftedLambdas::lift_lambda(Cell clause, Cell goal, std::size_t argument_count) {
  const Cell lambda = heap_.arg(goal, 0);
  Cell parameters = heap_.arg(lambda, 0);
  Cell body = heap_.arg(lambda, 1);
  Cell free = kNil;
  if (heap_.has_functor(parameters, functor("/"_atom, 2))) {
    free = heap_.arg(parameters, 0);
    parameters = heap_.arg(parameters, 1);
    if (!heap_.has_functor(free, functor("{}"_atom, 1))) return;
  }
  const ListShape shape = list_shape(heap_, parameters);
  if (shape.end != kNil || shape.length != argument_count ||
      !is_built_in(functor(">>"_atom, argument_count + 2)) || !is_acyclic(heap_, lambda) ||
      !is_valid_body(heap_, body)) {
    return;
  }

  // Only variables that also occur elsewhere in the clause can be bound when the lambda is called.
  const std::size_t argument_index = Heap::args_of(goal);
  heap_.assign(argument_index, kNil);
  const Cell local_variables = collect_variables_not_in(heap_, lambda, clause);
  const Cell shared_variables =
      collect_variables_not_in(heap_, lambda, heap_.make_pair(local_variables, free));

  Buffer<Cell> closure(heap_.account());
  Buffer<Cell> head(heap_.account());
  if (free != kNil) {
    closure.push_back(free);
    head.push_back(free);
  }
  if (shared_variables != kNil) {
    closure.push_back(shared_variables);
    head.push_back(heap_.new_var());
  }
  const std::size_t first_parameter = head.size();
  for (; parameters != kNil; parameters = heap_.tail(parameters))
    head.push_back(heap_.head(parameters));
  if (shared_variables != kNil) {
    // The parameters belong to the copy, so they are unified after it is made.
    for (std::size_t i = head.size(); i-- > first_parameter;) {
      const Cell parameter = std::exchange(head[i], heap_.new_var());
      body = conjoin(heap_, heap_.make("="_atom, {parameter, head[i]}), body);
    }
    body = conjoin(heap_, make_copy_goal(heap_, free, head[first_parameter - 1], shared_variables),
                   body);
  }
  const Cell name = generate_name(heap_.make_list(head, body));
  heap_.assign(argument_index, heap_.make(name, closure));
  pending_clauses_.push_back(heap_.make_pair(heap_.make(name, head), body));
}

bool LiftedLambdas::is_built_in(Cell functor) const {
  const Predicate* predicate = layer_.find(functor);
  return predicate != nullptr && predicate->properties().protection != Protection::User;
}

// An atom that is not yet interned cannot name a predicate. The number starts at a hash of
// `definition`, so that a name denotes the same lambda in every program on which a session may be
// rebased.
Cell LiftedLambdas::generate_name(Cell definition) const {
  Encoder encoder(heap_.symbols());
  encoder.write_record(Record(heap_, definition).view());
  for (std::uint64_t number = checksum(encoder.get_bytes());; ++number) {
    heap_.spend(1);
    const std::string name = "$lambda_" + std::to_string(number);
    if (heap_.symbols().find(name) == kNoCell) return heap_.atom(name);
  }
}

}  // namespace resolvent
