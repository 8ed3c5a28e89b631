#include "engine/machine/evaluate.hpp"

#include "engine/compiler/body.hpp"
#include "engine/database/text_names.hpp"
#include "engine/machine/library.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

Cell try_fast_arithmetic(Cell name, Cell left, Cell right) {
  switch (name) {
    case functor("+"_atom, 2): return try_small_arithmetic<Op::Add>(left, right);
    case functor("-"_atom, 2): return try_small_arithmetic<Op::Subtract>(left, right);
    case functor("*"_atom, 2): return try_small_arithmetic<Op::Multiply>(left, right);
    default: return kNoCell;
  }
}

// "a" and [0'a] evaluate to the character's code, as in SWI-Prolog.
Cell get_character_code(Heap& heap, Cell term) {
  if (is_pair(term) && heap.tail(term) != kNil) {
    throw iso_error(heap, heap.make("type_error", {kNil, term}), "\"x\" must hold one character");
  }
  const Cell character = is_pair(term) ? heap.head(term) : term;
  if (is_small_int(character)) return character;
  std::string_view text;
  if (is_atom(character)) text = heap.atom_text(character);
  if (character == term) text = heap.box_text(character);
  if (text.size() > sizeof(char32_t) || count_codes(text) != 1)
    throw expected(heap, "character", character);
  std::size_t position = 0;
  return small_int(next_code(text, position));
}

class Evaluator {
 public:
  Evaluator(Heap& heap, Host& host) : heap_(heap), host_(host), stack_(heap) {}

  // For each unfinished compound, the stack holds the term, the `values` index of the enclosing
  // compound, and the values of the arguments evaluated so far.
  Cell run(Cell term) {
    std::size_t values = 0;
    for (;;) {
      heap_.spend(1);
      if (is_operation(term)) {
        if (stack_.size() > 2 * heap_.top()) throw type_error(heap_, "expression", term);
        stack_.push(term);
        stack_.push(Cell{std::exchange(values, stack_.size() + 1)});
        if (!has_fast_path(heap_.functor_of(term))) function(term);
        term = heap_.arg(term, 0);
        continue;
      }
      for (Cell value = evaluate_leaf(term);;) {
        if (values == 0) return value;
        stack_.push(value);
        const Cell parent = stack_[values - 2];
        const std::span<const Cell> operands = stack_.cells().subspan(values);
        if (operands.size() < heap_.arity_of(parent)) {
          term = heap_.arg(parent, operands.size());
          break;
        }
        value = apply(parent, operands);
        const std::size_t start = values - 2;
        values = bits(stack_[start + 1]);
        stack_.truncate(start);
      }
    }
  }

 private:
  static bool has_fast_path(Cell name) {
    return name == functor("+"_atom, 2) || name == functor("-"_atom, 2) ||
           name == functor("*"_atom, 2);
  }
  const Flags& flags() const { return host_.layer().settings().flags; }

  bool is_operation(Cell term) const {
    if (is_struct(term)) return heap_.functor_of(term) != kLiteralConstant;
    return is_pair(term) && flags().iso();
  }

  const Function& function(Cell term) {
    const Function* found = host_.layer().find_function(heap_.functor_of(term));
    if (found == nullptr) {
      throw type_error(heap_, "evaluable", heap_.make_indicator(heap_.functor_of(term)));
    }
    return *found;
  }

  Cell evaluate_leaf(Cell term) {
    if (heap_.is_number(term)) return term;
    const bool is_literal = is_struct(term);
    if (is_literal) term = heap_.arg(term, 0);
    if (is_var(term)) throw instantiation_error(heap_);
    if (is_struct(term) || (is_pair(term) && flags().iso())) {
      throw type_error(heap_, "evaluable", heap_.make_indicator(heap_.functor_of(term)));
    }
    if (heap_.is_number(term)) return term;
    if (is_atom(term)) {
      if (!is_literal) reject_text(term);
      return apply(term, {});
    }
    const Cell code = get_character_code(heap_, term);
    const Cell character = is_pair(term) ? heap_.head(term) : term;
    if (!is_literal && !is_small_int(character)) reject_text(character);
    return code;
  }

  void reject_text(Cell text) {
    if (!has_text_name(host_.get_text_names(), heap_, text) &&
        !has_text_name(host_.layer().settings().store(Store::TextNames), heap_, text)) {
      return;
    }
    const Cell culprit = is_atom(text) ? heap_.make_indicator(functor(text, 0)) : text;
    throw iso_error(heap_, heap_.make("type_error", {heap_.atom("evaluable"), culprit}),
                    "this name arrived as a JSON string, which is text and has no numeric value");
  }

  Cell apply(Cell term, std::span<const Cell> values) {
    Cell result = values.size() == 2
                      ? try_fast_arithmetic(heap_.functor_of(term), values[0], values[1])
                      : kNoCell;
    if (result != kNoCell) return result;
    std::array<Cell, kMaxVarargs> args;
    std::ranges::copy(values, args.begin());
    Cell ball = kNoCell;
    result = apply_function(heap_, host_, function(term), {args.data(), values.size()}, ball);
    if (result == kNoCell) throw PrologError{ball};
    return result;
  }

  Heap& heap_;
  Host& host_;
  WorkStack stack_;
};

}  // namespace

Cell evaluate(Heap& heap, Host& host, Cell expression) {
  expression = heap.deref(expression);
  return heap.is_number(expression) ? expression : Evaluator(heap, host).run(expression);
}

bool has_text_constants(const Host& host) {
  const DataStore& query_names = host.get_text_names();
  const DataStore& layer_names = host.layer().settings().store(Store::TextNames);
  return (query_names.is_written() && has_function_names(query_names)) ||
         (layer_names.is_written() && has_function_names(layer_names));
}

Cell apply_function(Heap& heap, Host& host, const Function& function, std::span<const Cell> args,
                    Cell& ball) {
  Evaluation evaluation(heap, host, host.layer().settings().flags, args);
  try {
    const Cell result = function.apply(evaluation);
    if (result != kNoCell) return result;
    ball = evaluation.ball();
  } catch (const PrologError& error) {
    ball = error.ball;
  }
  blame(heap, ball, function.functor);
  return kNoCell;
}

void blame(Heap& heap, Cell ball, Cell culprit) {
  if (culprit == kNoCell || !heap.has_functor(ball, functor("error"_atom, 2))) return;
  Cell context = heap.arg(ball, 1);
  const bool is_context_unbound = is_var(context);
  if (heap.has_functor(context, functor("context"_atom, 2))) context = heap.arg(context, 0);
  if (!is_var(context)) return;
  const Cell name = heap.make(":"_atom, {"system"_atom, heap.make_indicator(culprit)});
  heap.bind(context, is_context_unbound ? heap.make("context"_atom, {name, heap.new_var()}) : name);
}

}  // namespace resolvent
