#include "engine/library/coroutining/attributes.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <string>

#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/machine/library.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

constexpr Cell kAttribute = functor("att"_atom, 3);

// Returns the heap index of the cell that holds the att/3 term for `key`, or else the final [].
std::size_t find_attribute_cell(Heap& heap, Cell attvar, Cell key) {
  std::size_t cell_index = index_of(attvar) + 1;
  while (heap[cell_index] != kNil && heap.arg(heap[cell_index], 0) != key) {
    heap.spend(1);
    cell_index = Heap::args_of(heap[cell_index]) + 2;
  }
  return cell_index;
}

Cell read_unbound_variable(const Request& request) {
  if (!is_var(request[0])) throw uninstantiation_error(request.heap(), request[0]);
  return request[0];
}

Outcome get_attribute(Request& request) {
  const Cell value = find_attribute(request.heap(), request[0], request.atom(1));
  return value == kNoCell ? Outcome::No : request.unify(2, value);
}

Outcome delete_attribute(Request& request) {
  Heap& heap = request.heap();
  const Cell key = request.atom(1);
  if (!is_attvar(request[0])) return Outcome::Yes;
  remove_attribute(heap, request[0], key);
  if (heap.atom_text(key) == "dif") remove_attribute(heap, request[0], kDifKey);
  if (heap.atom_text(key) == "clpfd") remove_attribute(heap, request[0], kDomainKey);
  return Outcome::Yes;
}

// Returns a copy, so that a program never has a reference to the chain itself.
Outcome get_attributes(Request& request) {
  Heap& heap = request.heap();
  if (!has_attributes(heap, request[0])) return Outcome::No;
  WorkStack visible_attributes(heap);
  for (Cell remaining = heap.attributes(request[0]); remaining != kNil;
       remaining = heap.arg(remaining, 2)) {
    heap.spend(1);
    if (is_atom(heap.arg(remaining, 0))) visible_attributes.push(remaining);
  }
  Cell copy = kNil;
  while (!visible_attributes.empty()) {
    const Cell attribute = visible_attributes.pop();
    copy = heap.make("att"_atom, {heap.arg(attribute, 0), heap.arg(attribute, 1), copy});
  }
  return request.unify(1, copy);
}

Outcome put_attributes(Request& request) {
  Heap& heap = request.heap();
  if (const Cell var = read_unbound_variable(request); is_attvar(var)) {
    for (Cell remaining = heap.attributes(var); remaining != kNil;
         remaining = heap.arg(remaining, 2)) {
      heap.spend(1);
      if (is_atom(heap.arg(remaining, 0))) remove_attribute(heap, var, heap.arg(remaining, 0));
    }
  }
  for (Cell remaining = request[1]; remaining != kNil; remaining = heap.arg(remaining, 2)) {
    heap.spend(1);
    if (!heap.has_functor(remaining, kAttribute)) throw expected(heap, "attributes", remaining);
    put_attribute(heap, request[0], read_atom(heap, heap.arg(remaining, 0)),
                  heap.arg(remaining, 1));
  }
  return Outcome::Yes;
}

Outcome list_attributed_variables(Request& request) {
  Heap& heap = request.heap();
  return request.unify(1, heap.make_list(find_attributed_variables(heap, request[0])));
}

// '$suspend'(-Var, +Key, +Item): the attribute is a tree of '$and'/2, with the oldest item first.
Outcome suspend(Request& request) {
  Heap& heap = request.heap();
  const Cell existing = find_attribute(heap, request[0], request[1]);
  put_attribute(heap, read_unbound_variable(request), request[1],
                existing == kNoCell ? request[2] : heap.make("$and"_atom, {existing, request[2]}));
  return Outcome::Yes;
}

// '$module_hook'(+Module, +Head, -Goal): fails unless the module has its own clauses for Head.
Outcome find_module_hook(Request& request) {
  Heap& heap = request.heap();
  const Cell goal = qualify_hook_head(heap, heap.atom_text(request[0]), request[1]);
  const Predicate* hook = request.layer().find(heap.functor_of(goal));
  return hook != nullptr && hook->is_defined() ? request.unify(2, goal) : Outcome::No;
}

// '$swap_residue'(-Old, +New). Root::Constraints is [] or, during call_residue_vars/2, a list of
// the variables that have been given attributes, the newest first, which ends in `true`.
Outcome swap_residue(Request& request) {
  Heap& heap = request.heap();
  const Outcome outcome = request.unify(0, heap.root(Root::Constraints));
  heap.set_root(Root::Constraints, request[1]);
  return outcome;
}

}  // namespace

Cell find_in_chain(Heap& heap, Cell chain, Cell key) {
  for (; chain != kNil; chain = heap.arg(chain, 2)) {
    if (heap.arg(chain, 0) == key) return heap.arg(chain, 1);
    heap.spend(1);
  }
  return kNoCell;
}

Buffer<Cell> find_attributed_variables(Heap& heap, Cell root) {
  constexpr std::size_t kBytesPerVariable = 32;
  Buffer<Cell> found(heap.account());
  boost::unordered_flat_set<Cell> seen;
  Charge reservation(heap.account());
  Subterms walk(heap, root);
  for (std::size_t expanded_count = 0;; walk.add(heap.attributes(found[expanded_count++]))) {
    for (Cell term = walk.next(); term != kNoCell; term = walk.next()) {
      if (!has_attributes(heap, term) || !seen.insert(term).second) continue;
      reservation.add(kBytesPerVariable);
      found.push_back(term);
    }
    if (expanded_count == found.size()) return found;
  }
}

void put_attribute(Heap& heap, Cell var, Cell key, Cell value) {
  if (is_attvar(var)) {
    const std::size_t cell_index = find_attribute_cell(heap, var, key);
    if (heap[cell_index] == kNil) {
      heap.assign(cell_index, heap.make("att"_atom, {key, value, kNil}));
    } else {
      heap.assign(Heap::args_of(heap[cell_index]) + 1, value);
    }
  } else {
    heap.bind(var, heap.new_attvar(heap.make("att"_atom, {key, value, kNil})));
  }
  if (const Cell residue = heap.root(Root::Constraints); residue != kNil) {
    heap.set_root(Root::Constraints, heap.make_pair(var, residue));
  }
}

void remove_attribute(Heap& heap, Cell attvar, Cell key) {
  const std::size_t cell_index = find_attribute_cell(heap, attvar, key);
  if (heap[cell_index] != kNil) heap.assign(cell_index, heap.arg(heap[cell_index], 2));
}

void wake_later(Heap& heap, Cell key, Cell value) {
  heap.bind(heap.new_attvar(heap.make("att"_atom, {key, value, kNil})), kNil);
}

Cell qualify_hook_head(Heap& heap, std::string_view module, Cell head) {
  if (module.empty() || module == "user" || !is_struct(head)) return head;
  const std::string_view name = heap.atom_text(heap.functor_of(head));
  const std::size_t arity = heap.arity_of(head);
  const bool is_hook = arity == 2 ? name == "attr_unify_hook" || name == "attr_portray_hook"
                                  : arity == 3 && name == "attribute_goals";
  if (!is_hook) return head;
  WorkStack args(heap);
  for (std::size_t i = 0; i < arity; ++i) args.push(heap.arg(head, i));
  return heap.make(heap.atom(std::string(module).append(":").append(name)), args.cells());
}

void add_attributes(Library& library) {
  library.topic("Coroutines", Protection::Library);
  library.deterministic(
      {"attvar", 1}, "@Term: The term is a variable with attributes.",
      [](Request& request) { return answer(has_attributes(request.heap(), request[0])); });
  library.deterministic(
      {"put_attr", 3}, "-Var, +Module, +Value: Sets an attribute, until backtracking.",
      [](Request& request) {
        put_attribute(request.heap(), read_unbound_variable(request), request.atom(1), request[2]);
        return Outcome::Yes;
      });
  library.deterministic({"get_attr", 3}, "@Var, +Module, -Value: The value of an attribute.",
                        get_attribute);
  library.deterministic({"del_attr", 2}, "@Var, +Module: Removes an attribute, if it is there.",
                        delete_attribute);
  library.deterministic({"get_attrs", 2},
                        "@Var, -Attributes: The attributes, as att(Module, Value, More) or [].",
                        get_attributes);
  library.deterministic({"put_attrs", 2},
                        "-Var, +Attributes: Replaces the attributes that get_attrs/2 gives.",
                        put_attributes);
  library.deterministic({"del_attrs", 1}, "@Var: Removes all attributes and constraints.",
                        [](Request& request) {
                          if (is_attvar(request[0]))
                            request.heap().set_attributes(request[0], kNil);
                          return Outcome::Yes;
                        });
  library.deterministic({"term_attvars", 2},
                        "@Term, -Vars: The attributed variables in a term and in their attributes.",
                        list_attributed_variables);
  library.clauses(embedded_prolog("coroutining/coroutines.pl"));

  library.topic("Coroutines", Protection::Internal);
  library.deterministic({"$suspend", 3}, "", suspend);
  library.deterministic({"$module_hook", 3}, "", find_module_hook);
  library.deterministic({"$swap_residue", 2}, "", swap_residue);
  library.deterministic({"$attributes", 2}, "", [](Request& request) {
    return request.unify(1, is_attvar(request[0]) ? request.heap().attributes(request[0]) : kNil);
  });
}

}  // namespace resolvent
