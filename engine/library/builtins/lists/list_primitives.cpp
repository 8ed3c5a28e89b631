// The list predicates that inspect an entire list in one call.
#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/machine/library.hpp"
#include "engine/term/numbers.hpp"

namespace resolvent {
namespace {

Cell make_variable_list(Heap& heap, std::size_t length) {
  heap.account().require(std::min(length, MemoryAccount::kUnlimited / (2 * kCellBytes)));
  return build_list(heap, length, [](std::size_t) { return kNoCell; });
}

// The retry state is the number of elements that the previous solution appended to a partial list.
Outcome length(Request& request) {
  Heap& heap = request.heap();
  const Cell expected_length = request[1];
  if (!is_var(expected_length)) {
    if (!heap.is_integer(expected_length)) throw type_error(heap, "integer", expected_length);
    if (std::is_lt(compare_numbers(heap, expected_length, small_int(0))))
      throw domain_error(heap, "not_less_than_zero", expected_length);
  }
  const auto [count, end] = list_shape(heap, request[0]);
  const auto prefix_length = static_cast<std::int64_t>(count);
  if (end == kNil) return request.unify(1, small_int(prefix_length));
  if (!is_var(end)) throw type_error(heap, "list", request[0]);
  if (end == expected_length) return Outcome::No;
  if (!is_var(expected_length)) {
    if (!is_small_int(expected_length)) throw LimitReached{Limit::Memory};
    if (small_int_value(expected_length) < prefix_length) return Outcome::No;
    heap.bind(end, make_variable_list(heap, small_int_value(expected_length) - prefix_length));
    return Outcome::Yes;
  }
  const std::int64_t added_count =
      request.is_first_call() ? 0 : small_int_value(request.state()[0]) + 1;
  request.state()[0] = small_int(added_count);
  heap.bind(end, make_variable_list(heap, added_count));
  return Request::more(request.unify(1, small_int(prefix_length + added_count)));
}

// '$list_shape'(@List, -Length, -End): see list_shape().
Outcome unify_list_shape(Request& request) {
  const auto [length, end] = list_shape(request.heap(), request[0]);
  if (request.unify(1, small_int(static_cast<std::int64_t>(length))) == Outcome::No)
    return Outcome::No;
  return request.unify(2, end);
}

// A fast check that binds nothing and rejects most mismatches.
bool may_unify(const Heap& heap, Cell left, Cell right) {
  if (left == right || is_var(left) || is_var(right)) return true;
  if (!is_compound(left) || !is_compound(right)) return is_box(left) && is_box(right);
  if (heap.functor_of(left) != heap.functor_of(right)) return false;
  left = heap.arg(left, 0);
  right = heap.arg(right, 0);
  return left == right || is_pointer(left) || is_pointer(right);
}

// '$memberchk'(?Item, ?List, -Undecided): Undecided is [] once Item is unified. If unifying would
// wake goals, which may fail, Undecided is the suffix of List that starts at that element.
Outcome unify_first_member(Request& request) {
  Heap& heap = request.heap();
  const Cell item = request[0];
  Cell remaining = request[1];
  for (; is_pair(remaining); remaining = heap.tail(remaining)) {
    heap.spend(1);
    if (!may_unify(heap, item, heap.head(remaining))) continue;
    const Heap::Mark mark = heap.mark();
    const bool unified = unify(heap, item, heap.head(remaining));
    if (unified && !heap.has_wakeups()) {
      heap.keep(mark);
      return request.unify(2, kNil);
    }
    heap.undo(mark);
    if (unified) return request.unify(2, remaining);
  }
  if (remaining == kNil) return Outcome::No;
  if (!is_var(remaining)) throw type_error(heap, "list", remaining);
  return request.unify(2, remaining);
}

}  // namespace

void add_list_primitives(Library& library) {
  library.topic("Lists", Protection::System);
  library.lazy({"length", 2}, "?List, ?Length: Counts a list, or makes one of new variables.", 1,
               length);

  library.topic("Lists", Protection::Internal);
  library.deterministic({"$list_shape", 3}, "", unify_list_shape);
  library.deterministic({"$memberchk", 3}, "", unify_first_member);
}

}  // namespace resolvent
