#include "engine/library/loader/dcg_translation.hpp"

#include "engine/machine/library.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

constexpr Cell kAnd = functor(","_atom, 2);

bool is_terminals(const Heap& heap, Cell term) {
  return is_pair(term) || term == kNil || heap.is_string(term);
}

bool is_control(const Heap& heap, Cell term) {
  switch (heap.functor_of(term)) {
    case kAnd:
    case functor(";"_atom, 2):
    case functor("|"_atom, 2):
    case functor("->"_atom, 2):
    case functor("*->"_atom, 2):
    case functor("\\+"_atom, 1):
    case functor("{}"_atom, 1):
    case functor("{}"_atom, 0):
    case functor("!"_atom, 0): return true;
    default: return false;
  }
}

// Returns the items of a list, or the codes of a string, prepended to `tail`.
Cell prepend_terminals(Heap& heap, Cell terminals, Cell tail) {
  WorkStack items(heap);
  if (heap.is_string(terminals)) {
    const std::string_view text = heap.box_text(terminals);
    for (std::size_t offset = 0; offset < text.size(); heap.spend(1))
      items.push(small_int(next_code(text, offset)));
  } else {
    const Cell end = list_shape(heap, terminals).end;
    if (is_var(end)) throw instantiation_error(heap);
    if (end != kNil) throw type_error(heap, "list", terminals);
    for (; terminals != kNil; terminals = heap.tail(terminals)) {
      heap.spend(1);
      items.push(heap.head(terminals));
    }
  }
  return heap.make_list(items.cells(), tail);
}

Cell add_list_arguments(Heap& heap, Cell callable, Cell before, Cell after) {
  WorkStack args(heap);
  const std::size_t arity = heap.arity_of(callable);
  heap.spend(arity);
  for (std::size_t i = 0; i < arity; ++i) args.push(heap.arg(callable, i));
  args.push(before);
  args.push(after);
  return heap.make(heap.name_of(callable), args.cells());
}

// Builds a goal top-down without recursion: each pending subgoal is a placeholder variable in its
// parent.
class BodyTranslator {
 public:
  explicit BodyTranslator(Heap& heap) : heap_(heap), pending_(heap) {}

  Cell translate(Cell body, Cell before, Cell after) {
    const Cell goal = defer_translation(body, before, after);
    while (!pending_.empty()) {
      heap_.spend(4);
      const Cell placeholder = pending_.pop();
      after = pending_.pop();
      before = pending_.pop();
      const Cell subgoal = translate_subgoal(heap_.deref(pending_.pop()), before, after);
      heap_[index_of(placeholder)] = subgoal;
    }
    return heap_.deref(goal);
  }

 private:
  Cell defer_translation(Cell body, Cell before, Cell after) {
    const Cell placeholder = heap_.new_var();
    for (const Cell cell : {body, before, after, placeholder}) pending_.push(cell);
    return placeholder;
  }

  Cell make_unification(Cell left, Cell right) { return heap_.make("="_atom, {left, right}); }

  Cell translate_subgoal(Cell body, Cell before, Cell after) {
    if (is_var(body)) return heap_.make("phrase"_atom, {body, before, after});
    if (is_terminals(heap_, body))
      return make_unification(before, prepend_terminals(heap_, body, after));
    if (!is_callable(body)) throw type_error(heap_, "callable", body);
    const auto make_non_consuming = [&](Cell goal) {
      return heap_.make(","_atom, {goal, make_unification(before, after)});
    };
    switch (heap_.functor_of(body)) {
      case kAnd:
      case functor("->"_atom, 2):
      case functor("*->"_atom, 2): {
        const Cell between = heap_.new_var();
        return heap_.make(heap_.name_of(body),
                          {defer_translation(heap_.arg(body, 0), before, between),
                           defer_translation(heap_.arg(body, 1), between, after)});
      }
      case functor(";"_atom, 2):
      case functor("|"_atom, 2):
        return heap_.make(";"_atom, {defer_translation(heap_.arg(body, 0), before, after),
                                     defer_translation(heap_.arg(body, 1), before, after)});
      case functor("\\+"_atom, 1):
        return make_non_consuming(heap_.make(
            "\\+"_atom, {defer_translation(heap_.arg(body, 0), before, heap_.new_var())}));
      case functor(":"_atom, 2):
        return heap_.make(
            ":"_atom, {heap_.arg(body, 0), defer_translation(heap_.arg(body, 1), before, after)});
      case functor("{}"_atom, 1): return make_non_consuming(heap_.arg(body, 0));
      case functor("{}"_atom, 0): return make_unification(before, after);
      case functor("!"_atom, 0): return make_non_consuming(body);
      default: return add_list_arguments(heap_, body, before, after);
    }
  }

  Heap& heap_;
  WorkStack pending_;
};

Cell read_nonterminal(Heap& heap, Cell term) {
  const Cell head = read_head(heap, term);
  if (is_terminals(heap, head) || is_control(heap, head)) {
    throw permission_error(heap, "define", "dcg_nonterminal", head);
  }
  return head;
}

Outcome run_grammar(Request& request, Cell before, Cell after) {
  return request.call(translate_grammar_body(request.heap(), request.bound(0), before, after));
}

Outcome phrase(Request& request) {
  const Cell after = request.arity() == 3 ? request[2] : kNil;
  for (const Cell list : {request[1], after}) {
    if (!is_var(list) && !is_pair(list) && list != kNil) {
      throw type_error(request.heap(), "list", list);
    }
  }
  return run_grammar(request, request[1], after);
}

}  // namespace

Cell translate_grammar_body(Heap& heap, Cell body, Cell before, Cell after) {
  return BodyTranslator(heap).translate(body, before, after);
}

ClauseParts translate_grammar_rule(Heap& heap, Cell rule, FirstTerminals terminals) {
  const Cell head = heap.arg(rule, 0);
  Cell body = heap.arg(rule, 1);
  const Cell before = heap.new_var();
  const Cell after = heap.new_var();
  if (heap.has_functor(head, kAnd)) {
    const Cell between = heap.new_var();
    const Cell nonterminal = read_nonterminal(heap, heap.arg(head, 0));
    return {add_list_arguments(heap, nonterminal, before, after),
            heap.make(","_atom, {translate_grammar_body(heap, body, before, between),
                                 translate_grammar_body(heap, heap.arg(head, 1), after, between)})};
  }
  const Cell nonterminal = read_nonterminal(heap, head);
  Cell input = before;
  if (terminals == FirstTerminals::InHead) {
    const auto consumes_input = [&](Cell subgoal) {
      return subgoal != kNil && is_terminals(heap, subgoal);
    };
    if (consumes_input(body)) {
      return {add_list_arguments(heap, nonterminal, prepend_terminals(heap, body, after), after),
              "true"_atom};
    }
    if (heap.has_functor(body, kAnd) && consumes_input(heap.arg(body, 0))) {
      input = prepend_terminals(heap, heap.arg(body, 0), before);
      body = heap.arg(body, 1);
    }
  }
  return {add_list_arguments(heap, nonterminal, input, after),
          translate_grammar_body(heap, body, before, after)};
}

void add_grammars(Library& library) {
  library.topic("Grammars", Protection::System);
  library.lazy({"phrase", 2}, ":Body, ?List: The grammar body describes the whole list.", 0,
               phrase);
  library.lazy({"phrase", 3}, ":Body, ?List, ?Rest: The grammar body describes List up to Rest.", 0,
               phrase);
  library.lazy({"call_dcg", 3}, ":Body, ?State0, ?State: As phrase/3, for states of any type.", 0,
               [](Request& request) { return run_grammar(request, request[1], request[2]); });
  library.deterministic(
      {"dcg_translate_rule", 2}, "+Rule, -Clause: The clause that a grammar rule stands for.",
      [](Request& request) {
        Heap& heap = request.heap();
        if (!heap.has_functor(request[0], kGrammarRule)) return Outcome::No;
        const auto [head, body] = translate_grammar_rule(heap, request[0], FirstTerminals::InBody);
        return request.unify(1, heap.make(":-"_atom, {head, body}));
      });
}

}  // namespace resolvent
