#include "engine/library/clpfd/expressions.hpp"

#include "engine/library/clpfd/functions.hpp"

namespace resolvent::fd {
namespace {

// Evaluates expressions to sums, using an operand stack. Each operand owns the addends from its
// `start` to the next operand's, so an addition moves no data.
class SumReader {
 public:
  SumReader(Store& store, Sum& sum, AccountedVector<Cell>* conditions)
      : store_(store), heap_(store.heap()), sum_(sum), operands_(heap_), conditions_(conditions) {}

  bool read_difference(Cell left, Cell right) {
    if (!read(left) || !read(right)) return false;
    apply(functor("-"_atom, 2));
    sum_.constant = operands_.back().constant;
    apply_negation(operands_.back(), sum_.addends.size());
    return true;
  }

 private:
  struct Operand {
    std::size_t start;
    Bound constant;
    // True if the factors of its addends are still to be negated. `constant` is always up to date.
    bool is_negated = false;
  };

  bool read(Cell expression) {
    TraversalGuard guard(heap_, expression, "clpfd_expression");
    // Terms to read, and functors to apply after their arguments are read.
    WorkStack tasks(heap_);
    for (tasks.push(expression); !tasks.empty(); guard.step()) {
      const Cell task = heap_.deref(tasks.pop());
      if (has_kind(task, SymbolKind::Functor)) {
        if (!apply(task)) return false;
      } else if (is_var(task) || heap_.is_integer(task)) {
        push(task);
      } else if (heap_.has_functor(task, functor("?"_atom, 1)) ||
                 heap_.has_functor(task, functor("#"_atom, 1))) {
        push(heap_.arg(task, 0));
      } else if (is_struct(task) && (is_linear(heap_.functor_of(task)) ||
                                     is_operation(heap_, heap_.functor_of(task)))) {
        tasks.push(heap_.functor_of(task));
        for (std::size_t i = heap_.arity_of(task); i-- > 0;) tasks.push(heap_.arg(task, i));
      } else {
        throw domain_error(heap_, "clpfd_expression", task);
      }
    }
    return true;
  }

  static bool is_linear(Cell name) {
    return name == functor("+"_atom, 2) || name == functor("-"_atom, 2) ||
           name == functor("-"_atom, 1);
  }

  void push(Cell term) {
    operands_.push({sum_.addends.size(), is_var(term) ? store_.number(0) : store_.value(term)});
    if (!is_var(term)) return;
    store_.variable(term);
    sum_.addends.push({store_.number(1), term});
  }

  void scale_top(Bound factor) {
    Operand& top = operands_.back();
    heap_.spend(sum_.addends.size() - top.start);
    for (std::size_t i = top.start; i < sum_.addends.size(); ++i) {
      sum_.addends[i].factor = sum_.addends[i].factor * factor;
    }
    top.constant = top.constant * factor;
  }

  // Negates the factors of `operand`, whose addends end at the index `end`, and toggles is_negated.
  void flip_factors(Operand& operand, std::size_t end) {
    heap_.spend(end - operand.start);
    for (std::size_t i = operand.start; i < end; ++i) {
      sum_.addends[i].factor = -sum_.addends[i].factor;
    }
    operand.is_negated = !operand.is_negated;
  }

  void apply_negation(Operand& operand, std::size_t end) {
    if (operand.is_negated) flip_factors(operand, end);
  }

  // Only the shorter operand is negated in place, so A - (B - (C - ...)) is not quadratic.
  void add_top_operands() {
    Operand right = operands_.pop();
    Operand& left = operands_.back();
    left.constant = left.constant + right.constant;
    if (left.is_negated == right.is_negated) return;
    if (right.start - left.start < sum_.addends.size() - right.start) {
      flip_factors(left, right.start);
    } else {
      flip_factors(right, sum_.addends.size());
    }
  }

  // Returns false if the operation is undefined for its operands.
  bool apply(Cell name) {
    if (is_linear(name)) {
      if (functor_name(name) == "-"_atom) {
        Operand& top = operands_.back();
        top.constant = -top.constant;
        top.is_negated = !top.is_negated;
      }
      if (functor_arity(name) == 2) add_top_operands();
      return true;
    }
    if (functor_name(name) == "*"_atom && multiply_by_constant()) return true;
    const Cell y = functor_arity(name) == 2 ? pop_as_variable() : kNil;
    const Cell x = pop_as_variable();
    const Cell result = post_operation(store_, functor_name(name), x, y, conditions_);
    if (result != kNoCell) push(result);
    return result != kNoCell;
  }

  bool multiply_by_constant() {
    Operand& left = operands_[operands_.size() - 2];
    if (left.start == operands_.back().start) {
      std::swap(left.constant, operands_.back().constant);
      left.is_negated = operands_.back().is_negated;
    } else if (operands_.back().start != sum_.addends.size()) {
      return false;
    }
    scale_top(operands_.pop().constant);
    return true;
  }

  // Pops the top operand as a variable, or as an integer if it is constant.
  Cell pop_as_variable() {
    apply_negation(operands_.back(), sum_.addends.size());
    const auto [start, constant, is_negated] = operands_.pop();
    auto& addends = sum_.addends;
    if (start == addends.size()) return constant.cell();
    if (start + 1 == addends.size() && addends.back().factor == 1 && constant == 0) {
      return addends.pop().var;
    }
    Comparison definition{Relation::Equal, Sum(heap_)};
    definition.sum.constant = constant;
    for (std::size_t i = start; i < addends.size(); ++i) definition.sum.addends.push(addends[i]);
    addends.truncate(start);
    const Cell var = store_.new_variable();
    definition.sum.addends.push({store_.number(-1), var});
    post_comparison(store_, definition);  // cannot fail, because `var` is new
    return var;
  }

  Store& store_;
  Heap& heap_;
  Sum& sum_;
  AccountedVector<Operand> operands_;
  AccountedVector<Cell>* conditions_;
};

}  // namespace

std::optional<Comparison> read_comparison(Store& store, Comparator comparator, Cell left,
                                          Cell right, AccountedVector<Cell>* conditions) {
  std::optional<Comparison> result(Comparison{Relation::AtMost, Sum(store.heap())});
  Sum& sum = result->sum;
  if (!SumReader(store, sum, conditions).read_difference(left, right)) return std::nullopt;
  if (comparator == Comparator::Equal) result->relation = Relation::Equal;
  if (comparator == Comparator::Unequal) result->relation = Relation::Unequal;
  if (comparator == Comparator::AtLeast || comparator == Comparator::Greater) sum.negate();
  if (comparator >= Comparator::Less) sum.constant = sum.constant + 1;
  return result;
}

bool post_relation(Store& store, Comparator comparator, Cell left, Cell right) {
  Heap& heap = store.heap();
  const auto post = [&](Cell a, Cell b) {
    std::optional<Comparison> comparison = read_comparison(store, comparator, a, b, nullptr);
    return comparison && post_comparison(store, *comparison);
  };
  if (comparator == Comparator::Unequal) {
    if (is_small_int(left)) std::swap(left, right);
    // Two plain disequalities prune equally, and wake much less often.
    if (heap.has_functor(left, functor("abs"_atom, 1)) && is_small_int(right) &&
        small_int_value(right) >= 0) {
      return post(heap.arg(left, 0), right) &&
             post(heap.arg(left, 0), small_int(-small_int_value(right)));
    }
  }
  return post(left, right);
}

}  // namespace resolvent::fd
