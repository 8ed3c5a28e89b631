// The primitives of library(clpfd). Its Prolog code validates the arguments that a program passes.
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/clpfd/expressions.hpp"
#include "engine/library/clpfd/residuals.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace fd {
namespace {

struct GlobalConstraintInfo {
  std::string_view name;
  Kind kind;
  Event event;
};

constexpr auto kGlobalConstraints = std::to_array<GlobalConstraintInfo>({
    {"all_different", Kind::AllDifferent, Event::Value},
    {"all_distinct", Kind::AllDistinct, Event::Domain},
    {"cardinality", Kind::Cardinality, Event::Domain},
    {"circuit", Kind::Circuit, Event::Domain},
    {"cumulative", Kind::Cumulative, Event::Bounds},
    {"disjunctive", Kind::Disjunctive, Event::Bounds},
    {"element", Kind::Element, Event::Domain},
    {"lexicographic", Kind::Lexicographic, Event::Bounds},
    {"order", Kind::Order, Event::Bounds},
    {"table", Kind::Table, Event::Domain},
});

// In the order of the numbers in labeling.pl.
enum class Selection : std::uint8_t { Leftmost, FirstFail, MostConstrained, LowestMin, HighestMax };

// '$fd_global'(+Name, +Goal, +Data, +Items): see Propagator. A Goal of [] is not reported.
bool post_global(Store& store, const Request& request) {
  const GlobalConstraintInfo& global = *std::ranges::find(
      kGlobalConstraints, store.heap().atom_text(request[0]), &GlobalConstraintInfo::name);
  WorkStack args(store.heap());
  args.push(request[1]);
  args.push(request[2]);
  for (const Cell item : request.list(3)) {
    store.range(item);
    args.push(item);
  }
  store.post(global.kind, global.event, args.cells(), 2);
  return true;
}

// '$fd_ins'(+Terms, +Domain)
bool restrict_all(Store& store, const Request& request) {
  const Buffer<Cell> terms = request.list(0);
  for (const Cell term : terms) store.range(term);
  const Domain domain = Domain::read(store.heap(), request[1]);
  store.heap().spend(terms.size());
  return std::ranges::all_of(terms, [&](Cell term) { return store.restrict(term, domain); });
}

// '$fd_resume'(+Propagators, -Pending)
Outcome resume_propagation(Request& request) {
  Store store(request);
  for (const Cell propagator : request.list(0)) store.schedule(propagator);
  const Cell pending = store.run();
  request.machine().ask_attention();
  return pending == kNoCell ? Outcome::No : request.unify(1, pending);
}

// Creates a primitive that inspects a variable or an integer, without constraining a plain
// variable.
template <typename Inspect>
Library::Run make_reflection_primitive(Inspect inspect) {
  return [inspect](Request& request) {
    Store store(request);
    Heap& heap = store.heap();
    Cell state = find_attribute(heap, request[0], kDomainKey);
    if (state == kNoCell) {
      state = Variable::make_state(heap);
      if (!is_var(request[0])) Variable(heap, state).set_range(store.range(request[0]));
    }
    return request.unify(1, inspect(heap, Variable(heap, state)));
  };
}

// '$fd_ranges'(+Domain, -Ranges): as Low-High pairs.
Outcome list_domain_ranges(Request& request) {
  Heap& heap = request.heap();
  const Domain domain = Domain::read(heap, request[0]);
  WorkStack pairs(heap);
  for (const Range& range : domain) {
    pairs.push(heap.make("-"_atom, {range.low.term(), range.high.term()}));
  }
  return request.unify(1, heap.make_list(pairs.cells()));
}

// '$fd_select'(+Selection, +Terms, -Var, -Low, -High, -Rest): Rest is the suffix of Terms that
// starts at its first variable. Fails if Terms has no variable.
Outcome select_variable(Request& request) {
  Store store(request);
  Heap& heap = store.heap();
  const auto selection = static_cast<Selection>(small_int_value(request[0]));
  const auto get_rank = [&](Cell var) {
    const Variable variable = store.variable(var);
    if (selection == Selection::LowestMin) return variable.range().low;
    return selection == Selection::HighestMax ? -variable.range().high : variable.size();
  };
  Cell first = request[1];
  for (; is_pair(first) && !is_var(heap.head(first)); first = heap.tail(first)) heap.spend(1);
  if (!is_pair(first)) return Outcome::No;

  Cell best = heap.head(first);
  if (selection != Selection::Leftmost) {
    Bound best_rank = get_rank(best);
    for (Cell remaining = heap.tail(first); is_pair(remaining); remaining = heap.tail(remaining)) {
      if (selection == Selection::FirstFail && best_rank == 2) break;
      heap.spend(1);
      const Cell var = heap.head(remaining);
      if (!is_var(var)) continue;
      const Bound var_rank = get_rank(var);
      if (var_rank < best_rank ||
          (selection == Selection::MostConstrained && var_rank == best_rank &&
           get_degree(heap, store.variable(heap.deref(var))) >
               get_degree(heap, store.variable(heap.deref(best))))) {
        best = var;
        best_rank = var_rank;
      }
    }
  }
  const Range range = store.range(best);
  if (!range.is_finite()) throw instantiation_error(heap);
  std::size_t position = 2;
  for (const Cell result : {best, range.low.cell(), range.high.cell(), first}) {
    if (request.unify(position++, result) == Outcome::No) return Outcome::No;
  }
  return Outcome::Yes;
}

// Creates a primitive that narrows or posts, and then propagates.
template <typename Change>
Library::Run make_propagating_primitive(Change change) {
  return [change](Request& request) {
    Store store(request);
    return store.finish(change(store, request));
  };
}

void add_reflection(Library& library) {
  library.deterministic(
      {"fd_var", 1}, "@Term: The term is a variable with a domain.", [](Request& request) {
        return answer(find_attribute(request.heap(), request[0], kDomainKey) != kNoCell);
      });
  library.deterministic(
      {"fd_inf", 2}, "?Var, -Low: The least value, or inf.",
      make_reflection_primitive([](Heap&, Variable var) { return var.range().low.term(); }));
  library.deterministic(
      {"fd_sup", 2}, "?Var, -High: The greatest value, or sup.",
      make_reflection_primitive([](Heap&, Variable var) { return var.range().high.term(); }));
  library.deterministic(
      {"fd_size", 2}, "?Var, -Size: How many values there are, or sup.",
      make_reflection_primitive([](Heap&, Variable var) { return var.size().term(); }));
  library.deterministic(
      {"fd_dom", 2}, "?Var, -Domain: The values, as in/2 takes them.",
      make_reflection_primitive([](Heap&, Variable var) { return var.domain().term(); }));
  library.deterministic({"fd_degree", 2},
                        "?Var, -Count: How many constraints are open on the variable.",
                        make_reflection_primitive([](Heap& heap, Variable var) {
                          return small_int(get_degree(heap, var));
                        }));
}

void add_internals(Library& library) {
  const auto add = [&](const char* name, std::size_t arity, auto change) {
    library.deterministic({name, arity}, "", make_propagating_primitive(change));
  };
  add("$fd_compare", 3, [](Store& store, const Request& request) {
    return post_relation(store, static_cast<Comparator>(small_int_value(request[0])), request[1],
                         request[2]);
  });
  add("$fd_formula", 1,
      [](Store& store, const Request& request) { return post_formula(store, request[0]); });
  add("$fd_global", 4, post_global);
  add("$fd_ins", 2, restrict_all);
  add("$fd_narrow", 3, [](Store& store, const Request& request) {
    return store.narrow(request[0], {store.value(request[1]), store.value(request[2])});
  });
  add("$fd_wake", 2, [](Store& store, const Request& request) {
    return store.transfer({store.heap(), request[0]}, request[1]);
  });
  library.deterministic({"$fd_resume", 2}, "", resume_propagation);
  library.deterministic({"$fd_select", 6}, "", select_variable);
  library.deterministic({"$fd_ranges", 2}, "", list_domain_ranges);
  library.deterministic({"$fd_complement", 2}, "", [](Request& request) {
    return request.unify(1, Domain::read(request.heap(), request[0]).complement().term());
  });
  library.deterministic({"$fd_goals", 3}, "", [](Request& request) {
    Store store(request);
    return request.unify(
        1, is_var(request[0]) ? make_residual_goals(store, request[0], request[2]) : request[2]);
  });
}

}  // namespace
}  // namespace fd

void add_clpfd(Library& library) {
  library.topic("library(clpfd)", Protection::Library);
  // Loaded as one text, because its operator declarations last only until the end of the text.
  std::string text;
  for (const std::string name : {"clpfd", "labeling", "globals", "sets"}) {
    text += embedded_prolog("clpfd/" + name + ".pl");
  }
  library.clauses(text);
  fd::add_reflection(library);
  library.topic("library(clpfd)", Protection::Internal);
  fd::add_internals(library);
}

}  // namespace resolvent
