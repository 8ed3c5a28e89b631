// Turns the lambdas in a static clause into predicates, so that they run compiled.
#pragma once

#include <functional>

#include "engine/database/layer.hpp"

namespace resolvent {

// For the lifetime of this object, each lambda that the clause passes to a meta-predicate such as
// maplist/N is replaced by a closure of a new, equivalent predicate. `define` is called with the
// single clause of each new predicate. Borrows `heap` and `layer`; use it on the heap's thread.
class LiftedLambdas {
 public:
  using Define = std::function<void(Cell head, Cell body)>;

  LiftedLambdas(Heap& heap, const Layer& layer, Cell head, Cell body, const Define& define);
  LiftedLambdas(const LiftedLambdas&) = delete;
  LiftedLambdas& operator=(const LiftedLambdas&) = delete;
  ~LiftedLambdas();

 private:
  void lift_clause_lambdas(Cell clause);
  void lift_lambda(Cell clause, Cell goal, std::size_t argument_count);
  bool is_built_in(Cell functor) const;
  Cell generate_name(Cell definition) const;

  Heap& heap_;
  const Layer& layer_;
  // The clauses not yet passed to `define`, each as a pair of head and body.
  Buffer<Cell> pending_clauses_;
  Heap::Mark mark_;
};

}  // namespace resolvent
