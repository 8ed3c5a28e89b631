// The constraints on how often each value occurs.
#include "engine/library/clpfd/graphs.hpp"
#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {
namespace {

using Values = AccountedVector<Bound, 32>;

std::size_t read_count(Cell data) { return static_cast<std::size_t>(small_int_value(data)); }

// `term` must have a finite domain.
template <typename Visit>
void for_each_value(Store& store, Cell term, Visit visit) {
  for (const Range& range : store.domain(term)) {
    for (Bound value = range.low; value <= range.high; value = value + 1) visit(value);
  }
}

// Returns the index of `value` in the ascending `values`, or kNoNode.
Node find_value_index(const Values& values, Bound value) {
  if (value.is_small() && values.front().is_small()) {
    const auto guess = static_cast<std::size_t>(value.small() - values.front().small());
    if (guess < values.size() && values[guess] == value) return static_cast<Node>(guess);
  }
  const auto found = std::lower_bound(values.begin(), values.end(), value);
  return found != values.end() && *found == value ? static_cast<Node>(found - values.begin())
                                                  : kNoNode;
}

// No term may have more values than `values.size()`. Values that are not in `values` are omitted.
Graph build_value_graph(Store& store, const AccountedVector<Cell>& terms, const Values& values) {
  Graph candidates(store.heap());
  for (const Cell term : terms) {
    for_each_value(store, term, [&](Bound value) {
      if (const Node node = find_value_index(values, value); node != kNoNode)
        candidates.add_edge(node);
    });
    candidates.close_node();
  }
  return candidates;
}

bool remove_unsupported(Store& store, const AccountedVector<Cell>& terms, const Values& values,
                        const Graph& candidates, const Assignment& assignment) {
  for (Node variable = 0; variable < candidates.size(); ++variable) {
    for (const Node value : candidates.edges(variable)) {
      if (!assignment.allows(variable, value) && !store.remove(terms[variable], values[value])) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

// Data is the number of leading items that are bound and whose values are removed from the others.
bool propagate_all_different(Store& store, Propagator self) {
  const std::size_t count = self.item_count();
  std::size_t processed_count = read_count(self.data());
  for (std::size_t i = processed_count; i < count; ++i) {
    const Cell item = self.item(i);
    if (is_var(item)) continue;
    if (i != processed_count) {
      self.set_item(i, self.item(processed_count));
      self.set_item(processed_count, item);
    }
    store.heap().spend(count - processed_count);
    const Bound value = store.value(item);
    for (std::size_t other = ++processed_count; other < count; ++other) {
      if (!store.remove(self.item(other), value)) return false;
    }
  }
  if (processed_count + 1 >= count) return self.mark_entailed();
  if (processed_count != read_count(self.data()))
    self.set_data(small_int(static_cast<std::int64_t>(processed_count)));
  return true;
}

// Régin's algorithm. An accompanying AllDifferent propagator handles the bound items.
bool propagate_all_distinct(Store& store, Propagator self) {
  Heap& heap = store.heap();
  std::int64_t unbound_count = 0;
  for (std::size_t i = 0; i < self.item_count(); ++i) unbound_count += is_var(self.item(i)) ? 1 : 0;
  if (unbound_count <= 2) return self.mark_entailed();

  // A variable with at least as many values as there are unbound items cannot cause any pruning.
  AccountedVector<Cell> tight(heap);
  AccountedVector<Cell> loose(heap);
  Domain all_values(heap);
  for (std::size_t i = 0; i < self.item_count(); ++i) {
    const Cell item = self.item(i);
    if (is_var(item)) (store.variable(item).size() < unbound_count ? tight : loose).push(item);
  }
  if (tight.size() < 2) return true;
  for (const Cell item : tight) all_values.add(store.domain(item));
  all_values.normalize();
  Values values(heap);
  for (const Range& range : all_values) {
    for (Bound value = range.low; value <= range.high; value = value + 1) values.push(value);
  }

  const Graph candidates = build_value_graph(store, tight, values);
  const Assignment assignment(candidates, Nodes(heap, values.size(), 0),
                              Nodes(heap, values.size(), 1));
  if (!assignment.exists() || !remove_unsupported(store, tight, values, candidates, assignment)) {
    return false;
  }
  for (Node value = 0; value < static_cast<Node>(values.size()); ++value) {
    if (assignment.can_be_unused(value)) continue;
    heap.spend(loose.size());
    for (const Cell item : loose) {
      if (!store.remove(item, values[value])) return false;
    }
  }
  return true;
}

// The first Data items are variables, whose values are keys. Key, Count, ... follow, by ascending
// key.
bool propagate_cardinality(Store& store, Propagator self) {
  Heap& heap = store.heap();
  const std::size_t size = read_count(self.data());
  AccountedVector<Cell> terms(heap);
  for (std::size_t i = 0; i < size; ++i) terms.push(self.item(i));
  Values keys(heap);
  for (std::size_t index = size; index < self.item_count(); index += 2)
    keys.push(store.value(self.item(index)));
  // A variable that was just unified with another may not have had its domain restored yet.
  for (const Cell term : terms) {
    if (is_var(term) && store.variable(heap.deref(term)).size() > std::ssize(keys)) return true;
  }
  const Graph candidates = build_value_graph(store, terms, keys);

  Nodes min_loads(heap, keys.size(), 0);
  Nodes max_loads(heap, keys.size(), 0);
  for (Node variable = 0; variable < candidates.size(); ++variable) {
    for (const Node key : candidates.edges(variable)) {
      ++max_loads[key];
      if (!is_var(terms[variable])) ++min_loads[key];
    }
  }
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const Cell count = self.item(size + 2 * key + 1);
    if (!store.narrow(count, {store.number(min_loads[key]), store.number(max_loads[key])}))
      return false;
    min_loads[key] = static_cast<Node>(store.range(count).low.small());
    max_loads[key] = static_cast<Node>(store.range(count).high.small());
  }
  const Assignment assignment(candidates, min_loads, max_loads);
  if (!assignment.exists()) return false;
  if (std::none_of(terms.begin(), terms.end(), is_var)) return self.mark_entailed();
  return remove_unsupported(store, terms, keys, candidates, assignment);
}

// The items are distinct, so they form one circuit if the graph is strongly connected.
bool propagate_circuit(Store& store, Propagator self) {
  const auto size = static_cast<std::int64_t>(self.item_count());
  Graph successors(store.heap());
  for (std::size_t i = 0; i < self.item_count(); ++i) {
    if (!store.narrow(self.item(i), {store.number(1), store.number(size)})) return false;
    for_each_value(store, self.item(i),
                   [&](Bound next) { successors.add_edge(static_cast<Node>(next.small() - 1)); });
    successors.close_node();
  }
  const Nodes components = find_strong_components(successors);
  return std::count(components.begin(), components.end(), components.front()) == size;
}

}  // namespace resolvent::fd
