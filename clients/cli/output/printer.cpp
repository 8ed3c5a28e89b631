#include "clients/cli/output/printer.hpp"

#include <unordered_map>

#include "clients/cli/output/diagnostics.hpp"
#include "engine/syntax/token_format.hpp"
#include "engine/syntax/writer.hpp"
#include "protocol/json_writer.hpp"
#include "protocol/reply.hpp"

namespace resolvent::cli {
namespace {

// The priority of the right operand of =/2.
constexpr int kValuePriority = 699;

std::string format_solution_json(Heap& heap, const Solution& solution) {
  std::string line = "{";
  // Shared subterms are expanded in JSON, so bound the text by the session's available memory.
  const std::size_t max_bytes = std::min(heap.account().available(), line.max_size());
  protocol::TermEncoder encoder(heap, {}, line, max_bytes);
  try {
    protocol::append_solution(encoder, solution);
  } catch (const protocol::ReplyTooLarge&) {
    throw LimitReached{Limit::Memory};
  }
  return line + "}\n";
}

}  // namespace

std::string format_answer(Heap& heap, const Operators& operators, const Solution& solution) {
  // An unbound variable is printed as the last goal variable that refers to it, or else as _A, _B,
  // ...
  std::unordered_map<Cell, std::string> names;
  for (const auto& [name, value] : solution.bindings) {
    if (is_var(heap.deref(value))) names[heap.deref(value)] = name;
  }
  std::size_t unnamed_count = 0;
  WriteOptions options{.quoted = true, .numbervars = true, .space_arguments = true};
  options.name_variable = [&](Cell variable) -> std::string_view {
    std::string& name = names[variable];
    if (name.empty()) append_variable_name(name = "_", unnamed_count++);
    return name;
  };

  std::string text;
  const auto add_line = [&](const std::string& prefix, Cell term, int priority) {
    text.append(text.empty() ? "" : ",\n").append(prefix);
    options.priority = priority;
    options.operand = priority == kValuePriority;
    std::string term_text;
    write_term(heap, operators, term, options, term_text);
    text += term_text;
  };
  for (const auto& [name, binding_value] : solution.bindings) {
    const Cell value = heap.deref(binding_value);
    if (is_var(value) && names[value] == name) continue;
    add_line(std::string(name) + " = ", value, kValuePriority);
  }
  for (const Cell constraint : solution.constraints) {
    const Cell goal = heap.deref(constraint);
    // An equation that represents a cyclic term.
    if (heap.has_functor(goal, functor("="_atom, 2)) && is_var(heap.arg(goal, 0))) {
      const std::string name(options.name_variable(heap.arg(goal, 0)));
      add_line(name + " = ", heap.arg(goal, 1), kValuePriority);
    } else {
      add_line("", goal, kArgumentPriority);
    }
  }
  return text.empty() ? "true" : text;
}

void Printer::print_solution(Heap& heap, const Operators& operators, const Solution& solution) {
  counts_ = {counts_.solution_count + 1, !solution.bindings.empty()};
  if (format_ == OutputFormat::Json) out_.write(format_solution_json(heap, solution));
  if (format_ != OutputFormat::TopLevel) return;
  continue_answer();
  out_.start_line();
  out_.write(format_answer(heap, operators, solution));
  is_answer_open_ = true;
}

void Printer::continue_answer() {
  if (std::exchange(is_answer_open_, false)) out_.write(" ;\n");
}

void Printer::end_goal(bool has_alternatives) {
  if (format_ != OutputFormat::TopLevel) return;
  if (std::exchange(is_answer_open_, false)) {
    out_.write(has_alternatives && counts_.has_variables ? " .\n" : ".\n");
  } else {
    out_.start_line();
    out_.write("false.\n");
  }
}

void Printer::abort_goal() {
  continue_answer();
  out_.start_line();
}

void Printer::print_output(std::string_view text) {
  if (text.empty()) return;
  if (format_ == OutputFormat::Json) {
    std::string line = R"({"output":)";
    protocol::append_string(line, text);
    out_.write(line + "}\n");
  } else {
    continue_answer();
    out_.write(text);
  }
}

void Printer::print_error_output(std::string_view text) {
  continue_answer();
  flush();
  write_error(text);
}

void Printer::print_warning(std::string_view message) {
  ++warning_count_;
  continue_answer();
  flush();
  report_warning(sources_, message);
}

void Printer::print_error(const ErrorInfo& error) {
  abort_goal();
  if (format_ == OutputFormat::Json) out_.write(R"({"error":)" + error.json + "}\n");
  flush();
  report_error(sources_, error);
}

}  // namespace resolvent::cli
