// The arithmetic functions that return floats.
#include <cmath>
#include <numbers>

#include "engine/library/builtins/arithmetic/operands.hpp"

namespace resolvent {
namespace {

struct UnaryFunction {
  const char* name;
  const char* summary;
  double (*apply)(double);
};

// std::lgamma writes the global `signgam`, so it is not thread-safe.
double compute_log_gamma(double value) {
  int sign = 0;
  return lgamma_r(value, &sign);
}

constexpr auto kUnaryFunctions = std::to_array<UnaryFunction>({
    {"float", "X: The nearest float.", [](double x) { return x; }},
    {"sqrt", "X: The square root.", std::sqrt},
    {"exp", "X: e to the power X.", std::exp},
    {"sin", "X: The sine.", std::sin},
    {"cos", "X: The cosine.", std::cos},
    {"tan", "X: The tangent.", std::tan},
    {"cot", "X: The cotangent.", [](double x) { return x == 0 ? NAN : 1 / std::tan(x); }},
    {"asin", "X: The arc sine.", std::asin},
    {"acos", "X: The arc cosine.", std::acos},
    {"atan", "X: The arc tangent.", std::atan},
    {"acot", "X: The arc cotangent.", [](double x) { return std::atan(1 / x); }},
    {"sinh", "X: The hyperbolic sine.", std::sinh},
    {"cosh", "X: The hyperbolic cosine.", std::cosh},
    {"tanh", "X: The hyperbolic tangent.", std::tanh},
    {"asinh", "X: The inverse of sinh.", std::asinh},
    {"acosh", "X: The inverse of cosh.", std::acosh},
    {"atanh", "X: The inverse of tanh.", std::atanh},
    {"acoth", "X: The inverse hyperbolic cotangent.", [](double x) { return std::atanh(1 / x); }},
    {"erf", "X: The error function.", std::erf},
    {"erfc", "X: 1 - erf(X).", std::erfc},
    {"lgamma", "X: The logarithm of the gamma function's magnitude.", compute_log_gamma},
});

constexpr auto kLogarithms = std::to_array<UnaryFunction>({
    {"log", "X: The natural logarithm.", std::log},
    {"log2", "X: The logarithm to base 2.", std::log2},
    {"log10", "X: The logarithm to base 10.", std::log10},
});

void add_binary(Library& library, const char* name, const char* summary,
                double (*apply)(double, double)) {
  library.function({name, 2}, summary, [apply](Evaluation& evaluation) {
    return make_float_result(
        evaluation, apply(get_float_operand(evaluation, 0), get_float_operand(evaluation, 1)));
  });
}

Cell compute_atan2(Evaluation& evaluation) {
  const double y = get_float_operand(evaluation, 0);
  const double x = get_float_operand(evaluation, 1);
  const bool undefined = evaluation.flags().iso() && x == 0 && y == 0;
  return make_float_result(evaluation, undefined ? NAN : std::atan2(y, x));
}

void add_constant(Library& library, const char* name, const char* summary, double value) {
  library.function({name, 0}, summary,
                   [value](Evaluation& evaluation) { return evaluation.heap().make_float(value); });
}

Cell random_float(Evaluation& evaluation) {
  constexpr int kFractionBits = 52;
  const auto random_value = static_cast<double>(evaluation.random_bits() >> (64 - kFractionBits));
  return evaluation.heap().make_float(std::ldexp(random_value + 0.5, -kFractionBits));
}

}  // namespace

void add_float_functions(Library& library) {
  library.topic("Float functions", Protection::Iso);
  for (const auto& [name, summary, apply] : kUnaryFunctions) {
    library.function({name, 1}, summary, [apply = apply](Evaluation& evaluation) {
      return make_float_result(evaluation, apply(get_float_operand(evaluation, 0)));
    });
  }
  for (const auto& [name, summary, apply] : kLogarithms) {
    library.function({name, 1}, summary, [apply = apply](Evaluation& evaluation) {
      const double value = get_float_operand(evaluation, 0);
      return make_float_result(evaluation,
                               value == 0 && evaluation.flags().iso() ? NAN : apply(value));
    });
  }
  add_binary(library, "log", "Base, X: The logarithm to a base.",
             [](double base, double x) { return std::log(x) / std::log(base); });
  add_binary(library, "nexttoward", "X, Y: The float next to X on the side of Y.", std::nextafter);
  library.function({"atan2", 2}, "Y, X: The angle of the point (X, Y).", compute_atan2);
  library.function({"atan", 2}, "Y, X: The angle of the point (X, Y).", compute_atan2);
  add_constant(library, "pi", ": 3.14159...", std::numbers::pi);
  add_constant(library, "e", ": 2.71828...", std::numbers::e);
  add_constant(library, "inf", ": Positive infinity.", HUGE_VAL);
  add_constant(library, "infinite", ": Positive infinity.", HUGE_VAL);
  add_constant(library, "nan", ": Not a number.", NAN);
  add_constant(library, "epsilon", ": The gap between 1.0 and the next float.",
               std::numeric_limits<double>::epsilon());
  library.function({"random_float", 0}, ": A random float above 0.0 and below 1.0.", random_float,
                   false);
}

}  // namespace resolvent
