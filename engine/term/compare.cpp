#include "engine/term/compare.hpp"

#include <cmath>

#include "engine/term/numbers.hpp"
#include "engine/term/term_pair_iterator.hpp"

namespace resolvent {
namespace {

enum class TypeRank : std::uint8_t { Variable, Number, String, Atom, Compound };

template <typename T>
int compare_three_way(T left, T right) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

TypeRank get_type_rank(const Heap& heap, Cell term) {
  if (is_compound(term)) return TypeRank::Compound;
  if (is_var(term)) return TypeRank::Variable;
  if (tag_of(term) == Tag::Symbol) return TypeRank::Atom;
  if (!is_box(term)) return TypeRank::Number;
  switch (box_kind(heap[index_of(term)])) {
    case BoxKind::Float:
    case BoxKind::PositiveInteger:
    case BoxKind::NegativeInteger: return TypeRank::Number;
    case BoxKind::String: return TypeRank::String;
  }
  std::unreachable();
}

int compare_texts(Heap& heap, std::string_view left, std::string_view right) {
  heap.spend(std::min(left.size(), right.size()) / kCellBytes);
  return left.compare(right);
}

int compare_number_terms(Heap& heap, Cell left, Cell right, NumberOrder order) {
  if (is_box(left)) heap.spend(box_cells(heap[index_of(left)]));
  const int by_type = compare_three_way(heap.is_float(right), heap.is_float(left));
  if (by_type != 0 && order == NumberOrder::Iso) return by_type;
  const std::partial_ordering by_value = compare_numbers(heap, left, right);
  if (by_value == std::partial_ordering::unordered) {
    return heap.is_float(left) && std::isnan(heap.float_value(left)) ? -1 : 1;
  }
  if (std::is_neq(by_value)) return std::is_lt(by_value) ? -1 : 1;
  if (by_type != 0 || !heap.is_float(left)) return by_type;
  return compare_three_way(std::signbit(heap.float_value(right)),
                           std::signbit(heap.float_value(left)));
}

// Compares two different cells, ignoring the arguments of compounds.
int compare_principal(Heap& heap, Cell left, Cell right, NumberOrder order) {
  if (is_small_int(left) && is_small_int(right)) {
    return compare_three_way(small_int_value(left), small_int_value(right));
  }
  const TypeRank rank = get_type_rank(heap, left);
  if (const int by_rank = compare_three_way(rank, get_type_rank(heap, right)); by_rank != 0)
    return by_rank;
  switch (rank) {
    case TypeRank::Variable: return compare_three_way(left, right);
    case TypeRank::Number: return compare_number_terms(heap, left, right, order);
    case TypeRank::Atom: return compare_texts(heap, heap.atom_text(left), heap.atom_text(right));
    case TypeRank::String: return compare_texts(heap, heap.box_text(left), heap.box_text(right));
    case TypeRank::Compound: break;
  }
  left = heap.functor_of(left);
  right = heap.functor_of(right);
  if (left == right) return 0;
  const int by_arity = compare_three_way(functor_arity(left), functor_arity(right));
  return by_arity != 0 ? by_arity
                       : compare_texts(heap, heap.atom_text(left), heap.atom_text(right));
}

}  // namespace

int compare_terms(Heap& heap, Cell left, Cell right, NumberOrder order) {
  left = heap.deref(left);
  right = heap.deref(right);
  TermPairIterator pairs(heap);
  do {
    if (left == right) continue;
    if (const int result = compare_principal(heap, left, right, order); result != 0) return result;
    if (is_compound(left)) pairs.enter(left, right, heap.arity_of(left));
  } while (pairs.next(left, right));
  return 0;
}

}  // namespace resolvent
