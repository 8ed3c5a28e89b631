// Linear sums of variables, compared with zero.
#pragma once

#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {

enum class Relation : std::uint8_t { Equal, Unequal, AtMost };

struct Addend {
  Bound factor;
  Cell var;
};

struct Sum {
  explicit Sum(Heap& heap) : addends(heap), constant(heap, 0) {}

  void negate();

  AccountedVector<Addend, 8> addends;
  Bound constant;
};

struct Comparison {
  // Replaces the comparison with its logical negation.
  void invert();

  Relation relation;
  Sum sum;
};

// post_comparison() and reify_comparison() may rewrite `comparison`.
bool post_comparison(Store& store, Comparison& comparison);
// Returns a variable or a constant that is 1 if `comparison` holds, and 0 otherwise.
Cell reify_comparison(Store& store, Comparison& comparison);
// Constrains `truth` to be the truth value of `comparison`.
void post_reified_comparison(Store& store, const Comparison& comparison, Cell truth);

// Returns the bounds of `addend.factor` * `addend.var`.
Range get_addend_range(Store& store, Addend addend);
// Returns whether a sum with the bounds `sum` is in `relation` to zero, or nullopt if the bounds
// neither exclude zero nor entail the relation.
std::optional<bool> decide_relation(Relation relation, Range sum);

enum class Narrowing : std::uint8_t { Failed, Open, Entailed };
// Narrows the bounds of `addends`, whose sum plus a value of `offset` is in `relation` to zero.
// `relation` is Equal or AtMost.
Narrowing narrow_addends(Store& store, Relation relation, const AccountedVector<Addend, 8>& addends,
                         Range offset);

// Returns the remaining comparison of a Differ, Offset, Linear or ReifiedLinear propagator, without
// its truth value.
Comparison read_propagator_comparison(Store& store, Propagator self);

// The following require a Linear or ReifiedLinear propagator. The truth value of Linear is 1.
inline constexpr std::size_t kFirstAddend = 3;
inline Relation get_relation(Propagator self) {
  return static_cast<Relation>(small_int_value(self[0]));
}
inline Bound get_sum_constant(Heap& heap, Propagator self) { return {heap, self[1]}; }
inline Cell get_truth(Propagator self) { return self[2]; }
inline std::size_t count_addends(Propagator self) { return (self.size() - kFirstAddend) / 2; }
// Adds the addends at the indexes [first, end) to `result`. Bound addends go into its constant.
void read_addends(Store& store, Propagator self, std::size_t first, std::size_t end, Sum& result);

}  // namespace resolvent::fd
