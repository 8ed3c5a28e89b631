#include "engine/compiler/integer_guards.hpp"

namespace resolvent {
namespace {

// A larger expression is not worth compiling twice.
constexpr std::size_t kMaxSubtermCount = 64;

Cell make_integral_tests(Heap& heap, Cell expression) {
  Cell tests = "true"_atom;
  // A subterm is visited after its parent operation, so its test is placed before the parent's.
  const auto prepend_test = [&](Cell name, std::initializer_list<Cell> args) {
    tests = heap.make(","_atom, {heap.make(name, args), tests});
  };
  WorkStack pending(heap);
  pending.push(expression);
  for (std::size_t visited_count = 0; !pending.empty(); ++visited_count) {
    const Cell subterm = pending.pop();
    if (is_var(subterm)) prepend_test("integer"_atom, {subterm});
    if (is_var(subterm) || heap.is_integer(subterm)) continue;
    if (!is_struct(subterm) || visited_count > kMaxSubtermCount) return "fail"_atom;
    switch (heap.functor_of(subterm)) {
      case functor("//"_atom, 2):
      case functor("div"_atom, 2):
      case functor("mod"_atom, 2):
      case functor("rem"_atom, 2):
        prepend_test("=\\="_atom, {heap.arg(subterm, 1), small_int(0)});
        break;
      case functor("^"_atom, 2):
        prepend_test(">="_atom, {heap.arg(subterm, 1), small_int(0)});
        break;
      case functor("+"_atom, 2):
      case functor("-"_atom, 2):
      case functor("-"_atom, 1):
      case functor("*"_atom, 2):
      case functor("abs"_atom, 1):
      case functor("min"_atom, 2):
      case functor("max"_atom, 2):
      case functor("/\\"_atom, 2):
      case functor("\\/"_atom, 2):
      case functor("xor"_atom, 2):
      case functor("<<"_atom, 2):
      case functor(">>"_atom, 2): break;
      default: return "fail"_atom;
    }
    for (std::size_t i = 0; i < heap.arity_of(subterm); ++i) pending.push(heap.arg(subterm, i));
  }
  return tests;
}

}  // namespace

Cell expand_integer_guard(Heap& heap, Cell goal) {
  if (heap.arity_of(goal) != 1) return kNoCell;
  const std::string_view name = heap.atom_text(heap.functor_of(goal));
  const Cell term = heap.arg(goal, 0);
  if (name == "$assignable") return is_var(term) ? heap.make("var"_atom, {term}) : "fail"_atom;
  return name == "$integral" ? make_integral_tests(heap, term) : kNoCell;
}

}  // namespace resolvent
