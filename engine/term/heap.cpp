#include "engine/term/heap.hpp"

#include <cmath>
#include <string>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/errors.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {

Heap::Heap(Symbols& symbols, MemoryAccount& account)
    : cells_(account), trail_(account), symbols_(&symbols), work_(account), scratch_(account) {
  cells_.reserve(3 * kSlack);
  cells_.assign(static_cast<std::size_t>(Root::End), kNil);
}

Cell Heap::make(Cell name, std::span<const Cell> args) {
  if (args.empty()) return name;
  if (args.size() > kMaxArity) throw representation_error(*this, "max_arity");
  if (functor(name, args.size()) == kPairFunctor) return make_pair(args[0], args[1]);
  const std::size_t start = allocate(args.size() + 1);
  cells_[start] = functor(name, args.size());
  std::ranges::copy(args, &cells_[start + 1]);
  return pointer_to(start, Tag::Struct);
}

Cell Heap::make_skeleton(Cell functor) {
  const bool pair = functor == kPairFunctor;
  const std::size_t start = allocate(functor_arity(functor) + (pair ? 0 : 1));
  for (std::size_t index = start; index < top(); ++index)
    cells_[index] = pointer_to(index, Tag::Ref);
  if (pair) return pointer_to(start, Tag::List);
  cells_[start] = functor;
  return pointer_to(start, Tag::Struct);
}

Cell Heap::make_list(std::span<const Cell> items, Cell tail) {
  if (items.empty()) return tail;
  afford_cells(*this, 2 * items.size());
  const std::size_t first = allocate(2 * items.size());
  std::size_t index = first;
  for (const Cell item : items) {
    cells_[index] = item;
    cells_[index + 1] = pointer_to(index + 2, Tag::List);
    index += 2;
  }
  cells_[index - 1] = tail;
  return pointer_to(first, Tag::List);
}

Cell Heap::make_float(double value) {
  if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
  const Cell small = try_small_float(value);
  if (is_small_float(small)) return small;
  return make_box(BoxKind::Float, {reinterpret_cast<const char*>(&value), sizeof value});
}

Cell Heap::make_boxed_integer(std::int64_t value) {
  const auto word = static_cast<std::uint64_t>(value);
  const std::uint64_t magnitude = value < 0 ? -word : word;
  return make_box(value < 0 ? BoxKind::NegativeInteger : BoxKind::PositiveInteger,
                  {reinterpret_cast<const char*>(&magnitude), sizeof magnitude});
}

Cell Heap::make_box(BoxKind kind, std::string_view bytes) {
  afford_cells(*this, 1 + bytes.size() / kCellBytes);
  const bool wide = kind == BoxKind::String && count_codes(bytes) != bytes.size();
  const Cell header{bits(box_header(kind, bytes.size())) | (wide ? kWideString : 0)};
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(bytes.data()) -
                                reinterpret_cast<std::uintptr_t>(cells_.data());
  const bool in_heap = offset < top() * kCellBytes;
  const std::size_t start = allocate(box_cells(header));
  const char* source = in_heap ? reinterpret_cast<char*>(cells_.data()) + offset : bytes.data();
  invalidate_text_indexes(start);
  cells_.back() = Cell{};
  cells_[start] = header;
  std::copy_n(source, bytes.size(), reinterpret_cast<char*>(&cells_[start + 1]));
  return pointer_to(start, Tag::Box);
}

const TextIndex& Heap::get_text_index(Cell text) {
  if (!text_indexes_) text_indexes_ = std::make_unique<TextIndexCache>();
  return text_indexes_->get_index(*this, text);
}

Cell Heap::make_indicator(Cell functor) {
  const auto arity = static_cast<std::int64_t>(functor_arity(functor));
  return make("/"_atom, {functor_name(functor), small_int(arity)});
}

void Heap::assign(std::size_t index, Cell value) {
  if (index < boundary_) {
    Cell* entry = trail_.extend(2);
    entry[0] = cells_[index];
    entry[1] = pointer_to(index, Tag::Struct);
  }
  cells_[index] = value;
}

Cell Heap::new_attvar(Cell attributes) {
  const std::size_t start = allocate(2);
  cells_[start + 1] = attributes;
  return cells_[start] = pointer_to(start, Tag::AttVar);
}

void Heap::queue_wakeup(Cell attvar, Cell value) {
  if (attributes(attvar) == kNil) return;
  wakeups_ = make("$wakeup"_atom, {attributes(attvar), value, wakeups_});
  attention_ = 0;
}

void Heap::undo(const Mark& mark) {
  // Each wakeup is built after its variable's binding, so those since `mark` are first in the
  // chain.
  const std::size_t marked_top = std::min(mark.top, boundary_);
  while (has_wakeups() && index_of(wakeups_) >= marked_top) wakeups_ = arg(wakeups_, 2);
  HeapInternals::unwind(*this, mark.trail);
  cells_.truncate(mark.top);
  boundary_ = mark.boundary;
}

void Heap::check_pace() {
  pace_.check();
  if (pace_.pause_due()) attention_ = 0;
}

}  // namespace resolvent
