// Translates arithmetic and Boolean terms to propagators.
#pragma once

#include "engine/library/clpfd/linear.hpp"

namespace resolvent::fd {

enum class Comparator : std::uint8_t { Equal, Unequal, AtMost, AtLeast, Less, Greater };
// Indexed by Comparator. The numbers in clpfd.pl use the same order.
inline constexpr auto kComparatorNames =
    std::to_array<std::string_view>({"#=", "#\\=", "#=<", "#>=", "#<", "#>"});

// Posts the non-linear operations. See post_operation() for `conditions`. Returns nullopt if
// post_operation() returns kNoCell.
std::optional<Comparison> read_comparison(Store& store, Comparator comparator, Cell left,
                                          Cell right, AccountedVector<Cell>* conditions);

bool post_relation(Store& store, Comparator comparator, Cell left, Cell right);

// Posts `formula`, a combination of reifiable constraints, as true.
bool post_formula(Store& store, Cell formula);
// Returns the formula of a Connective propagator, without its truth value.
Cell make_connective_formula(Heap& heap, Propagator self);

}  // namespace resolvent::fd
