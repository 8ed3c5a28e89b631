#include "engine/library/clpfd/functions.hpp"

#include <algorithm>

#include "engine/library/clpfd/linear.hpp"

namespace resolvent::fd {
namespace {

using Divide = Bound (*)(Bound, Bound);

// The smallest range that contains all added ranges. Initially empty.
class Hull {
 public:
  explicit Hull(Heap& heap) : range_{{heap, Bound::kSup}, {heap, Bound::kInf}} {}

  void add(Range part) {
    if (!part.empty()) range_ = {std::min(range_.low, part.low), std::max(range_.high, part.high)};
  }
  Range range() const { return range_; }

 private:
  Range range_;
};

// Returns the range of an operation that is monotonic in each argument.
template <typename Operation>
Range apply_to_bounds(Range a, Range b, Operation operation) {
  const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                        operation(a.high, b.low), operation(a.high, b.high)});
  return {low, high};
}

Range multiply_ranges(Range a, Range b) { return apply_to_bounds(a, b, std::multiplies{}); }

Range get_positive_part(Range range) {
  return {std::max(range.low, range.low.with(1)), range.high};
}
Range get_negative_part(Range range) { return -get_positive_part(-range); }
Bound get_max_magnitude(Range range) { return std::max(-range.low, range.high); }
Bound get_min_magnitude(Range range) {
  return std::max({range.low, -range.high, range.low.with(0)});
}

// Returns the range of quotients in `within`, over the non-zero divisors. `round_low` and
// `round_high` round the two bounds.
Range divide_ranges(Range dividend, Range divisor, Range within, Divide round_low,
                    Divide round_high) {
  Hull hull(dividend.low.heap());
  for (const Range part : {get_negative_part(divisor), get_positive_part(divisor)}) {
    if (part.empty()) continue;
    hull.add(within & Range{apply_to_bounds(dividend, part, round_low).low,
                            apply_to_bounds(dividend, part, round_high).high});
  }
  return hull.range();
}

bool post_multiple(Store& store, Bound factor, Cell var, Cell result) {
  Comparison comparison{Relation::Equal, Sum(store.heap())};
  comparison.sum.addends.push({factor, var});
  comparison.sum.addends.push({store.number(-1), result});
  return post_comparison(store, comparison);
}

// Constrains the absolute value of `term` to `range`.
bool narrow_magnitude(Store& store, Cell term, Range range) {
  Domain allowed(-range);
  allowed.add(range);
  return store.restrict(term, allowed);
}

Bound ceiling_root(Bound a, Bound degree) { return a == 0 ? a : root(a - 1, degree) + 1; }

// x ^ degree = z, for a degree above 1.
bool narrow_fixed_power(Store& store, Cell x, Bound degree, Cell z) {
  const auto powers = [&](Range magnitudes) {
    const Bound low = power_or_sup(magnitudes.low, degree);
    return Range{low.is_finite() ? low : magnitudes.low, power_or_sup(magnitudes.high, degree)};
  };
  const auto roots = [&](Range magnitudes) {
    return Range{ceiling_root(magnitudes.low, degree), root(magnitudes.high, degree)};
  };
  if (modulo(degree, store.number(2)) == 0) {
    const Range base = store.range(x);
    return store.narrow(z, powers({get_min_magnitude(base), get_max_magnitude(base)})) &&
           narrow_magnitude(store, x, roots(store.range(z)));
  }
  const auto map_by_sign = [&](Range range, auto map) {
    Hull hull(store.heap());
    if (range.contains(store.number(0))) hull.add({store.number(0), store.number(0)});
    if (range.high > 0) hull.add(map(get_positive_part(range)));
    if (range.low < 0) hull.add(-map(get_positive_part(-range)));
    return hull.range();
  };
  return store.narrow(z, map_by_sign(store.range(x), powers)) &&
         store.narrow(x, map_by_sign(store.range(z), roots));
}

bool narrow_product(Store& store, Propagator self, const Application& a) {
  if (!is_var(a.x))
    return self.mark_entailed() && post_multiple(store, store.value(a.x), a.y, a.result);
  if (!is_var(a.y))
    return self.mark_entailed() && post_multiple(store, store.value(a.y), a.x, a.result);
  if (a.x == a.y) return narrow_fixed_power(store, a.x, store.number(2), a.result);
  if (!store.narrow(a.result, multiply_ranges(store.range(a.x), store.range(a.y)))) return false;
  const Bound zero = store.number(0);
  const auto narrow_factor = [&](Cell factor, Cell other) {
    if (store.contains(a.result, zero)) {
      if (store.contains(other, zero)) return true;
    } else if (!store.remove(factor, zero)) {
      return false;
    }
    return store.narrow(factor, divide_ranges(store.range(a.result), store.range(other),
                                              store.range(factor), ceiling_divide, floor_divide));
  };
  return narrow_factor(a.x, a.y) && narrow_factor(a.y, a.x);
}

bool narrow_quotient(Store& store, const Application& a) {
  const bool rounds_down = a.name == "div"_atom;
  const Divide divide = rounds_down ? floor_divide : truncating_divide;
  const Range y = store.range(a.y);
  const Range quotients = divide_ranges(store.range(a.x), y, store.range(a.result), divide, divide);
  if (!store.narrow(a.result, quotients)) return false;
  const Range z = store.range(a.result);

  // The dividends that give a quotient in `z`, for positive divisors.
  const auto dividends = [&](Range divisors) {
    const auto lowest = [&](Bound d) {
      return rounds_down || z.low > 0 ? z.low * d : (z.low - 1) * d + 1;
    };
    const auto highest = [&](Bound d) {
      return rounds_down || z.high >= 0 ? (z.high + 1) * d - 1 : z.high * d;
    };
    return Range{std::min(lowest(divisors.low), lowest(divisors.high)),
                 std::max(highest(divisors.low), highest(divisors.high))};
  };
  Hull hull(store.heap());
  if (y.high > 0) hull.add(dividends(get_positive_part(y)));
  if (y.low < 0) hull.add(-dividends(get_positive_part(-y)));
  if (!store.narrow(a.x, hull.range())) return false;

  const Range x = store.range(a.x);
  if (x.low < 0 || y.low <= 0 || z.low < 0) return true;
  return store.at_least(a.y, floor_divide(x.low, z.high + 1) + 1) &&
         (z.low == 0 || store.at_most(a.y, floor_divide(x.high, z.low)));
}

bool narrow_remainder(Store& store, const Application& a) {
  const bool rounds_down = a.name == "mod"_atom;
  const Range x = store.range(a.x);
  const Range y = store.range(a.y);
  const Bound zero = store.number(0);
  const Bound max_remainder = get_max_magnitude(y) - 1;
  Range allowed{std::min(y.low + 1, zero), std::max(y.high - 1, zero)};
  if (!rounds_down)
    allowed =
        Range{-max_remainder, max_remainder} & Range{std::min(x.low, zero), std::max(x.high, zero)};
  if (x.low >= 0 && y.low > 0) allowed.high = std::min(allowed.high, x.high);
  if (!store.narrow(a.result, allowed)) return false;

  // The result has the sign of one operand, and is nearer zero than the divisor.
  const Range z = store.range(a.result);
  if (z.low > 0 && !(rounds_down ? store.at_least(a.y, z.low + 1) : store.at_least(a.x, z.low))) {
    return false;
  }
  if (z.high < 0 && !(rounds_down ? store.at_most(a.y, z.high - 1) : store.at_most(a.x, z.high))) {
    return false;
  }
  if (!y.is_singleton()) return true;

  // Moves each bound to the nearest value whose result may be in `z`.
  const Bound period = abs(y.low);
  const auto get_distance = [&](Bound offset) {
    const Bound phase = modulo(offset, period);
    return phase <= z.high - z.low ? zero : period - phase;
  };
  return store.narrow(a.x, {x.low.is_finite() ? x.low + get_distance(x.low - z.low) : x.low,
                            x.high.is_finite() ? x.high - get_distance(z.high - x.high) : x.high});
}

bool narrow_power(Store& store, Propagator self, const Application& a) {
  const Range x = store.range(a.x);
  const Range y = store.range(a.y);
  const Range units{store.number(-1), store.number(1)};
  if (a.y == small_int(0) || a.x == small_int(1)) {
    return self.mark_entailed() && store.fix(a.result, units.high);
  }
  if (a.y == small_int(1)) return self.mark_entailed() && store.equate(a.x, a.result);
  if (y.high < 0) {
    return narrow_magnitude(store, a.x, {units.high, units.high}) && store.narrow(a.result, units);
  }
  if (y.is_singleton()) return narrow_fixed_power(store, a.x, y.low, a.result);

  const Bound zero = store.number(0);
  const Bound min_base = get_min_magnitude(x);
  if (min_base > 1 && !store.at_least(a.y, zero)) return false;
  const Bound high = std::max(power_or_sup(get_max_magnitude(x), y.high), units.high);
  Bound low = x.low < 0 ? -high : zero;
  if (x.low > 0) low = power_or_sup(x.low, std::max(y.low, zero));
  if (!store.narrow(a.result, {low.cell() == Bound::kSup ? x.low : low, high})) return false;

  const Range z = store.range(a.result);
  if (y.low > 0) {
    const Bound max_base = root(get_max_magnitude(z), y.low);
    if (!store.narrow(a.x, {-max_base, max_base})) return false;
  }
  if (min_base <= 1) return true;
  if (get_max_magnitude(z) == 0 || !store.at_most(a.y, logarithm(get_max_magnitude(z), min_base)))
    return false;
  return get_min_magnitude(z) <= 1 || !x.is_finite() ||
         store.at_least(a.y, logarithm(get_min_magnitude(z) - 1, get_max_magnitude(x)) + 1);
}

bool narrow_absolute(Store& store, Propagator self, const Application& a) {
  if (!is_var(a.result)) self.mark_entailed();
  const Bound zero = store.number(0);
  const auto get_symmetric_domain = [&](Cell term) {
    const Domain values = store.domain(term);
    Domain both = values.transform(true, zero);
    both.add(values);
    both.normalize();
    return both;
  };
  return store.at_least(a.result, zero) && store.restrict(a.result, get_symmetric_domain(a.x)) &&
         store.restrict(a.x, get_symmetric_domain(a.result));
}

// A minimum is treated as the maximum of the negated operands.
bool narrow_extreme(Store& store, Propagator self, const Application& a) {
  const auto orient = [&](Range range) { return a.name == "max"_atom ? range : -range; };
  const Range x = orient(store.range(a.x));
  const Range y = orient(store.range(a.y));
  if (!store.narrow(a.result, orient({std::max(x.low, y.low), std::max(x.high, y.high)}))) {
    return false;
  }
  const Range z = orient(store.range(a.result));
  const Range below = orient({{store.heap(), Bound::kInf}, z.high});
  if (!store.narrow(a.x, below) || !store.narrow(a.y, below)) return false;
  if (x.high <= y.low || a.x == a.y) return self.mark_entailed() && store.equate(a.y, a.result);
  if (y.high <= x.low) return self.mark_entailed() && store.equate(a.x, a.result);
  if (x.high < z.low) return self.mark_entailed() && store.equate(a.y, a.result);
  if (y.high < z.low) return self.mark_entailed() && store.equate(a.x, a.result);
  return true;
}

bool is_division(Cell name) {
  return name == "//"_atom || name == "div"_atom || name == "mod"_atom || name == "rem"_atom;
}

std::optional<bool> decide_definedness(Store& store, Cell name, Cell x, Cell y) {
  const Bound zero = store.number(0);
  if (is_division(name)) {
    if (!store.contains(y, zero)) return true;
    return y == small_int(0) ? std::optional(false) : std::nullopt;
  }
  if (name != "^"_atom || store.range(y).low >= 0 || x == small_int(1) || x == small_int(-1)) {
    return true;
  }
  const bool may_be_unit = store.contains(x, zero + 1) || store.contains(x, zero - 1);
  return store.range(y).high < 0 && !may_be_unit ? std::optional(false) : std::nullopt;
}

bool is_ground(Cell x, Cell y) { return !is_var(x) && !is_var(y); }

// `x` and `y` must be integers for which the operation is defined.
Bound evaluate(Store& store, Cell name, Cell x, Cell y) {
  Heap& heap = store.heap();
  store.value(x);
  if (y != kNil) store.value(y);
  return {heap,
          store.request().evaluate(y == kNil ? heap.make(name, {x}) : heap.make(name, {x, y}))};
}

}  // namespace

bool is_operation(const Heap& heap, Cell functor) {
  constexpr std::array kBinary{"*"_atom,   "//"_atom,  "div"_atom, "mod"_atom, "rem"_atom,
                               "^"_atom,   "min"_atom, "max"_atom, "/\\"_atom, "\\/"_atom,
                               "xor"_atom, "<<"_atom,  ">>"_atom};
  constexpr auto kUnary = std::to_array<std::string_view>({"abs", "\\", "msb", "lsb", "popcount"});
  if (functor_arity(functor) == 2) {
    return std::ranges::contains(kBinary, functor_name(functor));
  }
  return functor_arity(functor) == 1 && std::ranges::contains(kUnary, heap.atom_text(functor));
}

Cell post_operation(Store& store, Cell name, Cell x, Cell y, AccountedVector<Cell>* conditions) {
  x = store.heap().deref(x);
  y = store.heap().deref(y);
  const std::optional<bool> definedness = decide_definedness(store, name, x, y);
  if (definedness == false) {
    if (conditions == nullptr) return kNoCell;
    conditions->push(small_int(0));
    return small_int(0);
  }
  if (is_ground(x, y)) return evaluate(store, name, x, y).cell();
  Cell defined = small_int(1);
  if (!definedness && conditions != nullptr) {
    conditions->push(defined = store.new_variable());
    store.narrow(defined, {store.number(0), store.number(1)});
  }
  const Cell result = store.new_variable();
  store.post(Kind::Function, Event::Domain, {name, x, y, result, defined});
  return result;
}

bool propagate_function(Store& store, Propagator self) {
  const Application a(self);
  const std::optional<bool> definedness = decide_definedness(store, a.name, a.x, a.y);
  if (definedness && !store.fix(a.defined, store.number(*definedness ? 1 : 0))) return false;
  if (definedness == false) return self.mark_entailed() && store.fix(a.result, store.number(0));
  if (!definedness && a.defined != small_int(1)) {
    return a.defined != small_int(0) || !is_division(a.name) || store.fix(a.y, store.number(0));
  }
  if (is_ground(a.x, a.y))
    return self.mark_entailed() && store.fix(a.result, evaluate(store, a.name, a.x, a.y));
  if (!definedness && is_division(a.name) && !store.remove(a.y, store.number(0))) return false;
  switch (a.name) {
    case "*"_atom: return narrow_product(store, self, a);
    case "//"_atom:
    case "div"_atom: return narrow_quotient(store, a);
    case "mod"_atom:
    case "rem"_atom: return narrow_remainder(store, a);
    case "^"_atom: return narrow_power(store, self, a);
    case "abs"_atom: return narrow_absolute(store, self, a);
    case "min"_atom:
    case "max"_atom: return narrow_extreme(store, self, a);
    default: return true;
  }
}

}  // namespace resolvent::fd
