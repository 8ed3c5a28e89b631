#include "engine/database/literal_constants.hpp"

#include <algorithm>

#include "engine/compiler/body.hpp"

namespace resolvent {
namespace {

// The goal argument of these may appear in a residual goal or an error, which would expose a mark.
constexpr auto kGoalExposingNames = std::to_array<std::string_view>(
    {"$", "assertion", "expand_goal", "freeze", "initialization", "when"});

enum class ArgumentKind : std::uint8_t { Goal, Expression };

// A bit mask of the arguments of a compound term that may contain literal constants.
struct MarkedArguments {
  unsigned mask;
  ArgumentKind kind;
};

MarkedArguments classify_goal(const Heap& heap, const Layer& layer, Cell name) {
  switch (name) {
    case functor("is"_atom, 2): return {2, ArgumentKind::Expression};
    case functor("<"_atom, 2):
    case functor(">"_atom, 2):
    case functor("=<"_atom, 2):
    case functor(">="_atom, 2):
    case functor("=:="_atom, 2):
    case functor("=\\="_atom, 2): return {3, ArgumentKind::Expression};
    case functor(":"_atom, 2):
    case functor("^"_atom, 2):
    case functor(">>"_atom, 2): return {2, ArgumentKind::Goal};
    default: break;
  }
  if (is_connective(name)) return {3, ArgumentKind::Goal};
  const Predicate* predicate = layer.find(name);
  MarkedArguments arguments{0, ArgumentKind::Goal};
  if (predicate == nullptr || predicate->get_meta_arguments().is_empty() ||
      std::ranges::contains(kGoalExposingNames, heap.atom_text(name))) {
    return arguments;
  }
  for (std::size_t i = 0; i < functor_arity(name); ++i) {
    const MetaKind kind = predicate->get_meta_arguments().get_argument(i).kind;
    if (kind == MetaKind::Closure || kind == MetaKind::VerbatimGoal) arguments.mask |= 1U << i;
  }
  return arguments;
}

}  // namespace

// Cells are read without dereferencing, so that the walk never enters a variable's value.
Cell mark_literal_constants(Heap& heap, const Layer& layer, Cell body) {
  constexpr std::size_t kMaxFunctionArity = 8;
  const std::size_t root = heap.allocate(1);
  heap[root] = body;
  bool has_marks = false;
  WorkStack pending(heap);
  const auto queue = [&](std::size_t index, ArgumentKind kind) {
    pending.push(pointer_to(index, kind == ArgumentKind::Goal ? Tag::Ref : Tag::Struct));
  };
  for (queue(root, ArgumentKind::Goal); !pending.empty();) {
    heap.spend(1);
    const Cell entry = pending.pop();
    const bool is_expression = tag_of(entry) == Tag::Struct;
    const Cell term = heap[index_of(entry)];
    const bool is_literal_list = is_pair(term) && is_atom(heap[index_of(term)]);
    if (is_expression && (is_atom(term) || heap.is_string(term) || is_literal_list)) {
      const Cell marked = heap.make(functor_name(kLiteralConstant), {term});
      heap[index_of(entry)] = marked;
      has_marks = true;
    }
    if (!is_struct(term) || heap.arity_of(term) > kMaxFunctionArity) continue;
    const Cell name = heap.functor_of(term);
    const MarkedArguments arguments = is_expression ? MarkedArguments{~0U, ArgumentKind::Expression}
                                                    : classify_goal(heap, layer, name);
    if (arguments.mask == 0 || name == kLiteralConstant) continue;
    const Cell copy = heap.make_skeleton(name);
    heap[index_of(entry)] = copy;
    for (std::size_t i = 0; i < functor_arity(name); ++i) {
      heap[Heap::args_of(copy) + i] = heap[Heap::args_of(term) + i];
      if ((arguments.mask >> i & 1U) != 0) queue(Heap::args_of(copy) + i, arguments.kind);
    }
  }
  return has_marks ? heap[root] : body;
}

}  // namespace resolvent
