// The facts about a call that the switches above a clause have established.
#pragma once

#include <algorithm>

#include "engine/compiler/ir.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// The key by which a switch distinguishes `term`: a constant or a functor. kNoCell for a variable
// or a box.
inline Cell get_switch_key(const Heap& heap, Cell term) {
  if (is_compound(term)) return heap.functor_of(term);
  return is_pointer(term) ? kNoCell : term;
}

inline bool is_compound_key(Cell key) { return has_kind(key, SymbolKind::Functor); }
inline TypeSet get_key_type(Cell key) {
  return is_compound_key(key) ? kCompoundType : unboxed_type(key);
}

// One side of a comparison: a register, or else a small integer.
struct Comparand {
  Reg reg = kNoReg;
  Cell constant = kNoCell;

  bool operator==(const Comparand&) const = default;
};

struct PathFacts {
  struct KnownFunctor {
    Reg reg;
    Cell key;
    // The registers into which a compound's arguments have been unpacked.
    Regs args;

    Instruction unpack() const {
      return {.op = key == kPairFunctor ? Op::UnpackPair : Op::UnpackStruct,
              .defs = args,
              .uses = {reg}};
    }
  };
  struct KnownOrdering {
    Comparand left;
    Comparand right;
    OrderSet orders;
  };

  const KnownFunctor* find(Reg reg) const {
    const auto found = std::ranges::find(identified, reg, &KnownFunctor::reg);
    return found == identified.end() ? nullptr : &*found;
  }

  // The possible orderings of `left` and `right`. With kUnordered, they may not be numbers.
  OrderSet orders(Comparand left, Comparand right) const {
    for (const KnownOrdering& ordering : ordered) {
      if (ordering.left == left && ordering.right == right) return ordering.orders;
      if (ordering.left == right && ordering.right == left)
        return swap_order_operands(ordering.orders);
    }
    for (Comparand* side : {&left, &right}) {
      if (const KnownFunctor* known_functor = find(side->reg)) side->constant = known_functor->key;
    }
    if (!is_small_int(left.constant) || !is_small_int(right.constant)) {
      return kLess | kEqual | kGreater | kUnordered;
    }
    return get_order(small_int_value(left.constant), small_int_value(right.constant));
  }

  // A compound comes before its arguments.
  std::vector<KnownFunctor> identified;
  std::vector<KnownOrdering> ordered;
};

}  // namespace resolvent
