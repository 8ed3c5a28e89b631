#include "engine/database/library_scope.hpp"

#include "engine/compiler/body.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

constexpr Cell kQualified = functor(":"_atom, 2);

// Returns a bit mask of the arguments that are goals.
unsigned get_goal_argument_mask(const Heap& heap, Cell goal) {
  const std::string_view name = heap.atom_text(heap.functor_of(goal));
  const std::size_t arity = heap.arity_of(goal);
  if (arity == 1 && (name == "\\+" || name == "call" || name == "once" || name == "ignore"))
    return 1;
  if (arity == 2 && name == "forall") return 0b11;
  if (arity == 3 && name == "catch") return 0b101;
  return name == "findall" ? 0b10 : 0;
}

}  // namespace

void qualify_library_goals(Heap& heap, Cell body) {
  std::vector<Cell> goals{body};
  Subterms walk(heap, body);
  for (Cell term = walk.next(); term != kNoCell; term = walk.next()) {
    if (!heap.has_functor(term, kQualified) || heap.arg(term, 0) != "system"_atom) continue;
    const Cell goal = heap.arg(term, 1);
    if (!is_callable(goal) || heap.name_of(goal) == "/"_atom) continue;  // an error's context
    goals.push_back(prepare_body(heap, goal).goal);
    heap[Heap::args_of(term)] = kInternalModule;
    heap[Heap::args_of(term) + 1] = goals.back();
  }
  while (!goals.empty()) {
    const Cell goal = goals.back();
    goals.pop_back();
    for (std::size_t i = 0; i < heap.arity_of(goal); ++i) {
      const Cell arg = heap.arg(goal, i);
      if (is_connective(heap.functor_of(goal))) {
        goals.push_back(arg);
      } else if (i < 3 && (get_goal_argument_mask(heap, goal) >> i & 1) != 0 && is_callable(arg) &&
                 heap.functor_of(arg) != kQualified) {
        goals.push_back(prepare_body(heap, arg).goal);
        const Cell qualified = heap.make(":"_atom, {kInternalModule, goals.back()});
        heap[Heap::args_of(goal) + i] = qualified;
      }
    }
  }
}

}  // namespace resolvent
