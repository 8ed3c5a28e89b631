// The element, table and ordering constraints.
#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {

// The items are Index, Value and the list.
bool propagate_element(Store& store, Propagator self) {
  const auto get_entry = [&](std::int64_t index) { return self.item(1 + index); };
  const auto length = static_cast<std::int64_t>(self.item_count() - 2);
  if (!store.narrow(self.item(0), {store.number(1), store.number(length)})) return false;
  const Cell value = self.item(1);
  if (const Cell index = self.item(0); !is_var(index)) {
    return self.mark_entailed() && store.equate(get_entry(small_int_value(index)), value);
  }
  const Domain value_domain = store.domain(value);
  Domain indexes(store.heap());
  Domain values(store.heap());
  for (const Range& range : store.domain(self.item(0))) {
    for (std::int64_t index = range.low.small(); index <= range.high.small(); ++index) {
      if (const Cell term = get_entry(index); !is_var(term)) {
        if (!store.contains(value, store.value(term))) continue;
        values.add(store.range(term));
      } else {
        const Domain common = store.domain(term) & value_domain;
        if (common.empty()) continue;
        values.add(common);
      }
      indexes.add({store.number(index), store.number(index)});
    }
  }
  values.normalize();
  return store.restrict(self.item(0), indexes) && store.restrict(value, values);
}

// Data lists the rows that may still match the items, each a compound term of integers.
bool propagate_table(Store& store, Propagator self) {
  Heap& heap = store.heap();
  const std::size_t width = self.item_count();
  AccountedVector<Cell, 64> rows(heap);
  std::size_t scanned_count = 0;
  for (Cell remaining = self.data(); remaining != kNil;
       remaining = heap.tail(remaining), ++scanned_count) {
    heap.spend(width);
    const Cell row = heap.head(remaining);
    std::size_t column = 0;
    while (column < width && store.contains(self.item(column), {heap, heap.arg(row, column)})) {
      ++column;
    }
    if (column == width) rows.push(row);
  }
  if (rows.empty()) return false;
  std::size_t unbound_count = 0;
  for (std::size_t column = 0; column < width; ++column)
    unbound_count += is_var(self.item(column)) ? 1 : 0;
  if (unbound_count <= 1) {
    self.mark_entailed();
  } else if (rows.size() != scanned_count) {
    self.set_data(heap.make_list({&rows[0], rows.size()}));
  }
  for (std::size_t column = 0; column < width; ++column) {
    if (!is_var(self.item(column))) continue;
    Domain values(heap);
    for (const Cell row : rows) values.add(store.range(heap.arg(row, column)));
    values.normalize();
    if (!store.restrict(self.item(column), values)) return false;
  }
  return true;
}

// The first half of the items is lexicographically at most the second half. Data is the length of
// their known common prefix, or [] for 0.
bool propagate_lexicographic(Store& store, Propagator self) {
  const std::size_t length = self.item_count() / 2;
  const std::size_t prefix_length = self.data() == kNil ? 0 : small_int_value(self.data());
  for (std::size_t i = prefix_length; i < length; ++i) {
    const Cell x = self.item(i);
    const Cell y = self.item(length + i);
    if (x == y || (!is_var(x) && !is_var(y) && store.value(x) == store.value(y))) continue;
    if (store.range(x).high < store.range(y).low) break;
    if (i != prefix_length) self.set_data(small_int(static_cast<std::int64_t>(i)));
    return store.at_most(x, store.range(y).high) && store.at_least(y, store.range(x).low);
  }
  return self.mark_entailed();
}

// Data is the order of the two items. Once a program binds it, a frozen goal enforces it.
bool propagate_order(Store& store, Propagator self) {
  if (!is_var(self.data())) return self.mark_entailed();
  const Range x = store.range(self.item(0));
  const Range y = store.range(self.item(1));
  Cell order = x.high < y.low ? "<"_atom : x.low > y.high ? ">"_atom : kNoCell;
  if (self.item(0) == self.item(1) || (x.is_singleton() && x == y)) order = "="_atom;
  return order == kNoCell || (self.mark_entailed() && unify(store.heap(), self.data(), order));
}

}  // namespace resolvent::fd
