// Predicates on numbers that do not evaluate their arguments.
#include <cmath>

#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

Cell read_unbounded_integer(const Request& request, std::size_t position) {
  const Cell term = request[position];
  if (!request.heap().is_integer(term)) throw expected(request.heap(), "integer", term);
  return term;
}

Cell read_unbounded_natural(const Request& request, std::size_t position) {
  const Cell integer = read_unbounded_integer(request, position);
  if (get_integer_sign(request.heap(), integer) < 0) {
    throw domain_error(request.heap(), "not_less_than_zero", integer);
  }
  return integer;
}

double read_float_argument(const Request& request, std::size_t position) {
  const Cell term = request[position];
  if (!request.heap().is_float(term)) throw expected(request.heap(), "float", term);
  return request.heap().float_value(term);
}

Outcome successor(Request& request) {
  Heap& heap = request.heap();
  if (is_var(request[0])) {
    const Cell next = read_unbounded_natural(request, 1);
    if (next == small_int(0)) return Outcome::No;
    return request.unify(0, subtract_integers(heap, next, small_int(1)));
  }
  const Cell number = read_unbounded_natural(request, 0);
  if (!is_var(request[1])) read_unbounded_natural(request, 1);
  return request.unify(1, add_integers(heap, number, small_int(1)));
}

Outcome plus(Request& request) {
  Heap& heap = request.heap();
  for (const std::size_t unbound_index : {0, 1}) {
    if (!is_var(request[unbound_index])) continue;
    const Cell addend = read_unbounded_integer(request, 1 - unbound_index);
    return request.unify(unbound_index,
                         subtract_integers(heap, read_unbounded_integer(request, 2), addend));
  }
  const Cell left = read_unbounded_integer(request, 0);
  const Cell right = read_unbounded_integer(request, 1);
  if (!is_var(request[2])) read_unbounded_integer(request, 2);
  return request.unify(2, add_integers(heap, left, right));
}

Outcome unify_third_and_fourth(const Request& request, Cell third, Cell fourth) {
  return request.unify(2, third) == Outcome::Yes ? request.unify(3, fourth) : Outcome::No;
}

Outcome divide_with_remainder(Request& request) {
  Heap& heap = request.heap();
  const Cell dividend = read_unbounded_integer(request, 0);
  const Cell divisor = read_unbounded_integer(request, 1);
  return unify_third_and_fourth(request,
                                request.evaluate(heap.make("div"_atom, {dividend, divisor})),
                                request.evaluate(heap.make("mod"_atom, {dividend, divisor})));
}

Outcome compute_root_with_remainder(Request& request) {
  Heap& heap = request.heap();
  const std::int64_t degree = request.integer(0);
  if (degree < 1) throw domain_error(heap, "not_less_than_one", request[0]);
  const IntegerView number(heap, read_unbounded_integer(request, 1));
  if (degree % 2 == 0 && mpz_sgn(number.get()) < 0) throw evaluation_error(heap, "undefined");
  check_integer_limits(heap, bit_length(number.get()));
  afford(heap, SlowGmp::Root, bit_length(number.get()));
  BigInteger root;
  BigInteger remainder;
  mpz_rootrem(root.get(), remainder.get(), number.get(), degree);
  return unify_third_and_fourth(request, make_integer(heap, root.get()),
                                make_integer(heap, remainder.get()));
}

std::string_view classify_float(double value) {
  switch (std::fpclassify(value)) {
    case FP_NAN: return "nan";
    case FP_INFINITE: return "infinite";
    case FP_ZERO: return "zero";
    case FP_SUBNORMAL: return "subnormal";
    default: return "normal";
  }
}

Outcome float_parts(Request& request) {
  int exponent = 0;
  const double mantissa = std::frexp(read_float_argument(request, 0), &exponent);
  if (request.unify(1, request.heap().make_float(mantissa)) == Outcome::No) return Outcome::No;
  return unify_third_and_fourth(request, small_int(2), small_int(exponent));
}

}  // namespace

void add_number_relations(Library& library) {
  library.topic("Relations on numbers", Protection::System);
  library.deterministic({"succ", 2}, "?Natural, ?Next: Next is Natural + 1.", successor);
  library.deterministic({"plus", 3}, "?X, ?Y, ?Sum: Adds integers; any two give the third.", plus);
  library.deterministic({"divmod", 4}, "+X, +Y, -Quotient, -Remainder: `div` and `mod` at once.",
                        divide_with_remainder);
  library.deterministic({"nth_integer_root_and_remainder", 4},
                        "+N, +X, -Root, -Remainder: X is Root ^ N + Remainder.",
                        compute_root_with_remainder);
  library.deterministic(
      {"float_class", 2}, "+Float, -Class: nan, infinite, zero, subnormal or normal.",
      [](Request& request) {
        return request.unify(1,
                             request.heap().atom(classify_float(read_float_argument(request, 0))));
      });
  library.deterministic({"float_parts", 4},
                        "+Float, -Mantissa, -Base, -Exponent: Float is Mantissa * Base ^ Exponent.",
                        float_parts);
}

}  // namespace resolvent
