#include "engine/library/builtins/system/messages.hpp"

#include "engine/syntax/writer.hpp"

namespace resolvent {
namespace {

// Placeholders in `text`: %1 is the first argument as writeq/1 writes it, $1 is it unquoted, _1 is
// it unquoted with spaces for underscores, and #1 is its type.
struct MessageTemplate {
  std::string_view name;
  std::size_t arity;
  // If not empty, the template matches only an error whose first argument is this atom.
  std::string_view first_argument;
  std::string_view text;
};

constexpr auto kMessageTemplates = std::to_array<MessageTemplate>({
    {"instantiation_error", 0, "", "Arguments are not sufficiently instantiated"},
    {"uninstantiation_error", 1, "", "Uninstantiated argument expected, found %1"},
    {"type_error", 2, "evaluable", "Arithmetic: `%2' is not a function"},
    {"type_error", 2, "", "Type error: `$1' expected, found `%2' (#2)"},
    {"domain_error", 2, "", "Domain error: `$1' expected, found `%2'"},
    {"existence_error", 2, "procedure", "Unknown procedure: %2"},
    {"existence_error", 2, "matching_rule", "No rule matches %2"},
    {"existence_error", 2, "format_character", "Format error: there is no directive ~$2"},
    {"existence_error", 2, "", "$1 `%2' does not exist"},
    {"existence_error", 3, "", "$1 `%2' does not exist in %3"},
    {"permission_error", 3, "", "No permission to $1 _2 `%3'"},
    {"representation_error", 1, "", "Cannot represent due to `$1'"},
    {"evaluation_error", 1, "", "Arithmetic: evaluation error: `$1'"},
    {"resource_error", 1, "", "Not enough resources: $1"},
    {"syntax_error", 1, "", "Syntax error: _1"},
    {"system_error", 1, "", "System error: $1"},
    {"format", 1, "", "Format error: $1"},
    {"format_argument_type", 2, "", "Format error: ~$1 cannot show %2"},
    {"occurs_check", 2, "", "Cannot unify %1 with %2: would create an infinite tree"},
    {"assertion_error", 2, "", "Assertion failed: %2"},
});

class ExceptionFormatter {
 public:
  ExceptionFormatter(Heap& heap, const Operators& operators) : heap_(heap), operators_(operators) {}

  std::string describe(Cell ball) {
    if (is_atom(ball) && heap_.atom_text(ball) == "time_limit_exceeded") {
      return "Time limit exceeded";
    }
    if (!heap_.has_functor(ball, functor("error"_atom, 2))) {
      return "Unhandled exception: " + format_quoted(ball);
    }
    std::string text = describe_formal(heap_.arg(ball, 0));
    const Cell context = heap_.arg(ball, 1);
    if (!heap_.has_functor(context, functor("context"_atom, 2))) return text;
    if (Cell location = heap_.arg(context, 0); !is_var(location)) {
      if (heap_.has_functor(location, functor(":"_atom, 2))) location = heap_.arg(location, 1);
      text = format_indicator(location) + ": " + text;
    }
    if (const Cell detail = heap_.arg(context, 1); !is_var(detail)) {
      text += " (" + format_unquoted(detail) + ")";
    }
    return text;
  }

 private:
  std::string format_quoted(Cell term) { return show_term(heap_, operators_, term); }

  // Returns a short atom or string unquoted, on one line; otherwise as format_quoted.
  std::string format_unquoted(Cell term) {
    constexpr std::size_t kMaxTextBytes = 2000;
    if (!is_atom(term) && !heap_.is_string(term)) return format_quoted(term);
    const std::string_view text = is_atom(term) ? heap_.atom_text(term) : heap_.box_text(term);
    if (text.size() > kMaxTextBytes) return format_quoted(term);
    std::string line(text);
    std::ranges::replace(line, '\n', ' ');
    return line;
  }

  // is/2 rather than (is)/2.
  std::string format_indicator(Cell term) {
    if (!heap_.has_functor(term, functor("/"_atom, 2))) return format_quoted(term);
    return format_quoted(heap_.arg(term, 0)) + "/" + format_quoted(heap_.arg(term, 1));
  }

  std::string_view describe_type(Cell term) const {
    if (is_var(term)) return "a var";
    if (term == kNil) return "an empty_list";
    if (is_atom(term)) return "an atom";
    if (is_compound(term)) return is_pair(term) ? "a list" : "a compound";
    if (heap_.is_string(term)) return "a string";
    return heap_.is_float(term) ? "a float" : "an integer";
  }

  bool matches(const MessageTemplate& message_template, Cell formal) const {
    if (heap_.atom_text(heap_.name_of(formal)) != message_template.name) return false;
    if (heap_.arity_of(formal) != message_template.arity) return false;
    return message_template.first_argument.empty() ||
           heap_.arg(formal, 0) == heap_.symbols().find(message_template.first_argument);
  }

  std::string describe_formal(Cell formal) {
    for (const MessageTemplate& message_template : kMessageTemplates) {
      if (is_callable(formal) && matches(message_template, formal))
        return expand_template(message_template.text, formal);
    }
    return "Unknown error term: " + format_quoted(formal);
  }

  std::string expand_template(std::string_view pattern, Cell formal) {
    std::string text;
    for (std::size_t offset = 0; offset < pattern.size(); ++offset) {
      const char marker = pattern[offset];
      if (marker != '%' && marker != '$' && marker != '_' && marker != '#') {
        text += marker;
        continue;
      }
      const Cell argument = heap_.arg(formal, pattern[++offset] - '1');
      std::string replacement(marker == '#'   ? std::string(describe_type(argument))
                              : marker == '%' ? format_quoted(argument)
                                              : format_unquoted(argument));
      if (marker == '_' && is_atom(argument)) std::ranges::replace(replacement, '_', ' ');
      text += replacement;
    }
    return text;
  }

  Heap& heap_;
  const Operators& operators_;
};

}  // namespace

std::string describe_exception(Heap& heap, const Operators& operators, Cell ball) {
  return ExceptionFormatter(heap, operators).describe(heap.deref(ball));
}

}  // namespace resolvent
