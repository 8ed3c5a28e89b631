// Term inspection: variables, cycles, size, hashing, subsumption and variance.
#include <unordered_set>

#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/coroutining/attributes.hpp"
#include "engine/machine/library.hpp"
#include "engine/term/compare.hpp"
#include "engine/term/record.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Undoes, on destruction, all bindings and allocations made during its lifetime.
class ScopedUndo {
 public:
  explicit ScopedUndo(Heap& heap) : heap_(heap), mark_(heap.mark()) {}
  ScopedUndo(const ScopedUndo&) = delete;
  ScopedUndo& operator=(const ScopedUndo&) = delete;
  ~ScopedUndo() { heap_.undo(mark_); }

 private:
  Heap& heap_;
  Heap::Mark mark_;
};

enum class Subsumption : std::uint8_t { No, Yes, IfConstraintsHold };

Subsumption check_subsumption(Heap& heap, Cell general, Cell specific) {
  const Buffer<Cell> variables = term_variables(heap, specific);
  const ScopedUndo undo_guard(heap);
  // Bind each variable of `specific` to a distinct constant, so that unification can bind only
  // variables of `general`. A barrier is a constant that cannot occur in a user's term.
  for (const Cell var : variables) {
    heap.bind(var, Cell{bits(var) << 8 | static_cast<std::uint64_t>(SymbolKind::Barrier)});
  }
  const Cell wakeups = HeapInternals::wakeups(heap);
  if (!unify(heap, general, specific, OccursCheck::Off)) return Subsumption::No;
  return HeapInternals::wakeups(heap) == wakeups ? Subsumption::Yes
                                                 : Subsumption::IfConstraintsHold;
}

// '$subsumes'(@General, @Specific, -WakesGoals)
Outcome subsumes(Request& request) {
  const Subsumption result = check_subsumption(request.heap(), request[0], request[1]);
  if (result == Subsumption::No) return Outcome::No;
  return request.unify(2, result == Subsumption::Yes ? "false"_atom : "true"_atom);
}

bool is_variant_without_attributes(Heap& heap, Cell left, Cell right) {
  // The terms may share variables, so one side is renamed.
  right = copy_term(heap, right, Attributes::Drop);
  return check_subsumption(heap, left, right) != Subsumption::No &&
         check_subsumption(heap, right, left) != Subsumption::No;
}

// A pair of the term and a list of [Variable|Attributes]; the term itself if it has no attributes.
Cell expose_attributes(Heap& heap, Cell term) {
  Buffer<Cell> variables = find_attributed_variables(heap, term);
  if (variables.empty()) return term;
  for (Cell& var : variables) var = heap.make_pair(var, heap.attributes(var));
  return heap.make_pair(term, heap.make_list(variables));
}

bool is_variant(Heap& heap, Cell left, Cell right) {
  if (left == right) return true;
  const ScopedUndo undo_guard(heap);
  if (!is_variant_without_attributes(heap, left, right)) return false;
  const Cell exposed_left = expose_attributes(heap, left);
  const Cell exposed_right = expose_attributes(heap, right);
  if (exposed_left == left || exposed_right == right) {
    return exposed_left == left && exposed_right == right;
  }
  return is_variant_without_attributes(heap, exposed_left, exposed_right);
}

Outcome unify_term_variables(Request& request) {
  Heap& heap = request.heap();
  if (request.arity() == 2 && request.flags().iso()) request.check_partial_list(1);
  const Cell tail = request.arity() == 3 ? request[2] : kNil;
  return request.unify(1, heap.make_list(term_variables(heap, request[0]), tail));
}

Outcome number_variables(Request& request) {
  Heap& heap = request.heap();
  std::int64_t number = request.integer(1);
  const Buffer<Cell> variables = term_variables(heap, request[0]);
  if (std::ranges::any_of(variables, [&heap](Cell var) { return has_attributes(heap, var); })) {
    throw type_error(heap, "free_of_attvar", request[0]);
  }
  for (const Cell var : variables) {
    if (number == INT64_MAX) throw representation_error(heap, "max_integer");
    heap.bind(var, heap.make("$VAR"_atom, {heap.make_integer(number++)}));
  }
  return request.unify(2, heap.make_integer(number));
}

Outcome unifiable(Request& request) {
  Heap& heap = request.heap();
  const Buffer<Cell> variables = term_variables(heap, heap.make_pair(request[0], request[1]));
  Buffer<Cell> values(heap.account());
  {
    const ScopedUndo undo_guard(heap);
    if (!unify(heap, request[0], request[1], heap.occurs_check())) return Outcome::No;
    for (const Cell var : variables) values.push_back(heap[index_of(var)]);
  }
  Cell bindings = kNil;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (values[i] == variables[i]) continue;
    bindings = heap.make_pair(heap.make("="_atom, {variables[i], values[i]}), bindings);
  }
  return request.unify(2, bindings);
}

// Hashes the first kMaxHashedNodes nodes of `term` unfolded as a tree, so the hash is independent
// of sharing, and terminates on cycles. Atoms are hashed by text, so it is the same in every
// session.
std::uint64_t compute_term_hash(Heap& heap, Cell term) {
  constexpr std::size_t kMaxHashedNodes = 1 << 16;
  const auto hash_text = [&heap](std::string_view text) {
    heap.spend(1 + text.size() / kCellBytes);
    return std::hash<std::string_view>{}(text);
  };
  std::uint64_t hash = 0;
  WorkStack queue(heap);
  queue.push(term);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    term = queue[next];
    if (is_callable(term)) {
      const std::size_t arity = heap.arity_of(term);
      hash = mix(hash + hash_text(heap.atom_text(heap.functor_of(term))) + arity);
      for (std::size_t i = 0; i < arity && queue.size() < kMaxHashedNodes; ++i)
        queue.push(heap.arg(term, i));
    } else {
      hash = mix(hash + (is_box(term) ? hash_text(heap.box_text(term)) : bits(term)));
    }
  }
  return hash;
}

Outcome term_hash(Request& request) {
  constexpr int kHashBits = 24;
  if (!is_ground(request.heap(), request[0])) return Outcome::Yes;
  const std::uint64_t hash = compute_term_hash(request.heap(), request[0]) >> (64 - kHashBits);
  return request.unify(1, small_int(static_cast<std::int64_t>(hash)));
}

Outcome term_size(Request& request) {
  constexpr std::size_t kBytesPerEntry = 40;
  constexpr std::size_t kUnitsPerEntry = 16;
  Heap& heap = request.heap();
  std::unordered_set<Cell> visited;
  Charge reservation(heap.account());
  std::size_t cell_count = 0;
  Subterms walk(heap, request[0]);
  for (Cell term = walk.next(); term != kNoCell; term = walk.next()) {
    if ((!is_compound(term) && !is_box(term)) || !visited.insert(term).second) continue;
    reservation.add(kBytesPerEntry);
    heap.spend(kUnitsPerEntry);
    cell_count += is_box(term) ? box_cells(heap[index_of(term)])
                               : Heap::args_of(term) - index_of(term) + heap.arity_of(term);
  }
  return request.unify(1, small_int(static_cast<std::int64_t>(cell_count)));
}

template <typename Test>
Library::Run make_unary_test(Test test) {
  return [test](Request& request) { return answer(test(request.heap(), request[0])); };
}

template <typename Test>
Library::Run make_binary_test(Test test) {
  return [test](Request& request) { return answer(test(request.heap(), request[0], request[1])); };
}

}  // namespace

void add_term_properties(Library& library) {
  library.topic("Properties of terms", Protection::Iso);
  library.deterministic({"ground", 1}, "@Term: Term has no variable.", make_unary_test(is_ground));
  library.deterministic({"acyclic_term", 1}, "@Term: Term is finite.", make_unary_test(is_acyclic));
  library.deterministic({"term_variables", 2},
                        "@Term, -Variables: The distinct variables, from left to right.",
                        unify_term_variables);
  library.clauses(embedded_prolog("builtins/terms/subsumption.pl"));
  library.deterministic({"unify_with_occurs_check", 2},
                        "?X, ?Y: Unifies, unless that makes a cycle.",
                        make_binary_test([](Heap& heap, Cell left, Cell right) {
                          return unify(heap, left, right, OccursCheck::Fail);
                        }));

  library.topic("Properties of terms", Protection::Internal);
  library.deterministic({"$subsumes", 3}, "", subsumes);

  library.topic("Properties of terms", Protection::System);
  library.deterministic({"cyclic_term", 1}, "@Term: Term contains itself.",
                        make_unary_test(std::not_fn(is_acyclic)));
  library.deterministic(
      {"is_list", 1}, "@Term: Term is a proper list.",
      make_unary_test([](Heap& heap, Cell term) { return list_shape(heap, term).end == kNil; }));
  library.deterministic({"term_variables", 3},
                        "@Term, -Variables, ?Tail: term_variables/2 as a difference list.",
                        unify_term_variables);
  library.deterministic(
      {"=@=", 2},
      "@X, @Y: The terms differ only in the names of their variables, attributes included.",
      make_binary_test(is_variant));
  library.deterministic({"\\=@=", 2}, "@X, @Y: The terms are not variants.",
                        make_binary_test(std::not_fn(is_variant)));
  library.deterministic({"?=", 2}, "@X, @Y: The terms are identical, or cannot unify.",
                        make_binary_test([](Heap& heap, Cell left, Cell right) {
                          return identical(heap, left, right) || !can_unify(heap, left, right);
                        }));
  library.deterministic({"same_term", 2},
                        "@X, @Y: The terms are one and the same in memory, or equal constants.",
                        make_binary_test([](Heap& heap, Cell left, Cell right) {
                          return is_compound(left) ? left == right : identical(heap, left, right);
                        }));
  library.deterministic({"unifiable", 3},
                        "@X, @Y, -Bindings: The Var = Value pairs that would make the terms equal.",
                        unifiable);
  library.deterministic({"numbervars", 3},
                        "?Term, +Start, -End: Binds the variables to '$VAR'(Start) and onward.",
                        number_variables);
  library.deterministic({"term_hash", 2},
                        "@Term, -Hash: A 24-bit hash of a ground term; unbound for any other.",
                        term_hash);
  library.deterministic({"term_size", 2}, "@Term, -Cells: How many heap cells the term takes.",
                        term_size);
}

}  // namespace resolvent
