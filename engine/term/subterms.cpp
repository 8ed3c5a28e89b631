#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Adds a heap index to `set`, which grows as needed, and returns whether it was already present.
bool test_and_set(Bitmap& set, std::size_t index) {
  set.extend(index + 1);
  return set.test_and_set(index);
}

// A traversal of this many cells amortizes the cost of clearing a bitmap of the heap.
std::size_t get_bitmap_threshold(const Heap& heap) {
  return Bitmap::kWordBits + heap.top() / Bitmap::kWordBits;
}

// Whether `term`, unfolded as a tree, has at most `max_cells` cells.
bool fits_when_unfolded(Heap& heap, Cell term, std::size_t max_cells) {
  WorkStack stack(heap);
  for (stack.push(term); !stack.empty();) {
    term = heap.deref(stack.pop());
    if (!is_compound(term)) continue;
    const std::size_t arity = heap.arity_of(term);
    if (arity > max_cells) return false;
    max_cells -= arity;
    heap.spend(arity);
    for (std::size_t i = arity; i-- > 0;) stack.push(heap[Heap::args_of(term) + i]);
  }
  return true;
}

}  // namespace

void Subterms::enter(Cell compound) {
  const std::size_t arity = heap_.arity_of(compound);
  visited_ += arity;
  if (visited_ > get_bitmap_threshold(heap_) && test_and_set(entered_, index_of(compound))) return;
  heap_.spend(arity);
  const std::size_t args = Heap::args_of(compound);
  for (std::size_t i = arity; i-- > 0;) stack_.push(heap_[args + i]);
}

bool is_ground(Heap& heap, Cell term) {
  Subterms subterms(heap, term);
  while ((term = subterms.next()) != kNoCell) {
    if (is_var(term)) return false;
  }
  return true;
}

bool occurs_in(Heap& heap, Cell var, Cell term) {
  Subterms subterms(heap, term);
  while ((term = subterms.next()) != kNoCell) {
    if (term == var) return true;
  }
  return false;
}

bool is_acyclic(Heap& heap, Cell term) {
  if (fits_when_unfolded(heap, term, get_bitmap_threshold(heap))) return true;
  Bitmap entered(heap.account());
  Bitmap exited(heap.account());
  // A compound that is entered but not yet exited is on the path from the root.
  WorkStack stack(heap);
  for (stack.push(heap.deref(term)); !stack.empty();) {
    term = stack.pop();
    if (is_small_int(term)) {
      test_and_set(exited, small_int_value(term));
    } else if (test_and_set(entered, index_of(term))) {
      if (!test_and_set(exited, index_of(term))) return false;
    } else {
      stack.push(small_int(static_cast<std::int64_t>(index_of(term))));
      heap.spend(heap.arity_of(term));
      for (std::size_t i = heap.arity_of(term); i-- > 0;) {
        if (is_compound(heap.arg(term, i))) stack.push(heap.arg(term, i));
      }
    }
  }
  return true;
}

Buffer<Cell> term_variables(Heap& heap, Cell term) {
  // Each visited variable is temporarily bound to []. The guard restores it even if a limit throws.
  struct VisitedVariableGuard {
    Heap& heap;
    Buffer<Cell> vars;
    void restore() {
      for (const Cell var : vars) heap[index_of(var)] = var;
    }
    ~VisitedVariableGuard() { restore(); }
  } guard{heap, Buffer<Cell>(heap.account())};
  Subterms subterms(heap, term);
  while ((term = subterms.next()) != kNoCell) {
    if (!is_var(term)) continue;
    guard.vars.push_back(term);
    heap[index_of(term)] = kNil;
  }
  guard.restore();
  return std::move(guard.vars);
}

ListShape list_shape(Heap& heap, Cell list) {
  constexpr std::size_t kPairsPerCheck = 1 << 16;
  // Brent's algorithm: the list is cyclic if it returns to the pair visited at the last power of
  // two.
  list = heap.deref(list);
  Cell checkpoint = kNoCell;
  std::size_t length = 0;
  while (is_pair(list) && list != checkpoint) {
    if (std::has_single_bit(++length)) checkpoint = list;
    list = heap.tail(list);
    if (length % kPairsPerCheck == 0) heap.spend(kPairsPerCheck);
  }
  heap.spend(length % kPairsPerCheck);
  return {length, list};
}

}  // namespace resolvent
