// dif/2. A constraint is a term whose only argument is a list of [Left|Right] pairs. It is violated
// once all pairs are identical, and [] marks it as entailed. Only the first pair is watched, so
// that binding a long term incrementally takes linear time.
#include "engine/library/coroutining/attributes.hpp"
#include "engine/machine/library.hpp"

namespace resolvent {
namespace {

// Pushes each variable that unifying `left` and `right` would bind, followed by its value. Returns
// false if they do not unify.
bool push_unifier(Heap& heap, Cell left, Cell right, WorkStack& out) {
  const Heap::Mark mark = heap.mark();
  const OccursCheck check =
      heap.occurs_check() == OccursCheck::Off ? OccursCheck::Off : OccursCheck::Fail;
  const bool unified = unify(heap, left, right, check);
  const Buffer<Cell>& trail = HeapInternals::trail(heap);
  for (std::size_t index = mark.trail; unified && index < trail.size(); ++index) {
    out.push(trail[index]);
    out.push(heap[index_of(trail[index])]);
  }
  heap.undo(mark);
  return unified;
}

Cell prepend_pairs(Heap& heap, WorkStack& unifier, Cell pairs) {
  for (std::size_t index = unifier.size(); index > 0; index -= 2) {
    pairs = heap.make_pair(heap.make_pair(unifier[index - 2], unifier[index - 1]), pairs);
  }
  return pairs;
}

void attach_constraint(Heap& heap, Cell term, Cell constraint) {
  term = heap.deref(term);
  if (!is_var(term)) return;
  const Cell others = find_attribute(heap, term, kDifKey);
  if (others != kNoCell && heap.head(others) == constraint) return;
  put_attribute(heap, term, kDifKey, heap.make_pair(constraint, others == kNoCell ? kNil : others));
}

Outcome dif(Request& request) {
  Heap& heap = request.heap();
  WorkStack unifier(heap);
  if (!push_unifier(heap, request[0], request[1], unifier)) return Outcome::Yes;
  if (unifier.empty()) return Outcome::No;
  const Cell constraint = heap.make("\\=="_atom, {prepend_pairs(heap, unifier, kNil)});
  attach_constraint(heap, request[0], constraint);
  for (std::size_t index = 0; index < unifier.size(); ++index)
    attach_constraint(heap, unifier[index], constraint);
  return Outcome::Yes;
}

bool recheck_constraint(Heap& heap, Cell constraint) {
  Cell pairs = heap.arg(constraint, 0);
  if (pairs == kNil) return true;
  for (; pairs != kNil; pairs = heap.tail(pairs)) {
    heap.spend(1);
    const Cell left = heap.head(heap.head(pairs));
    const Cell right = heap.tail(heap.head(pairs));
    if (left == right) continue;
    WorkStack unifier(heap);
    if ((!is_pointer(left) && !is_pointer(right)) || !push_unifier(heap, left, right, unifier)) {
      heap.assign(Heap::args_of(constraint), kNil);
      return true;
    }
    if (unifier.empty()) continue;
    heap.assign(Heap::args_of(constraint), prepend_pairs(heap, unifier, heap.tail(pairs)));
    attach_constraint(heap, unifier[0], constraint);
    attach_constraint(heap, unifier[1], constraint);
    return true;
  }
  return false;
}

// '$dif_wake'(+Constraints, +Value)
Outcome wake_dif_constraints(Request& request) {
  Heap& heap = request.heap();
  for (Cell remaining = request[0]; remaining != kNil; remaining = heap.tail(remaining)) {
    heap.spend(1);
    const Cell constraint = heap.head(remaining);
    if (!recheck_constraint(heap, constraint)) return Outcome::No;
    if (heap.arg(constraint, 0) != kNil) attach_constraint(heap, request[1], constraint);
  }
  return Outcome::Yes;
}

// Returns the residual goal of `constraint`, or kNoCell if it is entailed.
Cell make_dif_goal(Heap& heap, Cell constraint) {
  Cell left = kNil;
  Cell right = kNil;
  for (Cell remaining = heap.arg(constraint, 0); remaining != kNil;
       remaining = heap.tail(remaining)) {
    left = heap.make_pair(heap.head(heap.head(remaining)), left);
    right = heap.make_pair(heap.tail(heap.head(remaining)), right);
  }
  WorkStack unifier(heap);
  if (!push_unifier(heap, left, right, unifier) || unifier.empty()) return kNoCell;
  const std::size_t count = unifier.size() / 2;
  const auto make_side = [&](std::size_t offset) {
    if (count == 1) return unifier[offset];
    WorkStack items(heap);
    for (std::size_t i = count; i-- > 0;) items.push(unifier[2 * i + offset]);
    return count <= kMaxArity ? heap.make("f"_atom, items.cells()) : heap.make_list(items.cells());
  };
  left = make_side(0);
  right = make_side(1);
  if (is_var(left) && is_var(right) && right < left) std::swap(left, right);
  return heap.make("dif", {left, right});
}

// '$dif_goals'(+Constraints, -Goals, ?Tail) marks each constraint as entailed, so that it is
// reported once.
Outcome collect_dif_goals(Request& request) {
  Heap& heap = request.heap();
  Cell list = request[2];
  for (Cell remaining = request[0]; remaining != kNil; remaining = heap.tail(remaining)) {
    const Cell goal = make_dif_goal(heap, heap.head(remaining));
    if (goal != kNoCell) list = heap.make_pair(goal, list);
    heap.assign(Heap::args_of(heap.head(remaining)), kNil);
  }
  return request.unify(1, list);
}

}  // namespace

void add_dif(Library& library) {
  library.topic("Coroutines", Protection::Library);
  library.deterministic({"dif", 2}, "?X, ?Y: The terms are different, now and from now on.", dif);
  library.topic("Coroutines", Protection::Internal);
  library.deterministic({"$dif_wake", 2}, "", wake_dif_constraints);
  library.deterministic({"$dif_goals", 3}, "", collect_dif_goals);
}

}  // namespace resolvent
