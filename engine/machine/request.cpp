#include "engine/machine/request.hpp"

#include "engine/machine/evaluate.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/deadline_guards.hpp"
#include "engine/term/numbers.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {

Cell read_atom(Heap& heap, Cell term) {
  if (!is_atom(term)) throw expected(heap, "atom", term);
  return term;
}

std::int64_t read_integer(Heap& heap, Cell term) {
  if (!heap.is_integer(term)) throw expected(heap, "integer", term);
  const std::optional<std::int64_t> value = to_int64(heap, term);
  if (!value) throw representation_error(heap, "int64_t");
  return *value;
}

std::size_t read_natural(Heap& heap, Cell term) {
  const std::int64_t value = read_integer(heap, term);
  if (value < 0) throw domain_error(heap, "not_less_than_zero", term);
  return value;
}

Buffer<Cell> read_list(Heap& heap, Cell term) {
  const auto [length, end] = list_shape(heap, term);
  if (is_var(end)) throw instantiation_error(heap);
  if (end != kNil) throw type_error(heap, "list", term);
  Buffer<Cell> items(heap.account());
  items.resize(length);
  in_steps(heap, length, [&](std::size_t from, std::size_t to) {
    for (; from < to; ++from) items[from] = heap.head(std::exchange(term, heap.tail(term)));
  });
  return items;
}

Cell Request::bound(std::size_t position) const {
  if (is_var((*this)[position])) throw instantiation_error(heap_);
  return (*this)[position];
}

Cell Request::atom(std::size_t position) const { return read_atom(heap_, (*this)[position]); }

Cell Request::callable(std::size_t position) const {
  if (!is_callable((*this)[position])) throw expected(heap_, "callable", (*this)[position]);
  return (*this)[position];
}

Cell Request::compound(std::size_t position) const {
  if (!is_compound((*this)[position])) throw expected(heap_, "compound", (*this)[position]);
  return (*this)[position];
}

std::int64_t Request::integer(std::size_t position) const {
  return read_integer(heap_, (*this)[position]);
}

std::size_t Request::natural(std::size_t position) const {
  return read_natural(heap_, (*this)[position]);
}

std::optional<std::int64_t> Request::optional_integer(std::size_t position) const {
  return is_var((*this)[position]) ? std::nullopt : std::optional(integer(position));
}

Buffer<Cell> Request::list(std::size_t position) const {
  return read_list(heap_, (*this)[position]);
}

void Request::check_partial_list(std::size_t position) const {
  const Cell end = list_shape(heap_, (*this)[position]).end;
  if (end != kNil && !is_var(end)) throw type_error(heap_, "list", (*this)[position]);
}

Cell Request::evaluate(Cell expression) const {
  return resolvent::evaluate(heap_, host_, expression);
}

void Request::emit(const SideEffect& effect) const {
  if (primitive_.purity == Purity::Pure) {
    throw permission_error(heap_, "emit", "side_effect", heap_.make_indicator(primitive_.functor));
  }
  host_.apply(effect, heap_);
  machine_.sync_with_session();
}

std::span<Cell> Request::state() const { return {args_ + arity_, primitive_.state_cells}; }

Outcome Request::each(Cell pattern, Cell list) {
  return call(heap_.make(":"_atom, {kInternalModule, heap_.make("$each", {list, pattern})}));
}

Cell Request::reply() const { return machine_.term(); }

}  // namespace resolvent
