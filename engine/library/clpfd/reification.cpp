// Constraints as truth values. The arguments of the propagators:
//   Connective         Table, X, Y, Truth     bit 2X + Y of Table is Truth
//   ReifiedMembership  X, Domain, Truth       Domain is a normalized, internal term
#include "engine/library/clpfd/expressions.hpp"

namespace resolvent::fd {
namespace {

struct Connective {
  std::string_view name;
  std::int64_t table;
};

constexpr std::int64_t kAnd = 0b1000;
constexpr std::int64_t kEquivalent = 0b1001;
constexpr std::int64_t kExclusiveOr = 0b0110;
constexpr auto kConnectives = std::to_array<Connective>({
    {"#/\\", kAnd},
    {"#\\/", 0b1110},
    {"#\\", kExclusiveOr},
    {"#<==>", kEquivalent},
    {"#==>", 0b1011},
    {"#<==", 0b1101},
});

class FormulaReader {
 public:
  explicit FormulaReader(Store& store) : store_(store), heap_(store.heap()), truths_(heap_) {}

  // Returns the truth value of `formula`, or kNoCell if one of its variables can be neither 0 nor
  // 1.
  Cell read(Cell formula) {
    TraversalGuard guard(heap_, formula, "clpfd_reifiable_expression");
    // Formulas to read, and connectives to apply, encoded as functors whose arity is the truth
    // table.
    WorkStack tasks(heap_);
    for (tasks.push(formula); !tasks.empty(); guard.step()) {
      const Cell task = heap_.deref(tasks.pop());
      if (has_kind(task, SymbolKind::Functor)) {
        post_connective(static_cast<std::int64_t>(functor_arity(task)));
      } else if (is_var(task) || task == small_int(0) || task == small_int(1)) {
        if (!store_.narrow(task, get_boolean_range())) return kNoCell;
        truths_.push(task);
      } else if (!is_struct(task) || !read_compound(task, tasks)) {
        throw domain_error(heap_, "clpfd_reifiable_expression", task);
      }
    }
    return truths_.pop();
  }

 private:
  Range get_boolean_range() const { return {store_.number(0), store_.number(1)}; }

  Cell push_truth_variable() {
    truths_.push(store_.new_variable());
    store_.narrow(truths_.back(), get_boolean_range());
    return truths_.back();
  }

  // Returns false if `term` is not a reifiable formula.
  bool read_compound(Cell term, WorkStack& tasks) {
    const std::string_view name = heap_.atom_text(heap_.functor_of(term));
    const std::size_t arity = heap_.arity_of(term);
    const Cell left = heap_.arg(term, 0);
    if (arity == 1 && (name == "?" || name == "#")) {
      tasks.push(left);
      return !is_compound(left);
    }
    if (arity != 2 && (arity != 1 || name != "#\\")) return false;
    const Cell right = arity == 2 ? heap_.arg(term, 1) : small_int(1);
    if (const auto* found = std::ranges::find(kConnectives, name, &Connective::name);
        found != kConnectives.end()) {
      for (const Cell task : {functor(kNil, found->table), right, left}) tasks.push(task);
    } else if (name == "tuples_in") {
      tasks.push(make_tuples_formula(left, right));
    } else if (name == "in" || name == "in_set") {
      store_.range(left);
      const Cell domain = Domain::read(heap_, right).term();
      store_.post(Kind::ReifiedMembership, Event::Domain, {left, domain, push_truth_variable()});
    } else {
      const auto* comparator = std::ranges::find(kComparatorNames, name);
      if (comparator == kComparatorNames.end()) return false;
      reify_relation(static_cast<Comparator>(comparator - kComparatorNames.begin()), left, right);
    }
    return true;
  }

  // Returns a formula that holds if each tuple equals some row of `relation`.
  Cell make_tuples_formula(Cell tuples, Cell relation) {
    Cell all = small_int(1);
    for (const Cell tuple : read_list(heap_, tuples)) {
      const Buffer<Cell> items = read_list(heap_, tuple);
      Cell any = small_int(0);
      for (const Cell row : read_list(heap_, relation)) {
        const Buffer<Cell> values = read_list(heap_, row);
        heap_.spend(1 + values.size());
        if (values.size() != items.size()) continue;
        Cell equal = small_int(1);
        for (std::size_t i = 0; i < items.size(); ++i) {
          if (!heap_.is_integer(values[i])) throw expected(heap_, "integer", values[i]);
          equal = heap_.make("#/\\", {equal, heap_.make("#=", {items[i], values[i]})});
        }
        any = heap_.make("#\\/", {any, equal});
      }
      all = heap_.make("#/\\", {all, any});
    }
    return all;
  }

  // A comparison is false if either side is undefined.
  void reify_relation(Comparator comparator, Cell left, Cell right) {
    AccountedVector<Cell> conditions(heap_);
    if (auto comparison = read_comparison(store_, comparator, left, right, &conditions)) {
      truths_.push(reify_comparison(store_, *comparison));
    }
    for (const Cell condition : conditions) {
      truths_.push(condition);
      post_connective(kAnd);
    }
  }

  void post_connective(std::int64_t table) {
    const Cell y = truths_.pop();
    const Cell x = truths_.pop();
    store_.post(Kind::Connective, Event::Value, {small_int(table), x, y, push_truth_variable()});
  }

  Store& store_;
  Heap& heap_;
  AccountedVector<Cell> truths_;
};

}  // namespace

bool post_formula(Store& store, Cell formula) {
  Heap& heap = store.heap();
  FormulaReader reader(store);
  // The most common form, a top-level equivalence, needs no propagator.
  const bool is_equivalence = is_struct(formula) && heap.arity_of(formula) == 2 &&
                              heap.atom_text(heap.functor_of(formula)) == "#<==>";
  const Cell left = reader.read(is_equivalence ? heap.arg(formula, 0) : formula);
  const Cell right = is_equivalence ? reader.read(heap.arg(formula, 1)) : small_int(1);
  return left != kNoCell && right != kNoCell && store.equate(left, right);
}

Cell make_connective_formula(Heap& heap, Propagator self) {
  const auto* found = std::ranges::find(kConnectives, small_int_value(self[0]), &Connective::table);
  if (found->table == kExclusiveOr && self[2] == small_int(1)) return heap.make("#\\", {self[1]});
  return heap.make(found->name, {self[1], self[2]});
}

bool propagate_connective(Store& store, Propagator self) {
  const std::int64_t table = small_int_value(self[0]);
  const std::array terms{self[1], self[2], self[3]};
  // For each term, a bit for each value that some row of the table gives it.
  std::array<unsigned, 3> supported{};
  int row_count = 0;
  for (int row = 0; row < 4; ++row) {
    const std::array<std::int64_t, 3> values{row >> 1, row & 1, table >> row & 1};
    bool is_match = true;
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t next = (i + 1) % 3;
      is_match =
          is_match && (is_var(terms[i]) ? terms[i] != terms[next] || values[i] == values[next]
                                        : terms[i] == small_int(values[i]));
    }
    if (!is_match) continue;
    ++row_count;
    for (std::size_t i = 0; i < 3; ++i) supported[i] |= 1U << values[i];
  }
  if (row_count == 0) return false;
  // Entailed once every combination of the remaining values is a row of the table.
  if (row_count == 1 << std::ranges::count(supported, 0b11U)) self.mark_entailed();
  for (std::size_t i = 0; i < 3; ++i) {
    if (supported[i] != 0b11 && is_var(terms[i]) &&
        !store.fix(terms[i], store.number(supported[i] >> 1))) {
      return false;
    }
  }
  if (table == kEquivalent && terms[2] == small_int(1)) {
    return self.mark_entailed() && store.equate(terms[0], terms[1]);
  }
  return true;
}

bool propagate_reified_membership(Store& store, Propagator self) {
  const Domain member_set = Domain::read(store.heap(), self[1]);
  if (self[2] == small_int(0))
    return self.mark_entailed() && store.restrict(self[0], member_set.complement());
  if (!is_var(self[2])) return self.mark_entailed() && store.restrict(self[0], member_set);
  const Domain values = store.domain(self[0]);
  const Domain common = values & member_set;
  if (!common.empty() && common != values) return true;
  return self.mark_entailed() && store.fix(self[2], store.number(common.empty() ? 0 : 1));
}

}  // namespace resolvent::fd
