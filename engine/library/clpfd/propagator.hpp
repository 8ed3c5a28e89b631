// The heap representation of a constraint, and the propagation function of each kind.
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent::fd {

class Store;

enum class Kind : std::uint8_t {
  // linear.cpp
  Differ,
  Offset,
  Linear,
  ReifiedLinear,
  // functions.cpp
  Function,
  // reification.cpp
  Connective,
  ReifiedMembership,
  // The following have the arguments Goal, Data, Item, ...; Goal is used only as a residual goal.
  AllDifferent,
  Disjunctive,
  Element,
  Lexicographic,
  Order,
  // These have low priority: they run only when no cheaper propagator is queued.
  Table,
  AllDistinct,
  Cardinality,
  Circuit,
  Cumulative,
  // long_sum.cpp. Also low priority, but with different arguments.
  SumBlock,
};

// A view of p(Kind, Status, Next, Argument, ...). Next is [] except while the propagator is in the
// store's queue, which is empty between primitives.
class Propagator {
 public:
  static constexpr std::size_t kHeader = 3;
  static constexpr Cell kAlive = "on"_atom;
  static constexpr Cell kEntailed = "off"_atom;
  // Marks a propagator as already reported, while residual goals are listed.
  static constexpr Cell kReported = "none"_atom;

  Propagator(Heap& heap, Cell term) : heap_(heap), args_index_(index_of(term) + 1) {}

  Kind kind() const { return static_cast<Kind>(small_int_value(heap_[args_index_])); }
  Cell status() const { return heap_[args_index_ + 1]; }
  void set_status(Cell status) const { heap_.assign(args_index_ + 1, status); }
  // Returns true, so that a propagation function can return the result.
  bool mark_entailed() const {
    set_status(kEntailed);
    return true;
  }
  Cell& next() const { return heap_[args_index_ + 2]; }

  std::size_t size() const { return functor_arity(heap_[args_index_ - 1]) - kHeader; }
  // Returns the dereferenced argument at `position`.
  Cell operator[](std::size_t position) const {
    return heap_.deref(heap_[args_index_ + kHeader + position]);
  }
  void set(std::size_t position, Cell value) const {
    heap_.assign(args_index_ + kHeader + position, value);
  }

  // Accessors for global constraints.
  Cell goal() const { return (*this)[0]; }
  Cell data() const { return (*this)[1]; }
  void set_data(Cell value) const { set(1, value); }
  std::size_t item_count() const { return size() - 2; }
  Cell item(std::size_t position) const { return (*this)[2 + position]; }
  void set_item(std::size_t position, Cell value) const { set(2 + position, value); }

 private:
  Heap& heap_;
  std::size_t args_index_;
};

// Each returns false if its constraint is unsatisfiable, and decides it once all arguments are
// bound. An argument may be bound to a value outside its domain, if the wakeup that will fail has
// not run yet.
bool propagate_differ(Store& store, Propagator self);
bool propagate_offset(Store& store, Propagator self);
bool propagate_linear(Store& store, Propagator self);
bool propagate_reified_linear(Store& store, Propagator self);
bool propagate_sum_block(Store& store, Propagator self);
bool propagate_function(Store& store, Propagator self);
bool propagate_connective(Store& store, Propagator self);
bool propagate_reified_membership(Store& store, Propagator self);
bool propagate_all_different(Store& store, Propagator self);
bool propagate_disjunctive(Store& store, Propagator self);
bool propagate_element(Store& store, Propagator self);
bool propagate_lexicographic(Store& store, Propagator self);
bool propagate_order(Store& store, Propagator self);
bool propagate_table(Store& store, Propagator self);
bool propagate_all_distinct(Store& store, Propagator self);
bool propagate_cardinality(Store& store, Propagator self);
bool propagate_circuit(Store& store, Propagator self);
bool propagate_cumulative(Store& store, Propagator self);

}  // namespace resolvent::fd
