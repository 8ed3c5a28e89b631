// Term decomposition, construction, copying and destructive assignment.
#include "engine/library/builtins/database/linked_globals.hpp"
#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/deadline_guards.hpp"
#include "engine/term/record.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

Cell make_checked_skeleton(Heap& heap, Cell name, std::size_t arity) {
  if (!is_atom(name)) throw expected(heap, "atom", name);
  if (arity > kMaxArity) throw representation_error(heap, "max_arity");
  afford_cells(heap, arity);
  return heap.make_skeleton(functor(name, arity));
}

// There is no compound term without arguments.
std::size_t check_compound_arity(Heap& heap, std::size_t arity) {
  if (arity == 0) throw domain_error(heap, "not_less_than_one", small_int(0));
  return arity;
}

Outcome unify_second_and_third(const Request& request, Cell second, Cell third) {
  return request.unify(1, second) == Outcome::Yes ? request.unify(2, third) : Outcome::No;
}

Outcome unify_name_and_arity(const Request& request, Cell compound) {
  const Cell functor = request.heap().functor_of(compound);
  return unify_second_and_third(request, functor_name(functor),
                                small_int(static_cast<std::int64_t>(functor_arity(functor))));
}

Outcome unify_functor(Request& request) {
  const Cell term = request[0];
  if (is_compound(term)) return unify_name_and_arity(request, term);
  if (is_atomic(term)) return unify_second_and_third(request, term, small_int(0));
  const Cell name = request.bound(1);
  request.bound(2);
  if (!is_atomic(name)) throw type_error(request.heap(), "atomic", name);
  const std::size_t arity = request.natural(2);
  return request.unify(0, arity == 0 ? name : make_checked_skeleton(request.heap(), name, arity));
}

Cell make_argument_list(Heap& heap, Cell compound) {
  return build_list(heap, heap.arity_of(compound),
                    [&](std::size_t i) { return heap.arg(compound, i); });
}

Cell make_compound_from_list(Heap& heap, Cell name, Cell list, std::size_t arity) {
  const Cell term = make_checked_skeleton(heap, name, arity);
  for (std::size_t index = Heap::args_of(term); is_pair(list); list = heap.tail(list)) {
    heap[index++] = heap.head(list);
  }
  return term;
}

Outcome univ(Request& request) {
  Heap& heap = request.heap();
  const Cell term = request[0];
  const Cell list = request[1];
  if (!is_var(term)) {
    const Cell elements = is_compound(term)
                              ? heap.make_pair(heap.name_of(term), make_argument_list(heap, term))
                              : heap.make_pair(term, kNil);
    if (request.unify(1, elements) == Outcome::Yes) return Outcome::Yes;
    request.check_partial_list(1);
    return Outcome::No;
  }
  const std::size_t length = get_proper_list_length(heap, list);
  if (length == 0) throw domain_error(heap, "non_empty_list", list);
  const Cell name = heap.head(list);
  if (length > 1)
    return request.unify(0, make_compound_from_list(heap, name, heap.tail(list), length - 1));
  if (!is_atomic(name)) throw expected(heap, "atomic", name);
  return request.unify(0, name);
}

Outcome compound_name_arity(Request& request) {
  if (!is_var(request[0])) return unify_name_and_arity(request, request.compound(0));
  Heap& heap = request.heap();
  return request.unify(
      0, make_checked_skeleton(heap, request[1], check_compound_arity(heap, request.natural(2))));
}

Outcome compound_name_arguments(Request& request) {
  Heap& heap = request.heap();
  if (!is_var(request[0])) {
    const Cell term = request.compound(0);
    return unify_second_and_third(request, heap.name_of(term), make_argument_list(heap, term));
  }
  const std::size_t arity = check_compound_arity(heap, get_proper_list_length(heap, request[2]));
  return request.unify(0, make_compound_from_list(heap, request[1], request[2], arity));
}

// The heap index of argument request[0] of request[1], if there is one. The caller changes it.
std::optional<std::size_t> find_argument_index(const Request& request) {
  const std::size_t position = request.natural(0);
  const Cell term = request[1];
  if (!is_compound(term) || position == 0 || position > request.heap().arity_of(term))
    return std::nullopt;
  LinkedGlobals(request.heap()).prepare_mutation(request.machine(), request.host());
  return Heap::args_of(term) + position - 1;
}

Outcome set_argument(Request& request) {
  const auto argument_index = find_argument_index(request);
  if (!argument_index) return Outcome::No;
  // An unbound argument is bound instead, as in SWI-Prolog: the value may refer to that very cell.
  Heap& heap = request.heap();
  if (const Cell old = heap.deref(heap[*argument_index]); tag_of(old) == Tag::Ref)
    return request.unify(2, old);
  heap.assign(*argument_index, request[2]);
  return Outcome::Yes;
}

Outcome set_argument_non_backtrackable(Request& request) {
  const auto argument_index = find_argument_index(request);
  if (!argument_index) return Outcome::No;
  Heap& heap = request.heap();
  const Cell copy = copy_term(heap, request[2]);
  if (is_pointer(copy)) request.machine().keep_heap();
  heap[*argument_index] = copy;
  LinkedGlobals(heap).mark_modified();
  return Outcome::Yes;
}

Library::Run make_copy_primitive(Attributes attributes) {
  return [attributes](Request& request) {
    return request.unify(1, copy_term(request.heap(), request[0], attributes));
  };
}

}  // namespace

void add_term_construction(Library& library) {
  library.topic("Building and copying terms", Protection::Iso);
  library.deterministic({"functor", 3}, "?Term, ?Name, ?Arity: A term's name and arity.",
                        unify_functor);
  library.deterministic({"=..", 2}, "?Term, ?List: List is the name, then the arguments.", univ);
  library.deterministic({"copy_term", 2}, "+Term, -Copy: A copy with new variables.",
                        make_copy_primitive(Attributes::Keep));

  library.topic("Building and copying terms", Protection::System);
  library.deterministic({"compound_name_arity", 3},
                        "?Compound, ?Name, ?Arity: functor/3 for compound terms alone.",
                        compound_name_arity);
  library.deterministic({"compound_name_arguments", 3},
                        "?Compound, ?Name, ?Arguments: A compound term's name and arguments.",
                        compound_name_arguments);
  library.deterministic({"copy_term_nat", 2}, "+Term, -Copy: A copy without attributes.",
                        make_copy_primitive(Attributes::Drop));
  library.deterministic({"duplicate_term", 2},
                        "+Term, -Copy: A copy that shares no part that setarg/3 could change.",
                        make_copy_primitive(Attributes::Keep));
  library.deterministic({"setarg", 3},
                        "+N, +Compound, +Value: Replaces an argument until backtracking.",
                        set_argument);
  library.deterministic(
      {"nb_setarg", 3},
      "+N, +Compound, +Value: Replaces an argument with a copy that survives backtracking.",
      set_argument_non_backtrackable, Purity::Changes);
  library.deterministic({"nb_linkarg", 3}, "+N, +Compound, +Value: As nb_setarg/3.",
                        set_argument_non_backtrackable, Purity::Changes);
}

}  // namespace resolvent
