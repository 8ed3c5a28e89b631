// The sorting predicates, and the grouping that bagof/3 and setof/3 use.
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/library/builtins/lists/sorter.hpp"
#include "engine/machine/library.hpp"

namespace resolvent {
namespace {

constexpr Cell kMinus = functor("-"_atom, 2);

enum class Duplicates : std::uint8_t { Keep, Remove };

NumberOrder get_number_order(const Request& request) {
  return request.flags().iso() ? NumberOrder::Iso : NumberOrder::ByValue;
}

// Sorts the second-to-last argument, and unifies the result with the last.
template <typename GetKey>
Outcome sort_list(const Request& request, GetKey get_key, Duplicates duplicates,
                  Sorter::Direction direction = Sorter::Direction::Ascending) {
  Heap& heap = request.heap();
  const std::size_t result_index = request.arity() - 1;
  Cell list = request[result_index - 1];
  Sorter sorter(heap, get_number_order(request), get_proper_list_length(heap, list));
  if (request.flags().iso()) request.check_partial_list(result_index);
  for (; list != kNil; list = heap.tail(list)) {
    heap.spend(1);
    sorter.add(get_key(heap.head(list)), heap.head(list));
  }
  sorter.sort(direction);
  if (duplicates == Duplicates::Remove) sorter.remove_duplicates();
  return request.unify(result_index, sorter.make_item_list(sorter.get_entries()));
}

Outcome keysort(Request& request) {
  Heap& heap = request.heap();
  const auto get_key = [&heap](Cell pair) {
    if (!heap.has_functor(pair, kMinus)) throw expected(heap, "pair", pair);
    return heap.arg(pair, 0);
  };
  if (request.flags().iso()) {
    request.check_partial_list(1);
    for (Cell remaining = request[1]; is_pair(remaining); remaining = heap.tail(remaining)) {
      if (!is_var(heap.head(remaining))) get_key(heap.head(remaining));
    }
  }
  return sort_list(request, get_key, Duplicates::Keep);
}

// Returns the argument indexes that select an item's key, outermost first.
Buffer<Cell> read_key_path(const Request& request) {
  Heap& heap = request.heap();
  Buffer<Cell> path(heap.account());
  if (is_pair(request[0])) {
    path = request.list(0);
  } else if (request[0] != small_int(0)) {
    path.push_back(request[0]);
  }
  for (const Cell step : path) {
    if (read_integer(heap, step) < 1) throw domain_error(heap, "not_less_than_one", step);
  }
  return path;
}

Outcome sort_on_key(Request& request) {
  Heap& heap = request.heap();
  const Buffer<Cell> path = read_key_path(request);
  std::string_view order = heap.atom_text(request.atom(1));
  if (order.starts_with('@')) order.remove_prefix(1);
  if (order != "<" && order != "=<" && order != ">" && order != ">=")
    throw domain_error(heap, "order", request[1]);
  const auto get_key = [&](Cell term) {
    heap.spend(path.size());
    for (const Cell step : path) {
      if (!is_compound(term)) throw expected(heap, "compound", term);
      const std::size_t position = read_natural(heap, step);
      if (position > heap.arity_of(term)) {
        throw iso_error(heap, heap.make("existence_error", {heap.atom("argument"), step, term}));
      }
      term = heap.arg(term, position - 1);
    }
    return term;
  };
  return sort_list(
      request, get_key, order.size() == 1 ? Duplicates::Remove : Duplicates::Keep,
      order.starts_with('>') ? Sorter::Direction::Descending : Sorter::Direction::Ascending);
}

// '$free_variables'(+Template, +Quantified, -Goal, -Witness): Witness is v(Variables...), or v.
Outcome find_free_variables(Request& request) {
  Heap& heap = request.heap();
  Cell excluded = request[0];
  Cell goal = request[1];
  Cell module = kNoCell;
  // A cyclic chain of quantifiers ends at the memory limit.
  for (;; goal = heap.arg(goal, 1)) {
    const bool qualified = heap.has_functor(goal, functor(":"_atom, 2));
    if (!qualified && !heap.has_functor(goal, functor("^"_atom, 2))) break;
    if (qualified) module = heap.arg(goal, 0);
    excluded = heap.make_pair(heap.arg(goal, 0), excluded);
    heap.spend(1);
  }
  if (module != kNoCell) goal = heap.make(":"_atom, {module, goal});
  const std::size_t excluded_count = term_variables(heap, excluded).size();
  const Buffer<Cell> variables = term_variables(heap, heap.make_pair(excluded, goal));
  if (variables.size() - excluded_count > kMaxArity) throw representation_error(heap, "max_arity");
  const Cell witness = heap.make("v"_atom, std::span(variables).subspan(excluded_count));
  return request.unify(2, goal) == Outcome::Yes ? request.unify(3, witness) : Outcome::No;
}

// '$bags'(+Pairs, -Bags): groups fresh Witness-Item pairs as Witness-Items, in the standard order.
Outcome group_by_witness(Request& request) {
  Heap& heap = request.heap();
  Sorter sorter(heap, get_number_order(request), get_proper_list_length(heap, request[0]));
  // Once the nth variable of every witness is the same variable, variants are identical.
  Buffer<Cell> canonical_variables(heap.account());
  for (Cell remaining = request[0]; remaining != kNil; remaining = heap.tail(remaining)) {
    const Cell pair = heap.head(remaining);
    if (!heap.has_functor(pair, kMinus)) throw expected(heap, "pair", pair);
    const Buffer<Cell> variables = term_variables(heap, heap.arg(pair, 0));
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (i == canonical_variables.size()) canonical_variables.push_back(heap.new_var());
      if (is_attvar(variables[i])) {
        unify(heap, variables[i], canonical_variables[i]);
      } else if (variables[i] != heap.deref(canonical_variables[i])) {
        heap.bind(variables[i], canonical_variables[i]);
      }
    }
    sorter.add(heap.arg(pair, 0), heap.arg(pair, 1));
  }
  sorter.sort();
  Buffer<Cell> groups(heap.account());
  for (auto remaining = sorter.get_entries(); !remaining.empty();) {
    std::size_t size = 1;
    while (size < remaining.size() && sorter.has_same_key(remaining[0], remaining[size])) ++size;
    groups.push_back(
        heap.make("-"_atom, {remaining[0].key, sorter.make_item_list(remaining.first(size))}));
    remaining = remaining.subspan(size);
  }
  return request.unify(1, heap.make_list(groups));
}

// '$check_result_list'(@List): under `iso`, List must be a list or a partial list.
Outcome check_result_list(Request& request) {
  if (request.flags().iso()) request.check_partial_list(0);
  return Outcome::Yes;
}

}  // namespace

void add_sorting(Library& library) {
  library.topic("Sorting and all solutions", Protection::Iso);
  library.deterministic(
      {"sort", 2}, "+List, -Sorted: Sorts in the standard order, and removes duplicates.",
      [](Request& request) { return sort_list(request, std::identity{}, Duplicates::Remove); });
  library.deterministic({"keysort", 2}, "+Pairs, -Sorted: Sorts Key-Value pairs by key, stably.",
                        keysort);
  library.clauses(embedded_prolog("stdlib/all_solutions.pl"));

  library.topic("Sorting and all solutions", Protection::System);
  library.deterministic(
      {"msort", 2}, "+List, -Sorted: Sorts in the standard order, and keeps duplicates.",
      [](Request& request) { return sort_list(request, std::identity{}, Duplicates::Keep); });
  library.deterministic({"sort", 4},
                        "+Key, +Order, +List, -Sorted: Sorts stably on argument Key (0 for the "
                        "whole item); `@<` and `@>` remove duplicates, `@=<` and `@>=` keep them.",
                        sort_on_key);

  library.topic("Sorting and all solutions", Protection::Internal);
  library.deterministic({"$free_variables", 4}, "", find_free_variables);
  library.deterministic({"$bags", 2}, "", group_by_witness);
  library.deterministic({"$check_result_list", 1}, "", check_result_list);
}

}  // namespace resolvent
