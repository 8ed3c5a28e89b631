// The non-linear operations of an expression.
#pragma once

#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {

// A view of a Function propagator: Result is Name(X, Y) if Defined is 1. Defined is 0 exactly when
// the operation is undefined, and Result is then 0. Y is [] for a unary operation.
struct Application {
  explicit Application(Propagator self)
      : name(self[0]), x(self[1]), y(self[2]), result(self[3]), defined(self[4]) {}

  Cell expression(Heap& heap) const {
    return y == kNil ? heap.make(name, {x}) : heap.make(name, {x, y});
  }

  Cell name;
  Cell x;
  Cell y;
  Cell result;
  Cell defined;
};

bool is_operation(const Heap& heap, Cell functor);

// Returns the result. If `conditions` is null, the operation must be defined, and kNoCell means
// that it is not. Otherwise appends to `conditions` a truth value for "the operation is defined".
Cell post_operation(Store& store, Cell name, Cell x, Cell y, AccountedVector<Cell>* conditions);

}  // namespace resolvent::fd
