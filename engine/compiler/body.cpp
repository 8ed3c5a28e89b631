#include "engine/compiler/body.hpp"

#include <algorithm>

#include "engine/term/errors.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

bool is_connective_term(const Heap& heap, Cell term) {
  return is_struct(term) && is_connective(heap.functor_of(term));
}

// Module:Goal is transparent to cut, like a connective.
bool is_qualified(const Heap& heap, Cell term) {
  return heap.has_functor(term, functor(":"_atom, 2)) && is_atom(heap.arg(term, 0));
}

// Whether a cut in a goal reaches the clause even though the goal's module is a variable.
bool is_cut_transparent(const Heap& heap, Cell goal) {
  return goal == "!"_atom || is_connective_term(heap, goal);
}

bool is_conjunction(const Heap& heap, Cell term) {
  return heap.has_functor(term, functor(","_atom, 2));
}

bool is_negated_connective(const Heap& heap, Cell term) {
  return heap.has_functor(term, functor("\\+"_atom, 1)) &&
         is_connective_term(heap, heap.arg(term, 0));
}

// What a body contains, apart from its plain goals.
struct BodyFeatures {
  bool has_cut = false;
  bool has_variable = false;
  bool has_det_guard = false;
  bool may_have_left_nesting = false;
};

BodyFeatures scan_body(Heap& heap, Cell term) {
  BodyFeatures features;
  std::size_t connective_count = 0;
  WorkStack pending_subterms(heap);
  for (pending_subterms.push(term); !pending_subterms.empty();) {
    const Cell subterm = pending_subterms.pop();
    if (is_connective_term(heap, subterm) || is_qualified(heap, subterm)) {
      heap.spend(1);
      if (++connective_count == heap.top() && !is_acyclic(heap, term)) {
        throw representation_error(heap, "acyclic_term");
      }
      pending_subterms.push(heap.arg(subterm, 1));
      if (is_connective_term(heap, subterm)) pending_subterms.push(heap.arg(subterm, 0));
      features.may_have_left_nesting |=
          is_conjunction(heap, subterm) && is_conjunction(heap, heap.arg(subterm, 0));
    } else if (is_var(subterm) || heap.has_functor(subterm, functor(":"_atom, 2))) {
      features.has_variable = true;
      if (!is_var(subterm) && is_cut_transparent(heap, heap.arg(subterm, 1))) {
        pending_subterms.push(heap.arg(subterm, 1));
      }
    } else if (!is_callable(subterm)) {
      throw type_error(heap, "callable", term);
    } else {
      features.has_cut |= subterm == "!"_atom;
      features.has_det_guard |= subterm == "$"_atom;
      features.may_have_left_nesting |= is_negated_connective(heap, subterm);
    }
  }
  return features;
}

// Copies a body top-down. `rewrite(subterm, enqueue)` returns the subterm's replacement, and calls
// `enqueue(compound, index)` for each argument of a newly built compound that must also be
// rewritten.
template <typename Rewrite>
Cell rewrite_body(Heap& heap, Cell term, Rewrite rewrite) {
  const std::size_t root = heap.allocate(1);
  heap[root] = term;
  WorkStack pending(heap);
  const auto enqueue = [&](Cell compound, std::size_t index) {
    pending.push(pointer_to(Heap::args_of(compound) + index, Tag::Ref));
  };
  for (pending.push(pointer_to(root, Tag::Ref)); !pending.empty();) {
    heap.spend(1);
    const std::size_t index = index_of(pending.pop());
    const Cell subterm = rewrite(heap.deref(heap[index]), enqueue);
    heap[index] = subterm;
  }
  return heap[root];
}

// Returns `subterm` unless it is a connective or has a module. Otherwise copies it, and enqueues
// its goals.
template <typename Enqueue>
Cell copy_connective(Heap& heap, Cell subterm, const Enqueue& enqueue) {
  if (!is_connective_term(heap, subterm) && !is_qualified(heap, subterm)) return subterm;
  const Cell copy = heap.make(heap.name_of(subterm), {heap.arg(subterm, 0), heap.arg(subterm, 1)});
  enqueue(copy, 1);
  if (is_connective_term(heap, subterm)) enqueue(copy, 0);
  return copy;
}

Cell wrap_variables(Heap& heap, Cell term) {
  return rewrite_body(heap, term, [&heap](Cell subterm, const auto& enqueue) {
    if (is_var(subterm)) return heap.make("call"_atom, {subterm});
    if (!heap.has_functor(subterm, functor(":"_atom, 2)) || is_qualified(heap, subterm)) {
      return copy_connective(heap, subterm, enqueue);
    }
    const Cell goal = heap.arg(subterm, 1);
    if (!is_cut_transparent(heap, goal)) return heap.make("call"_atom, {subterm});
    if (goal == "!"_atom) return goal;
    const auto qualify = [&](std::size_t index) {
      return heap.make(":"_atom, {heap.arg(subterm, 0), heap.arg(goal, index)});
    };
    return copy_connective(heap, heap.make(heap.name_of(goal), {qualify(0), qualify(1)}), enqueue);
  });
}

// `term` is acyclic.
Cell flatten_conjunctions(Heap& heap, Cell term) {
  return rewrite_body(heap, term, [&heap](Cell subterm, const auto& enqueue) {
    if (is_negated_connective(heap, subterm)) {
      subterm = heap.make("\\+"_atom, {heap.arg(subterm, 0)});
      enqueue(subterm, 0);
      return subterm;
    }
    while (is_conjunction(heap, subterm) && is_conjunction(heap, heap.arg(subterm, 0))) {
      heap.spend(1);
      const Cell left = heap.arg(subterm, 0);
      const Cell right = heap.make(","_atom, {heap.arg(left, 1), heap.arg(subterm, 1)});
      subterm = heap.make(","_atom, {heap.arg(left, 0), right});
    }
    return copy_connective(heap, subterm, enqueue);
  });
}

// $/0 is a cut after which the rest of the body must succeed deterministically. It binds a
// variable, and from then on each cut is followed by a choice point that raises an error on
// backtracking.
Cell translate_det_guards(Heap& heap, Cell term, Cell predicate) {
  const Cell indicator = heap.make_indicator(predicate);
  const Cell is_active = heap.new_var();
  const Cell guard = heap.make("$det_guard", {is_active, indicator});
  const Cell activate = heap.make("="_atom, {is_active, "true"_atom});
  const Cell body = rewrite_body(heap, term, [&](Cell subterm, const auto& enqueue) {
    if (subterm == "!"_atom) return heap.make(","_atom, {subterm, guard});
    if (subterm == "$"_atom) {
      return heap.make(","_atom, {"!"_atom, heap.make(","_atom, {activate, guard})});
    }
    const bool has_condition = heap.has_functor(subterm, functor("->"_atom, 2)) ||
                               heap.has_functor(subterm, functor("*->"_atom, 2));
    return copy_connective(heap, subterm, [&](Cell copy, std::size_t index) {
      if (index != 0 || !has_condition) enqueue(copy, index);
    });
  });
  return heap.make(","_atom, {body, heap.make("$det_exit", {is_active, indicator})});
}

}  // namespace

Scope scope_in_module(Cell module, std::string_view name) {
  constexpr auto kLibraries = std::to_array<std::string_view>(
      {"system", "lists", "apply", "yall", "aggregate", "pairs", "assoc", "ordsets", "ugraphs",
       "heaps", "rbtrees", "error", "random", "clpfd"});
  if (module == kInternalModule) return Scope::Internal;
  return std::ranges::contains(kLibraries, name) ? Scope::Library : Scope::User;
}

Body prepare_body(Heap& heap, Cell term) {
  term = heap.deref(term);
  const BodyFeatures features = scan_body(heap, term);
  if (features.has_variable) term = wrap_variables(heap, term);
  if (features.has_det_guard) term = translate_det_guards(heap, term, functor("call"_atom, 1));
  return {term, features.has_cut || features.has_det_guard};
}

Cell prepare_clause_body(Heap& heap, Cell predicate, Cell term, bool iso) {
  term = heap.deref(term);
  const BodyFeatures features = scan_body(heap, term);
  if (features.has_variable) term = wrap_variables(heap, term);
  if (features.has_det_guard) term = translate_det_guards(heap, term, predicate);
  const bool should_flatten = features.may_have_left_nesting && !iso && is_acyclic(heap, term);
  return should_flatten ? flatten_conjunctions(heap, term) : term;
}

}  // namespace resolvent
