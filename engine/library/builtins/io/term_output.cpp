#include "engine/library/builtins/io/term_output.hpp"

#include "engine/library/builtins/database/prolog_flags.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/syntax/characters.hpp"
#include "engine/syntax/token_format.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kBytesPerName = 96;

// kNoCell while the flag has its default.
Cell find_print_options(const Request& request) {
  return find_stored_flag(request.layer().settings(), request.heap(), "print_write_options");
}

}  // namespace

TermOutput::TermOutput(const Request& request, WriteStyle style)
    : request_(request),
      heap_(request.heap()),
      canonical_(style == WriteStyle::Canonical),
      portray_(style == WriteStyle::Print),
      attributes_(canonical_ ? AttributeStyle::Ignore : request.flags().write_attributes),
      reservation_(heap_.account()) {
  const Cell print_options = style == WriteStyle::Print ? find_print_options(request) : kNoCell;
  if (print_options != kNoCell) {
    style = WriteStyle::Plain;
    portray_ = false;
  }
  const SyntaxFlags& flags = request.flags().syntax;
  // In SWI-Prolog, writeq/1 and write_canonical/1 differ from write_term/2 in these two points.
  const bool is_write_term = style == WriteStyle::Plain || style == WriteStyle::Print;
  options_.unicode_escapes = is_write_term && flags.character_escapes_unicode;
  if (!is_write_term && flags.back_quotes == DoubleQuotes::String) options_.string_quote = '`';
  options_.iso = flags.iso;
  options_.character_escapes = flags.character_escapes;
  options_.var_prefix = flags.var_prefix && !canonical_;
  options_.quoted = style >= WriteStyle::Quoted;
  options_.numbervars = style != WriteStyle::Plain && !canonical_;
  options_.ignore_ops = canonical_;
  options_.quote_non_ascii = canonical_ && !flags.iso;
  options_.braces = !canonical_;
  if (print_options != kNoCell) read_options(print_options);
}

void TermOutput::set_destination(const Stream* stream, std::string_view earlier_text) {
  if (stream != nullptr) {
    preceding_code_ = stream->last_code;
    if (stream->settings.encoding != TextEncoding::Utf8) {
      options_.max_code = get_max_code(stream->settings.encoding);
    }
  }
  if (is_partial_ && !earlier_text.empty()) preceding_code_ = get_last_code(earlier_text);
}

void TermOutput::read_options(Cell options) {
  for_each_option(request_, options, "write_option",
                  [&](const Option& option) { apply_option(option); });
}

// Returns false unless `option` controls how atoms, strings and numbers are written.
bool TermOutput::apply_text_option(const Option& option) {
  if (option.has_name("quoted")) {
    options_.quoted = option.get_boolean();
  } else if (option.has_name("character_escapes")) {
    options_.character_escapes = option.get_boolean();
  } else if (option.has_name("character_escapes_unicode")) {
    options_.unicode_escapes = option.get_boolean();
  } else if (option.has_name("quote_non_ascii")) {
    options_.quote_non_ascii = option.get_boolean();
  } else if (option.has_name("back_quotes")) {
    options_.string_quote = option.get_choice_index({"string", "codes", "chars"}) == 0 ? '`' : '"';
  } else if (option.has_name("float_format") || option.has_name("max_text") ||
             option.has_name("truncated")) {
    option.throw_unsupported("this option of later versions of SWI-Prolog is not supported");
  } else {
    return false;
  }
  return true;
}

// Returns false unless `option` controls the hooks that write subterms.
bool TermOutput::apply_hook_option(const Option& option) {
  if (option.has_name("portray") || option.has_name("portrayed")) {
    portray_ = option.get_boolean();
  } else if (option.has_name("portray_goal")) {
    if (!is_callable(option.get_value()))
      option.throw_invalid_value(expected(heap_, "callable", option.get_value()));
    has_portray_goal_ = true;
  } else if (option.has_name("$portrayed")) {
    // '$portray'/3 puts this last, once the hooks have run.
    read_variable_names(option, true);
    portray_ = has_portray_goal_ = false;
  } else if (option.has_name("blobs")) {
    // No term is a blob.
    option.get_choice_index({"default", "portray"});
  } else {
    return false;
  }
  return true;
}

void TermOutput::apply_option(const Option& option) {
  if (apply_text_option(option)) return;
  if (option.has_name("ignore_ops")) {
    options_.ignore_ops = option.get_boolean();
  } else if (option.has_name("numbervars")) {
    numbervars_ = option.get_boolean();
  } else if (option.has_name("variable_names")) {
    read_variable_names(option, false);
  } else if (option.has_name("max_depth")) {
    options_.max_depth = option.get_natural();
  } else if (option.has_name("priority")) {
    if (option.get_natural() > kMaxPriority) {
      option.throw_invalid_value(domain_error(heap_, "operator_priority", option.get_value()));
    }
    options_.priority = static_cast<int>(option.get_natural());
  } else if (option.has_name("spacing")) {
    options_.space_arguments = option.get_choice_index({"standard", "next_argument"}) == 1;
  } else if (option.has_name("dotlists") || option.has_name("no_lists")) {
    options_.dotlists = option.get_boolean();
  } else if (option.has_name("brace_terms")) {
    options_.braces = option.get_boolean();
  } else if (option.has_name("attributes")) {
    attributes_ = static_cast<AttributeStyle>(
        option.get_choice_index({"ignore", "dots", "write", "portray"}));
  } else if (option.has_name("partial")) {
    is_partial_ = option.get_boolean();
  } else if (option.has_name("module")) {
    // All modules share their operators and flags.
    option.get_atom_text();
  } else if (option.has_name("fullstop")) {
    full_stop_ = option.get_boolean();
  } else if (option.has_name("nl")) {
    new_line_ = option.get_boolean();
  } else if (option.has_name("cycles")) {
    allows_cycles_ = option.get_boolean();
  } else if (!apply_hook_option(option)) {
    option.handle_unknown();
  }
}

void TermOutput::read_variable_names(const Option& option, bool allows_any_name) {
  const ListShape shape = list_shape(heap_, option.get_value());
  if (is_var(shape.end)) throw instantiation_error(heap_);
  if (shape.end != kNil) option.throw_invalid_value(type_error(heap_, "list", option.get_value()));
  for (const Cell pair : read_list(heap_, option.get_value())) {
    if (is_var(pair)) throw instantiation_error(heap_);
    if (!heap_.has_functor(pair, functor("="_atom, 2))) {
      option.throw_invalid_value(type_error(heap_, "variable_assignment", pair));
    }
    const Cell name = heap_.arg(pair, 0);
    if (is_var(name)) throw instantiation_error(heap_);
    if (!is_atom(name)) option.throw_invalid_value(type_error(heap_, "atom", name));
    const std::string_view text = heap_.atom_text(name);
    if (!allows_any_name && !options_.iso && !is_variable_name(heap_, text)) {
      throw domain_error(heap_, "variable_name", name);
    }
    reservation_.add(kBytesPerName + text.size());
    variable_names_.try_emplace(heap_.arg(pair, 1), text);
  }
}

bool TermOutput::needs_portray() const {
  if (has_portray_goal_) return true;
  if (!portray_) return false;
  if (find_stored_flag(request_.layer().settings(), heap_, "portray_text") == "true"_atom)
    return true;
  const Cell name = heap_.symbols().find("portray");
  return name != kNoCell && request_.layer().find(functor(name, 1)) != nullptr;
}

// Assigns A, B, ... to the variables that occur more than once in `term`, and _ to singletons.
void TermOutput::assign_letter_names(Cell term) {
  const Buffer<Cell> variables = term_variables(heap_, term);
  reservation_.add(kBytesPerName * variables.size());
  if (variables.empty()) return;
  // Count by writing the term, which visits a shared subterm once for each path to it.
  std::unordered_map<Cell, std::size_t> occurrences;
  WriteOptions counting_options = options_;
  counting_options.name_variable = [&](Cell var) {
    ++occurrences[var];
    return "_";
  };
  std::string unused;
  write_term(heap_, request_.operators(), term, counting_options, unused);
  std::uint64_t number = 0;
  for (const Cell var : variables) {
    if (occurrences[var] == 1) {
      variable_names_[var] += '_';
    } else {
      append_variable_name(variable_names_[var], number++);
    }
  }
}

std::string_view TermOutput::name_variable(Cell var) {
  const auto found = variable_names_.find(var);
  const std::string_view name = found == variable_names_.end() ? std::string_view() : found->second;
  if (attributes_ == AttributeStyle::Ignore || !is_attvar(var)) return name;
  if (attributes_ != AttributeStyle::Dots) {
    const Cell style = heap_.atom(attributes_ == AttributeStyle::Write ? "write" : "portray");
    throw make_unsupported_error(
        heap_, "write_option", heap_.make("attributes", {style}),
        "attributes cannot be written: use copy_term/3 to get their goals");
  }
  attributed_name_ = name.empty() ? "_" + std::to_string(index_of(var)) : std::string(name);
  return attributed_name_ += "{...}";
}

void TermOutput::append(Cell term, std::string& out, std::size_t max_bytes) {
  options_.max_bytes = max_bytes;
  options_.numbervars = numbervars_.value_or(options_.numbervars || portray_);
  if (is_partial_) {
    options_.preceding_code = preceding_code_;
    options_.operand = options_.priority != kMaxPriority && options_.priority != kArgumentPriority;
  }
  if (!allows_cycles_ && options_.max_depth == 0 && !is_acyclic(heap_, term)) {
    throw domain_error(heap_, "cyclic_term", term);
  }
  if (canonical_ && !options_.iso) assign_letter_names(term);
  if (!variable_names_.empty() || attributes_ != AttributeStyle::Ignore) {
    options_.name_variable = [this](Cell var) { return name_variable(var); };
  }
  write_term(heap_, request_.operators(), term, options_, out);
  if (full_stop_) {
    if (!out.empty() && class_of(out.back() & 0x7F) == CharClass::Symbol && out.back() > 0)
      out += ' ';
    out += new_line_ ? "." : ". ";
  }
  if (new_line_) out += '\n';
}

namespace {

Outcome write_to(const Request& request, const Stream& stream, TermOutput& output, Cell term,
                 std::string_view suffix = "") {
  output.set_destination(&stream);
  write_produced(request, stream, [&](std::string& text, std::size_t max_bytes) {
    output.append(term, text, max_bytes);
    text += suffix;
  });
  return Outcome::Yes;
}

Outcome portray_to(Request& request, const Stream& stream, Cell term, Cell options) {
  Heap& heap = request.heap();
  return request.call(
      make_internal_goal(heap, "$portray", {stream_term(heap, stream.id), term, options}));
}

template <WriteStyle kStyle, bool kNewLine = false>
Outcome write(Request& request) {
  const StreamArguments arguments(request, 1);
  const Stream& stream = arguments.get_output();
  TermOutput output(request, kStyle);
  if (kStyle == WriteStyle::Print && output.needs_portray()) {
    Heap& heap = request.heap();
    return portray_to(
        request, stream, arguments[0],
        flag_value(request.layer().settings(), heap, heap.atom("print_write_options")));
  }
  return write_to(request, stream, output, arguments[0], kNewLine ? "\n" : "");
}

Outcome write_with_options(Request& request) {
  const StreamArguments arguments(request, 2);
  const Stream& stream = arguments.get_output();
  TermOutput output(request, WriteStyle::Plain);
  output.read_options(arguments[1]);
  if (output.needs_portray()) return portray_to(request, stream, arguments[0], arguments[1]);
  return write_to(request, stream, output, arguments[0]);
}

// '$term_text'(Term, Options, String): quoted, unless the options say otherwise. Fails if a hook
// has to run.
Outcome unify_term_text(Request& request) {
  TermOutput output(request, WriteStyle::Plain);
  Heap& heap = request.heap();
  output.read_options(heap.make_pair(heap.make("quoted", {"true"_atom}), request[1]));
  if (output.needs_portray()) return Outcome::No;
  std::string text;
  output.append(request[0], text, MemoryAccount::kUnlimited);
  return request.unify(2, heap.make_string(text));
}

}  // namespace

void add_term_output(Library& library) {
  const auto declare_writer = [&](const char* name, const char* summary, const Library::Run& run) {
    declare_with_stream(library, name, 1, summary, run, Purity::Writes);
  };
  library.topic("Writing terms", Protection::Iso);
  declare_writer("write", "@Term: With operators, and without quotes.", write<WriteStyle::Write>);
  declare_writer("writeq", "@Term: With the quotes that reading it back needs.",
                 write<WriteStyle::Quoted>);
  declare_writer("write_canonical", "@Term: With quotes, and without operators.",
                 write<WriteStyle::Canonical>);
  declare_with_stream(library, "write_term", 2,
                      "@Term, +Options: With quoted, ignore_ops, numbervars, variable_names, "
                      "max_depth, priority, spacing, portray, portray_goal, partial, cycles, "
                      "fullstop, nl and more.",
                      write_with_options, Purity::Writes, true);

  library.topic("Writing terms", Protection::Internal);
  library.deterministic({"$term_text", 3}, "", unify_term_text);

  library.topic("Writing terms", Protection::System);
  declare_writer("writeln", "@Term: write/1 and a new line.", write<WriteStyle::Write, true>);
  declare_with_stream(library, "print", 1, "@Term: As writeq/1, but portray/1 may write any part.",
                      write<WriteStyle::Print>, Purity::Writes, true);

  library.topic("library(listing)", Protection::Library);
  library.clauses(embedded_prolog("builtins/io/listing.pl"));
}

}  // namespace resolvent
