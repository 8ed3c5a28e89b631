// Narrows domains, and runs the propagators that the changes wake.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

#include "engine/library/clpfd/propagator.hpp"
#include "engine/library/clpfd/variable.hpp"
#include "engine/library/coroutining/attributes.hpp"
#include "engine/machine/request.hpp"

namespace resolvent::fd {

// An instance lives for one call of a primitive, on the query's thread, and stores all results on
// the heap. A `term` need not be dereferenced; unless it is a variable or an integer, a type error
// is thrown. The narrowing methods return false if no value remains, and bind the variable if
// exactly one does.
class Store {
 public:
  explicit Store(const Request& request) : request_(request), heap_(request.heap()) {}
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() {
    while (dequeue() != kNoCell) continue;
  }

  Heap& heap() const { return heap_; }
  const Request& request() const { return request_; }
  Bound number(std::int64_t value) const { return {heap_, value}; }

  // `var` must be dereferenced and unbound. A plain variable becomes a constrained variable.
  [[gnu::always_inline]] Variable variable(Cell var) {
    const Cell state = find_attribute(heap_, var, kDomainKey);
    return {heap_, state != kNoCell ? state : constrain(var)};
  }
  Cell new_variable();
  // `term` must be dereferenced and bound.
  Bound value(Cell term) const {
    if (!is_small_int(term)) check_integer(term);
    return {heap_, term};
  }

  Range range(Cell term) {
    term = heap_.deref(term);
    return is_var(term) ? variable(term).range() : Range{value(term), value(term)};
  }
  bool contains(Cell term, Bound member) {
    term = heap_.deref(term);
    return is_var(term) ? variable(term).contains(member) : value(term) == member;
  }
  Domain domain(Cell term) {
    term = heap_.deref(term);
    return is_var(term) ? variable(term).domain() : Domain(range(term));
  }

  bool narrow(Cell term, Range allowed);
  bool at_least(Cell term, Bound low) { return narrow(term, {low, {heap_, Bound::kSup}}); }
  bool at_most(Cell term, Bound high) { return narrow(term, {{heap_, Bound::kInf}, high}); }
  bool fix(Cell term, Bound member) { return narrow(term, {member, member}); }
  bool remove(Cell term, Bound member);
  bool restrict(Cell term, const Domain& allowed);
  bool equate(Cell left, Cell right);
  // Applies the domain and watchers of `from` to `term`, to which its variable was bound.
  bool transfer(Variable from, Cell term);

  // Creates and schedules a propagator. It watches each variable in `args`, from the index
  // `first_watched`.
  void post(Kind kind, Event event, std::span<const Cell> args, std::size_t first_watched = 0);
  void post(Kind kind, Event event, std::initializer_list<Cell> args) {
    post(kind, event, std::span(args));
  }
  // The steps of post(). add_watcher() ignores a bound `term`.
  Cell make_propagator(Kind kind, std::span<const Cell> args);
  void add_watcher(Cell term, Event event, Cell propagator) {
    term = heap_.deref(term);
    if (is_var(term)) variable(term).add_watcher(event, propagator);
  }
  void schedule(Cell propagator);

  // Runs propagators until the queues are empty or the work limit is reached. Returns kNoCell on
  // failure, and otherwise the list of propagators still queued.
  Cell run();
  // Ends a primitive. Propagators that run() leaves queued resume before the machine's next step,
  // where the query can pause.
  Outcome finish(bool is_consistent);

 private:
  struct Queue {
    Cell first = kNoCell;
    Cell last = kNoCell;
  };

  [[gnu::noinline]] Cell constrain(Cell var);
  void check_integer(Cell term) const;
  // `term` must be bound, or satisfy has_many_holes().
  bool remove_range(Cell term, Range values);
  // Called after values are removed from `var`. `range` is its new range.
  void on_domain_changed(Cell var, Variable state, Range range, Event event);
  void wake(Variable state, Event event);
  void bind(Cell var, Cell term);
  Cell dequeue();

  const Request& request_;
  Heap& heap_;
  std::array<Queue, 2> queues_;
  std::size_t finite_change_count_ = 0;
  // The number of times that each variable with an infinite domain has woken its propagators.
  std::optional<boost::unordered_flat_map<Cell, std::uint8_t>> infinite_change_counts_;
};

}  // namespace resolvent::fd
