#include "engine/syntax/writer.hpp"

#include <cmath>
#include <unordered_map>

#include "engine/syntax/token_format.hpp"
#include "engine/syntax/token_sink.hpp"
#include "engine/term/cycles.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

class Writer {
 public:
  Writer(Heap& heap, const Operators& operators, const WriteOptions& options, std::string& out)
      : heap_(heap),
        operators_(operators),
        options_(options),
        sink_(heap, out, options.max_bytes, options.iso),
        stack_(heap) {
    sink_.continue_after(options.preceding_code);
  }

  // Stops and returns false if `term` is cyclic.
  bool write(Cell term) {
    // The cycle test runs only for a term that takes more than this many steps.
    constexpr std::size_t kStepsBeforeCycleTest = 256;
    write_subterm(term, {.priority = static_cast<std::uint16_t>(options_.priority),
                         .kind = options_.operand ? TaskKind::Operand : TaskKind::Term});
    for (std::size_t step_count = 0; !stack_.empty(); ++step_count) {
      if (step_count == kStepsBeforeCycleTest && options_.max_depth == 0 &&
          !is_acyclic(heap_, term)) {
        return false;
      }
      const auto task = std::bit_cast<Task>(stack_.pop());
      run_task(stack_.pop(), task);
    }
    return true;
  }

  void write_cyclic(Cell term) {
    std::vector<Cell> equations;
    const Cell finite = cut_cycles(heap_, term, equations);
    for (const Cell equation : equations)
      cycle_numbers_.emplace(heap_.arg(equation, 0), cycle_numbers_.size() + 1);
    write(heap_.make("@"_atom, {finite, heap_.make_list(equations)}));
  }

 private:
  enum class TaskKind : std::uint8_t {
    Term,
    Operand,    // a term, in brackets if it is an operator
    Bracketed,  // a term, always in brackets
    Argument,
    ListTail,
    Infix,  // the cell is the whole term, whose left operand has been written
    Postfix,
    Close,  // the cell is the bracket's atom
  };
  struct Task {
    std::uint32_t depth = 0;
    std::uint16_t priority = kArgumentPriority;
    TaskKind kind = TaskKind::Term;
    std::uint8_t padding = 0;
  };
  // How a compound term is written as an operator.
  struct Notation {
    Operator op;
    Fixity fixity = Fixity::Prefix;
  };

  void push_task(Cell cell, TaskKind kind, std::uint32_t depth, int priority = kArgumentPriority) {
    stack_.push(cell);
    stack_.push(std::bit_cast<Cell>(Task{depth, static_cast<std::uint16_t>(priority), kind}));
  }
  void push_close_task(char bracket) { push_task(ascii_atom(bracket), TaskKind::Close, 0); }
  void write_open_bracket() {
    sink_.write_token("(");
    push_close_task(')');
  }
  void write_comma() {
    sink_.write_punctuation(',');
    if (options_.space_arguments) sink_.write_punctuation(' ');
  }
  bool exceeds_max_depth(std::uint32_t depth) const {
    return options_.max_depth != 0 && depth >= options_.max_depth;
  }

  void run_task(Cell cell, Task task) {
    switch (task.kind) {
      case TaskKind::Argument: return write_argument(cell, task.depth);
      case TaskKind::ListTail: return write_list_tail(cell, task.depth);
      case TaskKind::Infix: return write_infix(cell, task);
      case TaskKind::Postfix: write_atom(cell); return;
      case TaskKind::Close: return sink_.write_punctuation(static_cast<char>(atom_id(cell)));
      default: return write_subterm(cell, task);
    }
  }

  void write_subterm(Cell term, Task task) {
    if (exceeds_max_depth(task.depth)) {
      sink_.write_token("...");
      return;
    }
    if (task.kind == TaskKind::Bracketed ||
        (task.kind == TaskKind::Operand && is_atom(term) && operators_.find(term).any())) {
      write_open_bracket();
      task.priority = kMaxPriority;
    }
    if (is_compound(term)) {
      write_compound(term, task.priority, task.depth + 1);
    } else if (is_atom(term)) {
      write_atom(term);
    } else if (is_var(term)) {
      write_variable(term);
    } else if (heap_.is_string(term)) {
      write_text(heap_.box_text(term), options_.quoted, options_.string_quote);
    } else {
      token_text_.clear();
      if (heap_.is_float(term)) {
        append_float(token_text_, heap_.float_value(term), options_.iso);
      } else {
        append_integer(token_text_, heap_, term);
      }
      sink_.write_token(token_text_);
    }
  }

  bool requires_quotes(std::string_view text) const {
    const char32_t max_code =
        options_.quote_non_ascii ? std::min(options_.max_code, U'\u00FF') : options_.max_code;
    if (max_code <= U'\u00FF') {
      const auto is_allowed = [&](std::size_t& offset) {
        return next_code(text, offset) <= max_code;
      };
      if (find_run_end(heap_, text, 0, is_allowed) != text.size()) return true;
    }
    if (options_.var_prefix && !text.starts_with('_') && is_variable_name(heap_, text))
      return false;
    return needs_quotes(heap_, text);
  }

  // These return whether a space was inserted first.
  bool write_atom(Cell atom) {
    const std::string_view text = heap_.atom_text(atom);
    return write_text(text, options_.quoted && requires_quotes(text), '\'');
  }
  bool write_text(std::string_view text, bool quoted, char quote) {
    if (!quoted) return sink_.write_token(text);
    // Writes in chunks, so that a limit can interrupt a long text.
    constexpr std::size_t kChunkBytes = 4096;
    const bool has_space = sink_.write_token({&quote, 1});
    while (!text.empty()) {
      const std::string_view chunk = whole_codes(text, kChunkBytes);
      text.remove_prefix(chunk.size());
      token_text_.clear();
      if (options_.character_escapes) {
        append_escaped(token_text_, chunk, quote, options_.iso || !options_.unicode_escapes,
                       options_.max_code);
      } else {
        append_with_doubled_quotes(token_text_, chunk, quote);
      }
      sink_.append(token_text_);
    }
    sink_.write_punctuation(quote);
    return has_space;
  }

  void write_variable(Cell var) {
    if (const auto cycle = cycle_numbers_.find(var); cycle != cycle_numbers_.end()) {
      sink_.write_token("S_" + std::to_string(cycle->second));
      return;
    }
    const std::string_view name = options_.name_variable ? options_.name_variable(var) : "";
    if (name.empty()) {
      heap_.mark_unrepeatable();
      sink_.write_token("_" + std::to_string(index_of(var)));
    } else {
      sink_.write_token(name);
    }
  }

  bool is_numbered_variable(Cell term) const {
    if (!options_.numbervars || !heap_.has_functor(term, functor("$VAR"_atom, 1))) return false;
    const Cell name = heap_.arg(term, 0);
    if (is_small_int(name)) return small_int_value(name) >= 0 || !options_.iso;
    return !options_.iso && is_atom(name) && is_variable_name(heap_, heap_.atom_text(name));
  }

  void write_numbered_variable(Cell name) {
    token_text_.clear();
    if (is_atom(name)) {
      token_text_ = heap_.atom_text(name);
    } else if (small_int_value(name) < 0) {
      token_text_ = "S_" + std::to_string(-small_int_value(name));
    } else {
      append_variable_name(token_text_, small_int_value(name));
    }
    sink_.write_token(token_text_);
  }

  Notation get_notation(Cell term) const {
    if (options_.ignore_ops || !is_struct(term) || is_numbered_variable(term)) return {};
    const std::size_t arity = heap_.arity_of(term);
    if (arity > 2) return {};
    const OperatorUses& uses = operators_.find(heap_.name_of(term));
    if (arity == 2) return {uses.infix(), Fixity::Infix};
    return uses.prefix() ? Notation{uses.prefix(), Fixity::Prefix}
                         : Notation{uses.postfix(), Fixity::Postfix};
  }

  void write_compound(Cell term, int priority, std::uint32_t depth) {
    const bool canonical = options_.iso && options_.ignore_ops;
    if (is_pair(term) && !options_.dotlists && !canonical) {
      sink_.write_token("[");
      write_list_element(term, depth);
    } else if (is_numbered_variable(term)) {
      write_numbered_variable(heap_.arg(term, 0));
    } else if (heap_.functor_of(term) == functor("{}"_atom, 1) && options_.braces && !canonical) {
      sink_.write_token("{");
      push_close_task('}');
      push_task(heap_.arg(term, 0), TaskKind::Term, depth, kMaxPriority);
    } else if (const Notation notation = get_notation(term); notation.op) {
      if (notation.op.priority > priority) write_open_bracket();
      write_operation(term, notation, depth);
    } else {
      write_atom(heap_.name_of(term));
      sink_.write_punctuation('(');
      push_close_task(')');
      schedule_argument(term, 0, depth);
    }
  }

  // An Argument task holds the argument position, and is pushed above its compound term.
  void schedule_argument(Cell term, std::size_t position, std::uint32_t depth) {
    if (position + 1 < heap_.arity_of(term)) {
      stack_.push(term);
      push_task(Cell{position + 1}, TaskKind::Argument, depth);
    }
    push_task(heap_.arg(term, position), TaskKind::Term, depth);
  }
  void write_argument(Cell position, std::uint32_t depth) {
    write_comma();
    schedule_argument(stack_.pop(), bits(position), depth);
  }

  void write_list_element(Cell pair, std::uint32_t depth) {
    push_task(heap_.tail(pair), TaskKind::ListTail, depth + 1);
    push_task(heap_.head(pair), TaskKind::Term, depth);
  }
  void write_list_tail(Cell tail, std::uint32_t depth) {
    if (tail == kNil) return sink_.write_punctuation(']');
    if (is_pair(tail) && !exceeds_max_depth(depth)) {
      write_comma();
      return write_list_element(tail, depth);
    }
    sink_.write_punctuation('|');
    push_close_task(']');
    push_task(tail, TaskKind::Term, depth);
  }

  void write_operation(Cell term, Notation notation, std::uint32_t depth) {
    const Cell name = heap_.name_of(term);
    const Cell first = heap_.arg(term, 0);
    const Notation operand_notation = get_notation(first);
    if (notation.fixity == Fixity::Prefix) {
      write_atom(name);
      sink_.mark_prefix_operator(name == "-"_atom);
      // In the standard, even `- 1` is a number.
      const bool bracketed = options_.iso && name == "-"_atom &&
                             (is_unsigned(first) ||
                              (operand_notation.op && operand_notation.fixity != Fixity::Prefix));
      return push_task(first, bracketed ? TaskKind::Bracketed : TaskKind::Operand, depth,
                       notation.op.right());
    }
    if (notation.fixity == Fixity::Infix) {
      push_task(term, TaskKind::Infix, depth, notation.op.right());
    } else {
      push_task(name, TaskKind::Postfix, depth);
    }
    // Without brackets, this operator would be parsed as part of the last operand of `first`.
    const bool captures = operand_notation.op && operand_notation.fixity != Fixity::Postfix &&
                          operand_notation.op.right() >= notation.op.priority;
    push_task(first, captures ? TaskKind::Bracketed : TaskKind::Operand, depth, notation.op.left());
  }

  bool is_unsigned(Cell term) const {
    if (heap_.is_float(term)) return !std::signbit(heap_.float_value(term));
    return is_small_int(term) ? small_int_value(term) >= 0
                              : heap_.is_boxed(term, BoxKind::PositiveInteger);
  }

  void write_infix(Cell term, Task task) {
    const Cell name = heap_.name_of(term);
    if (name == ","_atom) {
      write_comma();
    } else if (name == "|"_atom) {
      sink_.write_punctuation('|');
    } else if (write_atom(name)) {
      sink_.write_punctuation(' ');
    }
    push_task(heap_.arg(term, 1), TaskKind::Operand, task.depth, task.priority);
  }

  Heap& heap_;
  const Operators& operators_;
  const WriteOptions& options_;
  TokenSink sink_;
  WorkStack stack_;
  std::string token_text_;
  // The variables that replace cycles, numbered from 1.
  std::unordered_map<Cell, std::size_t> cycle_numbers_;
};

}  // namespace

void write_term(Heap& heap, const Operators& operators, Cell term, const WriteOptions& options,
                std::string& out) {
  const std::size_t start = out.size();
  term = heap.deref(term);
  if (Writer(heap, operators, options, out).write(term)) return;
  out.resize(start);
  Writer(heap, operators, options, out).write_cyclic(term);
}

std::string show_term(Heap& heap, const Operators& operators, Cell term) {
  std::string text;
  try {
    write_term(heap, operators, term,
               {.quoted = true,
                .numbervars = true,
                .name_variable = [](Cell) { return "_"; },
                .max_bytes = 200},
               text);
  } catch (const LimitReached& reached) {
    if (reached.limit != Limit::Output) throw;
    text += "...";
  }
  return text;
}

void write_number(Heap& heap, Cell number, std::string& out) {
  if (heap.is_float(number)) {
    append_float(out, heap.float_value(number), false);
  } else {
    append_integer(out, heap, number);
  }
}

}  // namespace resolvent
