// The arguments of the propagators:
//   Differ                 X, Y, C           X is not Y + C
//   Offset                 X, Y, C, Sign, LogX, LogY
//                                            X is Sign * Y + C, domain consistent. The logs mark
//                                            the holes already copied; snapshots of format 1 lack
//                                            them
//   Linear, ReifiedLinear  Relation, Constant, Truth, Factor, Variable, ...
#include "engine/library/clpfd/linear.hpp"

#include "engine/library/clpfd/long_sum.hpp"

namespace resolvent::fd {
namespace {

bool satisfies_relation(Relation relation, Bound value) {
  return relation == Relation::AtMost ? value <= 0 : (value == 0) == (relation == Relation::Equal);
}

Range scale_range(Range range, Bound factor) {
  if (factor == 1) return range;
  return factor > 0 ? Range{range.low * factor, range.high * factor}
                    : Range{range.high * factor, range.low * factor};
}

// Returns the values whose product with `factor` is in `range`.
Range divide_range(Range range, Bound factor) {
  if (factor < 0) range = -range;
  factor = abs(factor);
  if (factor == 1) return range;
  return {ceiling_divide(range.low, factor), floor_divide(range.high, factor)};
}

void add_term(Store& store, Sum& sum, Bound factor, Cell term) {
  if (is_var(term)) {
    sum.addends.push({factor, term});
  } else {
    sum.constant = sum.constant + factor * store.value(term);
  }
}

// Adds the factors of each variable's later addends to its first, and sets them to zero.
void merge_duplicate_variables(Heap& heap, AccountedVector<Addend, 8>& addends) {
  AccountedVector<std::pair<Cell, std::size_t>> order(heap);
  for (std::size_t i = 0; i < addends.size(); ++i) order.push({addends[i].var, i});
  order.sort();
  for (std::size_t i = order.size(); i-- > 1;) {
    if (order[i].first != order[i - 1].first) continue;
    Bound& total = addends[order[i - 1].second].factor;
    total = total + std::exchange(addends[order[i].second].factor, total.with(0));
  }
}

// Afterwards the addends, if any, are distinct unbound variables whose factors have no common
// divisor.
void simplify(Store& store, Comparison& comparison) {
  auto& [addends, constant] = comparison.sum;
  for (Addend& addend : addends) addend.var = store.heap().deref(addend.var);
  if (addends.size() > 2 || (addends.size() == 2 && addends[0].var == addends[1].var)) {
    merge_duplicate_variables(store.heap(), addends);
  }
  std::size_t kept_count = 0;
  Bound divisor = store.number(0);
  for (const Addend addend : addends) {
    if (!is_var(addend.var)) {
      constant = constant + addend.factor * store.value(addend.var);
    } else if (addend.factor != 0) {
      addends[kept_count++] = addend;
      if (divisor != 1) divisor = gcd(divisor, addend.factor);
    }
  }
  addends.truncate(kept_count);
  if (divisor <= 1) return;
  if (comparison.relation != Relation::AtMost && modulo(constant, divisor) != 0) {
    addends.clear();
    return;
  }
  for (Addend& addend : addends) addend.factor = floor_divide(addend.factor, divisor);
  constant = ceiling_divide(constant, divisor);
}

// Constrains `addend.factor` * `addend.var` to `range`.
bool narrow_multiple(Store& store, Addend addend, Range range) {
  return store.narrow(addend.var, divide_range(range, addend.factor));
}

bool solve_for_last(Store& store, Relation relation, Addend addend, Bound constant) {
  const Bound target = -constant;
  if (relation == Relation::Equal) return narrow_multiple(store, addend, {target, target});
  if (relation == Relation::AtMost) {
    return narrow_multiple(store, addend, {{store.heap(), Bound::kInf}, target});
  }
  const Bound value = floor_divide(target, addend.factor);
  return value * addend.factor != target || store.remove(addend.var, value);
}

void post_sum(Store& store, Kind kind, Event event, const Comparison& comparison, Cell truth) {
  WorkStack args(store.heap());
  args.push(small_int(static_cast<std::int64_t>(comparison.relation)));
  args.push(comparison.sum.constant.cell());
  args.push(truth);
  for (const Addend& addend : comparison.sum.addends) {
    args.push(addend.factor.cell());
    args.push(addend.var);
  }
  if (comparison.sum.addends.size() < kMinLongSumAddends) {
    store.post(kind, event, args.cells());
  } else {
    watch_long_sum(store, store.make_propagator(kind, args.cells()), event);
  }
}

// A sum of bounds, possibly infinite, from which any one bound can be subtracted.
class BoundSum {
 public:
  BoundSum(Bound start, Cell infinity)
      : finite_(start.is_finite() ? start : start.with(0)),
        infinity_(start.heap(), infinity),
        infinity_count_(start.is_finite() ? 0 : 1) {}

  void add(Bound bound) {
    if (bound.is_finite()) {
      finite_ = finite_ + bound;
    } else {
      ++infinity_count_;
    }
  }
  Bound value() const { return infinity_count_ == 0 ? finite_ : infinity_; }
  Bound get_value_without(Bound bound) const {
    if (bound.is_finite()) return value() - bound;
    return infinity_count_ == 1 ? finite_ : infinity_;
  }

 private:
  Bound finite_;
  Bound infinity_;
  std::size_t infinity_count_;
};

// Returns true if `comparison` makes one variable a multiple of another.
bool is_proportion(const Comparison& comparison) {
  const auto& [addends, constant] = comparison.sum;
  return comparison.relation == Relation::Equal && addends.size() == 2 && constant == 0 &&
         (abs(addends[0].factor) == 1 || abs(addends[1].factor) == 1);
}

// Maps the holes of each domain to the other, range by range.
bool narrow_proportion(Store& store, Addend unit_addend, Addend scaled_addend) {
  if (abs(unit_addend.factor) != 1) std::swap(unit_addend, scaled_addend);
  const Bound factor = -(scaled_addend.factor * unit_addend.factor);
  const auto project = [&](Cell from, Cell to, auto image) {
    from = store.heap().deref(from);
    if (!is_var(from) || !store.variable(from).may_have_holes()) return true;
    Domain images(store.heap());
    for (const Range& range : store.domain(from)) {
      if (const Range mapped = image(range); !mapped.empty()) images.add(mapped);
    }
    images.normalize();
    return store.restrict(to, images);
  };
  return project(unit_addend.var, scaled_addend.var,
                 [&](Range range) { return divide_range(range, factor); }) &&
         project(scaled_addend.var, unit_addend.var,
                 [&](Range range) { return scale_range(range, factor); });
}

std::optional<bool> decide_comparison(Store& store, const Comparison& comparison) {
  const auto& [addends, constant] = comparison.sum;
  if (addends.empty()) return satisfies_relation(comparison.relation, constant);
  Range total{constant, constant};
  for (const Addend& addend : addends) {
    const Range range = get_addend_range(store, addend);
    total = {total.low + range.low, total.high + range.high};
  }
  const std::optional<bool> truth = decide_relation(comparison.relation, total);
  if (truth || comparison.relation == Relation::AtMost || addends.size() != 1) return truth;
  const Bound value = floor_divide(-constant, addends[0].factor);
  if (value * addends[0].factor == -constant && store.contains(addends[0].var, value)) {
    return std::nullopt;
  }
  return comparison.relation == Relation::Unequal;
}

bool has_aliased_pair(const Sum& sum) {
  return sum.addends.size() == 2 && sum.addends[0].var == sum.addends[1].var;
}

// Removes from `to` each value that is not a value of `from` plus `offset`, one word at a time.
bool remove_unmatched(Store& store, Variable from, Cell to, std::int64_t offset) {
  const Variable state = store.variable(to);
  const Range range = state.range();
  for (std::int64_t first = range.low.small(); first <= range.high.small();
       first += Variable::kWindow) {
    std::uint64_t unmatched = state.window(first) & ~from.window(first - offset);
    for (; unmatched != 0; unmatched &= unmatched - 1) {
      if (!store.remove(to, store.number(first + std::countr_zero(unmatched)))) return false;
    }
  }
  return true;
}

// Removes from `to` the image of each hole that the variable at `position` has gained since the
// Offset propagator `self` last ran.
bool copy_new_holes(Store& store, Propagator self, std::size_t position, Variable source, Cell to,
                    Bound offset) {
  constexpr std::size_t kFirstLog = 4;
  const bool negate = self[3] == small_int(-1);
  std::optional<Domain> holes;
  if (self.size() > kFirstLog) {
    holes = source.find_holes_since(self[kFirstLog + position]);
    const Cell log = source.get_hole_log();
    if (log != self[kFirstLog + position]) self.set(kFirstLog + position, log);
  }
  if (!holes) return store.restrict(to, source.domain().transform(negate, offset));
  return holes->empty() || store.restrict(to, holes->transform(negate, offset).complement());
}

bool repost(Store& store, Propagator self) {
  Comparison comparison = read_propagator_comparison(store, self);
  return self.mark_entailed() && post_comparison(store, comparison);
}

}  // namespace

void Sum::negate() {
  for (Addend& addend : addends) addend.factor = -addend.factor;
  constant = -constant;
}

void Comparison::invert() {
  if (relation == Relation::AtMost) {
    sum.negate();
    sum.constant = sum.constant + 1;
  } else {
    relation = relation == Relation::Equal ? Relation::Unequal : Relation::Equal;
  }
}

Range get_addend_range(Store& store, Addend addend) {
  return scale_range(store.range(addend.var), addend.factor);
}

std::optional<bool> decide_relation(Relation relation, Range sum) {
  if (sum.low > 0) return relation == Relation::Unequal;
  if (relation == Relation::AtMost) return sum.high <= 0 ? std::optional(true) : std::nullopt;
  return sum.high < 0 ? std::optional(relation == Relation::Unequal) : std::nullopt;
}

// Narrows each addend to the range that the bounds of the others allow.
Narrowing narrow_addends(Store& store, Relation relation, const AccountedVector<Addend, 8>& addends,
                         Range offset) {
  const bool is_equation = relation == Relation::Equal;
  BoundSum low(offset.low, Bound::kInf);
  BoundSum high(offset.high, Bound::kSup);
  AccountedVector<Range> ranges(store.heap());
  for (const Addend& addend : addends) {
    ranges.push(scale_range(store.range(addend.var), addend.factor));
    low.add(ranges.back().low);
    high.add(ranges.back().high);
  }
  if (low.value() > 0 || (is_equation && high.value() < 0)) return Narrowing::Failed;
  if (!is_equation && high.value() <= 0) return Narrowing::Entailed;
  for (std::size_t i = 0; i < addends.size(); ++i) {
    const Range range = ranges[i];
    const Range allowed{is_equation ? -high.get_value_without(range.high) : range.low,
                        -low.get_value_without(range.low)};
    if (allowed.low <= range.low && range.high <= allowed.high) continue;
    if (!narrow_multiple(store, addends[i], allowed)) return Narrowing::Failed;
  }
  return Narrowing::Open;
}

void read_addends(Store& store, Propagator self, std::size_t first, std::size_t end, Sum& result) {
  for (std::size_t index = kFirstAddend + 2 * first; index < kFirstAddend + 2 * end; index += 2) {
    add_term(store, result, {store.heap(), self[index]}, self[index + 1]);
  }
}

Comparison read_propagator_comparison(Store& store, Propagator self) {
  Heap& heap = store.heap();
  Comparison result{Relation::Equal, Sum(heap)};
  if (self.kind() == Kind::Differ || self.kind() == Kind::Offset) {
    if (self.kind() == Kind::Differ) result.relation = Relation::Unequal;
    result.sum.constant = -Bound(heap, self[2]);
    add_term(store, result.sum, store.number(1), self[0]);
    add_term(store, result.sum,
             self.kind() == Kind::Differ ? store.number(-1) : -Bound(heap, self[3]), self[1]);
    return result;
  }
  result.relation = get_relation(self);
  result.sum.constant = get_sum_constant(heap, self);
  read_addends(store, self, 0, count_addends(self), result.sum);
  return result;
}

bool post_comparison(Store& store, Comparison& comparison) {
  simplify(store, comparison);
  auto& [relation, sum] = comparison;
  const auto& addends = sum.addends;
  if (addends.empty()) return satisfies_relation(relation, sum.constant);
  if (addends.size() == 1) return solve_for_last(store, relation, addends[0], sum.constant);
  if (relation != Relation::AtMost && addends.size() == 2 &&
      abs(addends[0].factor) == abs(addends[1].factor)) {
    if (addends[0].factor < 0) sum.negate();
    const Cell x = addends[0].var;
    const Cell y = addends[1].var;
    const Bound sign = -addends[1].factor;
    const Bound offset = -sum.constant;
    if (relation == Relation::Equal) {
      if (sign == 1 && offset == 0) return store.equate(x, y);
      store.post(Kind::Offset, Event::Domain, {x, y, offset.cell(), sign.cell(), kNil, kNil});
      return true;
    }
    if (sign == 1) {
      store.post(Kind::Differ, Event::Value, {x, y, offset.cell()});
      return true;
    }
  }
  const Event event = relation == Relation::Unequal ? Event::Value
                      : is_proportion(comparison)   ? Event::Domain
                                                    : Event::Bounds;
  post_sum(store, Kind::Linear, event, comparison, small_int(1));
  return true;
}

Cell reify_comparison(Store& store, Comparison& comparison) {
  simplify(store, comparison);
  if (const auto truth_value = decide_comparison(store, comparison))
    return small_int(*truth_value ? 1 : 0);
  const Cell truth = store.new_variable();
  store.narrow(truth, {store.number(0), store.number(1)});
  post_reified_comparison(store, comparison, truth);
  return truth;
}

void post_reified_comparison(Store& store, const Comparison& comparison, Cell truth) {
  post_sum(store, Kind::ReifiedLinear,
           comparison.relation == Relation::AtMost ? Event::Bounds : Event::Domain, comparison,
           truth);
}

// Never marked as entailed, because an extra run costs less than a trail entry.
bool propagate_differ(Store& store, Propagator self) {
  const Cell x = self[0];
  const Cell y = self[1];
  const Bound offset(store.heap(), self[2]);
  if (!is_var(x)) return store.remove(y, store.value(x) - offset);
  if (!is_var(y)) return store.remove(x, store.value(y) + offset);
  return x != y || repost(store, self);
}

bool propagate_offset(Store& store, Propagator self) {
  if (self[0] == self[1]) return repost(store, self);
  const bool negate = self[3] == small_int(-1);
  const auto project = [&](std::size_t position, Bound offset) {
    const Cell from = self[position];
    Cell to = self[1 - position];
    const Range range = negate ? -store.range(from) : store.range(from);
    if (!store.narrow(to, {range.low + offset, range.high + offset})) return false;
    if (!is_var(from) || !store.variable(from).may_have_holes()) return true;
    const Variable source = store.variable(from);
    to = store.heap().deref(to);
    if (!negate && offset.is_small() && is_var(to) && source.has_windows() &&
        store.variable(to).has_windows()) {
      return remove_unmatched(store, source, to, offset.small());
    }
    return copy_new_holes(store, self, position, source, to, offset);
  };
  const Bound offset(store.heap(), self[2]);
  return project(1, offset) && project(0, negate ? offset : -offset);
}

bool propagate_linear(Store& store, Propagator self) {
  Comparison comparison = read_propagator_comparison(store, self);
  const auto& [relation, sum] = comparison;
  if (sum.addends.empty()) return satisfies_relation(relation, sum.constant);
  if (sum.addends.size() == 1) {
    return self.mark_entailed() && solve_for_last(store, relation, sum.addends[0], sum.constant);
  }
  // The remaining sum may have a stronger propagator, or a common divisor that refutes it.
  if (has_aliased_pair(sum) ||
      (relation == Relation::Equal && sum.addends.size() == 2 && self.size() > kFirstAddend + 4)) {
    return self.mark_entailed() && post_comparison(store, comparison);
  }
  if (relation == Relation::Unequal) return true;
  const Narrowing narrowing =
      narrow_addends(store, relation, sum.addends, {sum.constant, sum.constant});
  if (narrowing != Narrowing::Open) return narrowing == Narrowing::Entailed && self.mark_entailed();
  return !is_proportion(comparison) || narrow_proportion(store, sum.addends[0], sum.addends[1]);
}

bool propagate_reified_linear(Store& store, Propagator self) {
  Comparison comparison = read_propagator_comparison(store, self);
  const Cell truth = get_truth(self);
  if (!is_var(truth)) {
    if (truth == small_int(0)) comparison.invert();
    return self.mark_entailed() && post_comparison(store, comparison);
  }
  if (has_aliased_pair(comparison.sum)) simplify(store, comparison);
  const std::optional<bool> truth_value = decide_comparison(store, comparison);
  return !truth_value ||
         (self.mark_entailed() && store.fix(truth, store.number(*truth_value ? 1 : 0)));
}

}  // namespace resolvent::fd
