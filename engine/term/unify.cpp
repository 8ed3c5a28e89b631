#include "engine/term/unify.hpp"

#include <optional>

#include "engine/term/errors.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/term_pair_iterator.hpp"

namespace resolvent {
namespace {

// A plain variable is bound before an attributed one, and a newer one before an older.
bool should_bind_first(Cell var, Cell other) {
  if (!is_var(other)) return true;
  return is_attvar(var) == is_attvar(other) ? var > other : is_attvar(other);
}

bool passes_occurs_check(Heap& heap, Cell var, Cell term, OccursCheck check) {
  if (!is_compound(term) || !occurs_in(heap, var, term)) return true;
  if (check == OccursCheck::Error) throw iso_error(heap, heap.make("occurs_check", {var, term}));
  return false;
}

// Fast path for small terms without attributes, which need neither a growing stack nor cycle
// detection. Returns nullopt for other terms, and keeps the bindings made so far.
std::optional<bool> unify_small(Heap& heap, Cell left, Cell right) {
  constexpr std::size_t kMaxDepth = 16;
  constexpr std::size_t kMaxCompoundCount = 256;
  constexpr std::size_t kMaxFastPathArity = 64;
  struct ArgumentRange {
    const Cell* left;
    const Cell* right;
    const Cell* left_end;
  };
  std::array<ArgumentRange, kMaxDepth> suspended;
  std::size_t depth = 0;
  const Cell* cells = &heap[0];
  ArgumentRange range{nullptr, nullptr, nullptr};
  for (std::size_t compound_count = 0;;) {
    if (left == right) {
      // Nothing is left to do for this pair.
    } else if (is_var(left) || is_var(right)) {
      if (!is_var(left) || (is_var(right) && left < right)) std::swap(left, right);
      if (is_attvar(left)) return std::nullopt;
      heap.bind(left, right);
    } else if (tag_of(left) != tag_of(right) || !is_pointer(left)) {
      return false;
    } else {
      const Cell* left_args = cells + index_of(left);
      const Cell* right_args = cells + index_of(right);
      std::size_t arity = 2;
      if (!is_pair(left)) {
        if (*left_args != *right_args++) return false;
        arity = functor_arity(*left_args++);
      }
      if (is_box(left) || arity > kMaxFastPathArity || depth == kMaxDepth ||
          ++compound_count > kMaxCompoundCount)
        return std::nullopt;
      if (range.left != range.left_end) suspended[depth++] = range;
      range = {left_args, right_args, left_args + arity};
    }
    if (range.left == range.left_end) {
      if (depth == 0) return true;
      range = suspended[--depth];
    }
    left = heap.deref(*range.left++);
    right = heap.deref(*range.right++);
  }
}

[[gnu::noinline]] bool unify_general(Heap& heap, Cell left, Cell right, OccursCheck check) {
  left = heap.deref(left);
  right = heap.deref(right);
  TermPairIterator pairs(heap);
  do {
    if (left == right) continue;
    if (is_var(left) || is_var(right)) {
      if (!is_var(left) || !should_bind_first(left, right)) std::swap(left, right);
      if (check != OccursCheck::Off && !passes_occurs_check(heap, left, right, check)) return false;
      heap.bind(left, right);
    } else if (is_compound(left) && is_compound(right)) {
      const Cell functor = heap.functor_of(left);
      if (functor != heap.functor_of(right)) return false;
      pairs.enter(left, right, functor_arity(functor));
    } else if (is_box(left) && is_box(right)) {
      heap.spend(box_cells(heap[index_of(left)]));
      if (!boxes_equal(&heap[index_of(left)], &heap[index_of(right)])) return false;
    } else {
      return false;
    }
  } while (pairs.next(left, right));
  return true;
}

}  // namespace

bool unify(Heap& heap, Cell left, Cell right, OccursCheck check) {
  if (check == OccursCheck::Off) {
    if (const auto unified = unify_small(heap, heap.deref(left), heap.deref(right)))
      return *unified;
  }
  return unify_general(heap, left, right, check);
}

bool try_unify(Heap& heap, Cell left, Cell right) {
  const Heap::Mark mark = heap.mark();
  const bool unified = unify(heap, left, right);
  if (unified) {
    heap.keep(mark);
  } else {
    heap.undo(mark);
  }
  return unified;
}

bool can_unify(Heap& heap, Cell left, Cell right) {
  const Heap::Mark mark = heap.mark();
  const bool unified = unify(heap, left, right);
  heap.undo(mark);
  return unified;
}

}  // namespace resolvent
