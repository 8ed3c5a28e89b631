// The primitives behind control.pl and control_extensions.pl.
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/machine/evaluate.hpp"
#include "engine/machine/handlers.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Throws `error` with `name`/`arity`, the predicate that called the helper, as its context.
[[noreturn]] void throw_in_predicate(Heap& heap, std::string_view name, std::size_t arity,
                                     PrologError error) {
  blame(heap, error.ball, functor(heap.atom(name), arity));
  throw PrologError{error.ball};
}

// The machine executes control constructs inline. They are also declared as predicates so that
// reflection can find them.
Library::Run make_connective_primitive(Cell name) {
  return [name](Request& request) {
    return request.call(request.heap().make(name, {request[0], request[1]}));
  };
}

Outcome call_with_extra_arguments(Request& request) {
  Heap& heap = request.heap();
  Cell closure = request[0];
  Cell module = "user"_atom;
  strip_module(heap, closure);  // raises the error for an unbound module or a cycle
  for (; heap.has_functor(closure, functor(":"_atom, 2)); closure = heap.arg(closure, 1)) {
    module = heap.arg(closure, 0);
  }
  if (!is_callable(closure)) throw expected(heap, "callable", closure);
  Buffer<Cell> args(heap.account());
  for (std::size_t i = 0; i < heap.arity_of(closure); ++i) args.push_back(heap.arg(closure, i));
  for (std::size_t i = 1; i < request.arity(); ++i) args.push_back(request[i]);
  return request.call(heap.make(":"_atom, {module, heap.make(heap.name_of(closure), args)}));
}

Outcome unify_caught_ball(Request& request) {
  const Cell ball = request.machine().take_ball();
  return ball == kNoCell ? Outcome::No : request.unify(0, ball);
}

// The second argument is the newest choice point, from '$choice'/1. That dependency keeps this call
// out of a clause's guard, where the clause's own choice point has not been pushed yet.
Outcome open_bag(Request& request) {
  Heap& heap = request.heap();
  if (request.flags().iso()) {
    const Cell end = list_shape(heap, request[0]).end;
    if (end != kNil && !is_var(end))
      throw_in_predicate(heap, "findall", 3, type_error(heap, "list", request[0]));
  }
  request.machine().bags().open(barrier_choice(request[1]));
  return Outcome::Yes;
}

// Yields while the bag is partial, that is, until it has the solutions of all parallel branches.
Outcome close_bag(Request& request) {
  Bags& bags = request.machine().bags();
  if (bags.is_partial()) return Request::yield();
  return request.unify(0, bags.close(request.heap(), request[1]));
}

// Folds +, max or min, as named by the first argument, over `list`; [] selects an integer sum.
// Returns kNoCell if `list` is empty.
Cell fold_numbers(Request& request, Cell list) {
  Heap& heap = request.heap();
  const Cell name = request[0] == kNil ? "+"_atom : request[0];
  if (list == kNil) return kNoCell;
  Cell total = heap.head(list);
  for (list = heap.tail(list); list != kNil; list = heap.tail(list)) {
    total = request.evaluate(heap.make(name, {total, heap.head(list)}));
  }
  return total;
}

// Keeps a running total in the bag. Summation in a partial bag is deferred, because earlier
// branches may contribute floats, whose rounding depends on the order.
Outcome fold_into_bag(Request& request) {
  Bags& bags = request.machine().bags();
  const Cell name = request[0];
  const Cell value = request[1];
  Cell* total = bags.only_item();
  if (total != nullptr && both_small_ints(*total, value) &&
      (name != "+"_atom || !bags.is_partial())) {
    Cell next = quick_integer<Op::Add>(*total, value);
    if (name == "max"_atom || name == "min"_atom) {
      next = (small_int_value(value) > small_int_value(*total)) == (name == "max"_atom) ? value
                                                                                        : *total;
    }
    if (next != kNoCell) {
      *total = next;
      return Outcome::Yes;
    }
  }
  Heap& heap = request.heap();
  bags.add(heap, bags.is_partial()
                     ? value
                     : fold_numbers(request, bags.take(heap, heap.make_pair(value, kNil))));
  return Outcome::Yes;
}

Outcome unify_bag_total(Request& request) {
  Bags& bags = request.machine().bags();
  if (bags.is_partial()) return Request::yield();
  const Cell total = fold_numbers(request, bags.close(request.heap(), kNil));
  return total == kNoCell ? Outcome::No : request.unify(1, total);
}

Outcome check_order(Request& request) {
  Heap& heap = request.heap();
  const Cell order = request[0];
  if (order == "<"_atom || order == "="_atom || order == ">"_atom) return Outcome::Yes;
  throw_in_predicate(
      heap, "compare", 3,
      is_atom(order) ? domain_error(heap, "order", order) : type_error(heap, "atom", order));
}

// The slow path of arg/3, for an index that selects no argument. Throws the ISO errors, and
// succeeds with the term's arity if the index is unbound and must be enumerated.
Outcome check_arg_enumeration(Request& request) {
  Heap& heap = request.heap();
  const Cell position = request[0];
  const bool iso = request.flags().iso();
  if (!heap.is_integer(position) && (iso || !is_var(position))) {
    throw_in_predicate(heap, "arg", 3, expected(heap, "integer", position));
  }
  if (!is_compound(request[1]))
    throw_in_predicate(heap, "arg", 3, expected(heap, "compound", request[1]));
  if (is_small_int(position) && small_int_value(position) < 0) {
    throw_in_predicate(heap, "arg", 3, domain_error(heap, "not_less_than_zero", position));
  }
  if (!is_var(position)) return Outcome::No;
  return request.unify(2, small_int(static_cast<std::int64_t>(heap.arity_of(request[1]))));
}

Outcome check_range(Request& request) {
  Heap& heap = request.heap();
  const auto check = [&heap](Cell term) {
    if (!heap.is_integer(term))
      throw_in_predicate(heap, "between", 3, expected(heap, "integer", term));
  };
  check(request[0]);
  if (request[1] != "inf"_atom && request[1] != "infinite"_atom) check(request[1]);
  if (!is_var(request[2])) check(request[2]);
  return Outcome::Yes;
}

Outcome set_alarm(Request& request) {
  Heap& heap = request.heap();
  Machine& machine = request.machine();
  const auto duration = std::min<std::int64_t>(request.integer(1), kMaxSmallInt / 2);
  const Cell deadline =
      small_int(machine.alarm_clock(request[0]) + std::max<std::int64_t>(duration, 0));
  const Cell previous_alarms = heap.root(Root::Alarms);
  heap.set_root(Root::Alarms, heap.make_pair(heap.make("alarm", {request[0], deadline, request[2]}),
                                             previous_alarms));
  machine.ask_attention();
  return request.unify(3, previous_alarms);
}

Outcome call_det_clauses(Request& request) {
  Heap& heap = request.heap();
  const Predicate* predicate = request.layer().find(heap.functor_of(request[0]));
  if (predicate == nullptr || !predicate->properties().tabled) {
    return call_defined_clauses(request, request[0]);
  }
  return request.call(make_internal_goal(heap, "$tabled", {request[0]}));
}

// '$det_barrier'(-Barrier): the barrier that cuts the newest choice point, if that is
// '$det_choice'/2's. It is lazy so that it runs as a call, after its caller's choice point has been
// pushed or dropped.
Outcome get_det_barrier(Request& request) {
  Machine& machine = request.machine();
  if (!is_newest_choice_of(machine.stacks(), functor(request.heap().atom("$det_choice"), 2))) {
    return request.unify(0, "none"_atom);
  }
  return request.unify(0, make_barrier(machine.stacks().below(machine.newest_choice())));
}

void add_control_helpers(Library& library) {
  library.topic("Control", Protection::Internal);
  library.deterministic({"$caught", 1}, "", unify_caught_ball);
  library.deterministic({"$throw", 1}, "",
                        [](Request& request) { return request.raise(request[0]); });
  library.deterministic({"$opaque", 2}, "", [](Request& request) {
    return request.unify(
        1, make_barrier(request.machine().newest_choice(), barrier_scope(request[0])));
  });
  library.deterministic({"$bag_open", 2}, "", open_bag);
  library.deterministic({"$bag_add", 1}, "", [](Request& request) {
    request.machine().bags().add(request.heap(), request[0]);
    return Outcome::Yes;
  });
  library.deterministic({"$bag_close", 2}, "", close_bag);
  library.deterministic({"$bag_fold", 2}, "", fold_into_bag);
  library.deterministic({"$bag_total", 2}, "", unify_bag_total);
  library.deterministic({"$get_indicator", 2}, "", [](Request& request) {
    Heap& heap = request.heap();
    return request.unify(1, heap.make_indicator(heap.functor_of(request[0])));
  });
  library.lazy({"$det_clauses", 1}, "", 0, call_det_clauses);
  library.lazy({"$det_barrier", 1}, "", 0, get_det_barrier);
  library.deterministic({"$check_order", 1}, "", check_order);
  library.deterministic({"$arguments", 3}, "", check_arg_enumeration);
  library.deterministic({"$check_range", 3}, "", check_range);
  library.deterministic({"$check_callable", 1}, "", [](Request& request) {
    Heap& heap = request.heap();
    if (is_callable(request[0])) return Outcome::Yes;
    throw_in_predicate(heap, "setup_call_cleanup", 3, expected(heap, "callable", request[0]));
  });
  // Not pure, so that it runs after its clause's choice point is pushed.
  library.deterministic(
      {"$arm_cleanup", 0}, "",
      [](Request& request) {
        request.machine().arm_cleanup();
        return Outcome::Yes;
      },
      Purity::Changes);
  library.deterministic({"$set_alarm", 4}, "", set_alarm, Purity::Changes);
  library.deterministic({"$restore_alarms", 1}, "", [](Request& request) {
    request.heap().set_root(Root::Alarms, request[0]);
    return Outcome::Yes;
  });
  library.deterministic({"$inferences", 1}, "", [](Request& request) {
    return request.unify(0, small_int(request.machine().alarm_clock("inferences"_atom)));
  });
  library.deterministic({"$has_own_clauses", 1}, "", [](Request& request) {
    const Predicate* found = request.layer().find(request.heap().functor_of(request.callable(0)));
    return answer(found != nullptr && found->scope() == Scope::User &&
                  found->clauses() != nullptr && !found->properties().tabled);
  });
}

Outcome halt(Request& request, std::int64_t status) {
  Heap& heap = request.heap();
  const Predicate* hooks = request.layer().find(functor(heap.atom("$at_halt"), 1));
  if (hooks == nullptr || !hooks->properties().dynamic || hooks->clauses()->size() == 0) {
    return request.halt(status);
  }
  return request.call(make_internal_goal(heap, "$halt_after_hooks", {heap.make_integer(status)}));
}

}  // namespace

void add_control(Library& library) {
  constexpr std::size_t kMaxCallClauseArity = 8;
  add_control_helpers(library);

  library.topic("Control", Protection::Iso);
  library.lazy({",", 2}, ":First, :Second: Runs one goal and then the other.", 0,
               make_connective_primitive(","_atom));
  library.lazy({";", 2}, ":Either, :Or: The solutions of one goal and then of the other.", 0,
               make_connective_primitive(";"_atom));
  library.lazy({"|", 2}, ":Either, :Or: The same as ;/2.", 0, make_connective_primitive(";"_atom));
  library.lazy({"->", 2}, ":If, :Then: Commits to the condition's first solution.", 0,
               make_connective_primitive("->"_atom));
  library.lazy({"*->", 2}, ":If, :Then: Commits to the condition having a solution.", 0,
               make_connective_primitive("*->"_atom));
  library.deterministic({"!", 0}, "Commits to this clause and to the choices made in it so far.",
                        [](Request&) { return Outcome::Yes; });
  library.lazy({"call", kMaxCallClauseArity + 1, true},
               ":Closure, ?Argument, ...: Runs a closure with more arguments.", 0,
               call_with_extra_arguments);
  library.deterministic({"throw", 1}, "+Ball: Goes to the nearest catch/3 that takes the ball.",
                        [](Request& request) { return request.raise(request.bound(0)); });
  library.lazy(
      {"halt", 0}, "Ends the query as done.", 0, [](Request& request) { return halt(request, 0); },
      Purity::Changes);
  library.lazy(
      {"halt", 1}, "+Status: Ends the query; a status other than 0 is an error.", 0,
      [](Request& request) { return halt(request, request.integer(0)); }, Purity::Changes);
  library.clauses(embedded_prolog("builtins/control/control.pl"));

  library.topic("Control", Protection::System);
  library.clauses(embedded_prolog("builtins/control/control_extensions.pl"));
}

}  // namespace resolvent
