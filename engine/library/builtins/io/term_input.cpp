// Reading terms from streams and from text.
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/io/unread_text.hpp"
#include "engine/syntax/reader.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// One read, with the options of read_term/2.
class TermInput {
 public:
  TermInput(Request& request, Cell options)
      : request_(request), heap_(request.heap()), flags_(request.flags().syntax) {
    for_each_option(request, options, "read_option",
                    [&](const Option& option) { apply_option(option); });
  }

  Outcome read_from_stream(const Stream& stream, Cell result) {
    std::optional<Outcome> outcome;
    while (!outcome) outcome = read_next_term(stream, result);
    return *outcome;
  }

  Outcome read_from_text(Cell term, Cell result) {
    // The reader allocates on the heap, which may move a string, so copy the text.
    TextBuilder text(heap_);
    text.append(read_any_text(heap_, term).view());
    Reader reader(heap_, request_.operators(), flags_, text.view(), {}, FinalDot::Optional);
    ReadStatus status = read_with_layout(reader, 0);
    if (status == ReadStatus::Fault && syntax_error_action_ == SyntaxErrorAction::Skip) {
      warn_of_syntax_error(reader);
      status = ReadStatus::EndOfText;
    }
    compute_positions({}, text.view(), reader);
    return unify_results(reader, status, result);
  }

 private:
  enum class SyntaxErrorAction : std::uint8_t { Raise, Fail, Quiet, Skip };
  enum class OutputOption : std::uint8_t {
    Variables,
    Names,
    Singletons,
    Position,
    SubtermPositions,
    Comments,
    QuasiQuotations,
  };

  // Returns nullopt after skipping a term that has a syntax error.
  std::optional<Outcome> read_next_term(const Stream& stream, Cell result) {
    const StreamPosition start_position = stream.position;
    UnreadText input(request_, stream);
    for (;;) {
      const std::string_view text = input.get_view();
      Reader reader(heap_, request_.operators(), flags_, text,
                    {0, start_position.line, start_position.column + 1});
      const ReadStatus status = read_with_layout(reader, start_position.characters);
      // A complete term leaves at least the newline after its full stop unread.
      const bool is_at_end = reader.position().offset == text.size();
      if (input.is_partial() && (is_at_end || has_unclosed_quote(reader, status))) {
        input.decode_more();
        continue;
      }
      if (status != ReadStatus::Term && !text.empty() && is_at_end && await_full_stop(input))
        continue;
      compute_positions(start_position, text, reader);
      if (has_output_option(OutputOption::Position))
        start_ = input.get_position_after(reader.start().offset);
      input.consume(reader.position().offset, status == ReadStatus::EndOfText);
      if (status != ReadStatus::Fault || syntax_error_action_ != SyntaxErrorAction::Skip) {
        return unify_results(reader, status, result);
      }
      warn_of_syntax_error(reader);
      return std::nullopt;
    }
  }

  // After an unclosed quote the reader stops before the end of its text, although the quote may
  // close in input that is not yet decoded.
  bool has_unclosed_quote(const Reader& reader, ReadStatus status) const {
    return status == ReadStatus::Fault &&
           heap_.has_functor(reader.fault().kind, functor(heap_.atom("end_of_file_in_quoted"), 1));
  }

  // Requests input until it contains a '.' or ends. Returns whether any input arrived.
  static bool await_full_stop(UnreadText& input) {
    const std::size_t old_size = input.get_view().size();
    for (std::size_t scanned_size = old_size; input.extend();
         scanned_size = input.get_view().size()) {
      if (input.get_view().find('.', scanned_size) != std::string_view::npos) break;
    }
    return input.get_view().size() > old_size;
  }

  bool has_output_option(OutputOption output_option) const {
    return std::ranges::contains(output_options_, output_option,
                                 &std::pair<OutputOption, Cell>::first);
  }

  ReadStatus read_with_layout(Reader& reader, std::size_t first_character_index) {
    if (has_output_option(OutputOption::SubtermPositions) ||
        has_output_option(OutputOption::Comments)) {
      reader.record_layout(source_layout_.emplace(heap_, first_character_index));
    }
    return reader.read();
  }

  // Finds the positions of the term and its comments in `text`, which starts at `position`.
  void compute_positions(StreamPosition position, std::string_view text, const Reader& reader) {
    if (output_options_.empty()) return;
    start_ = position;
    start_.advance(text.substr(0, reader.start().offset));
    if (!source_layout_) return;
    Buffer<Cell> comments(heap_.account());
    for (const SourceLayout::Comment& comment : source_layout_->get_comments()) {
      std::size_t end = 0;
      for (std::size_t index = position.characters; index < comment.character_index; ++index) {
        next_code(text, end);
      }
      heap_.spend(end);
      position.advance(text.substr(0, end));
      text.remove_prefix(end);
      comments.push_back(heap_.make(
          "-"_atom, {make_position_term(heap_, position), heap_.make_string(comment.text)}));
    }
    comments_ = heap_.make_list(comments);
  }

  void apply_option(const Option& option) {
    const auto read_quote_mode = [&] {
      return static_cast<DoubleQuotes>(
          option.get_choice_index({"codes", "chars", "atom", "string"}));
    };
    if (option.has_name("variables")) {
      output_options_.emplace_back(OutputOption::Variables, option.get_value());
    } else if (option.has_name("variable_names")) {
      output_options_.emplace_back(OutputOption::Names, option.get_value());
    } else if (option.has_name("singletons")) {
      warns_of_singletons_ = option.get_value() == heap_.atom("warning");
      if (!warns_of_singletons_)
        output_options_.emplace_back(OutputOption::Singletons, option.get_value());
    } else if (option.has_name("term_position")) {
      output_options_.emplace_back(OutputOption::Position, option.get_value());
    } else if (option.has_name("subterm_positions")) {
      output_options_.emplace_back(OutputOption::SubtermPositions, option.get_value());
    } else if (option.has_name("comments")) {
      output_options_.emplace_back(OutputOption::Comments, option.get_value());
    } else if (option.has_name("quasi_quotations")) {
      output_options_.emplace_back(OutputOption::QuasiQuotations, option.get_value());
    } else if (option.has_name("var_prefix")) {
      flags_.var_prefix = option.get_boolean();
    } else if (option.has_name("cycles")) {
      restores_cycles_ = option.get_boolean();
    } else if (option.has_name("dotlists")) {
      // The list functor is '.', so .(Head, Tail) is a list in any case.
      option.get_boolean();
    } else if (option.has_name("module")) {
      // All modules share their operators and flags.
      option.get_atom_text();
    } else if (option.has_name("syntax_errors")) {
      syntax_error_action_ = static_cast<SyntaxErrorAction>(
          option.get_choice_index({"error", "fail", "quiet", "dec10"}));
    } else if (option.has_name("double_quotes")) {
      flags_.double_quotes = read_quote_mode();
    } else if (option.has_name("back_quotes")) {
      flags_.back_quotes = read_quote_mode();
    } else if (option.has_name("character_escapes")) {
      flags_.character_escapes = option.get_boolean();
    } else {
      option.handle_unknown();
    }
  }

  static std::string format_syntax_error(const SyntaxFault& error) {
    return "line " + std::to_string(error.position.line) + ", column " +
           std::to_string(error.position.column) + ": " + error.message;
  }

  void warn_of_syntax_error(const Reader& reader) const {
    request_.emit(effect::Warn{"Syntax error: " + format_syntax_error(reader.fault())});
  }

  // Returns the Template of @(Template, Substitutions), after unifying each Variable = Value.
  // Returns any other term as it is, and kNoCell if a unification fails.
  Cell restore_cycles(Cell term) {
    if (!heap_.has_functor(term, functor("@"_atom, 2))) return term;
    for (const Cell equation : read_list(heap_, heap_.arg(term, 1))) {
      if (!heap_.has_functor(equation, functor("="_atom, 2)))
        throw expected(heap_, "equal", equation);
      if (!unify(heap_, heap_.arg(equation, 0), heap_.arg(equation, 1))) return kNoCell;
    }
    return heap_.arg(term, 0);
  }

  Outcome unify_results(const Reader& reader, ReadStatus status, Cell result) {
    if (status == ReadStatus::Fault) {
      if (syntax_error_action_ == SyntaxErrorAction::Fail) warn_of_syntax_error(reader);
      if (syntax_error_action_ == SyntaxErrorAction::Fail ||
          syntax_error_action_ == SyntaxErrorAction::Quiet)
        return Outcome::No;
      const Cell formal = heap_.make("syntax_error", {reader.fault().kind});
      return request_.raise(iso_error(heap_, formal, format_syntax_error(reader.fault())).ball);
    }
    Cell term = status == ReadStatus::Term ? heap_.deref(reader.term()) : "end_of_file"_atom;
    if (warns_of_singletons_) {
      const std::string warning = describe_singletons(reader.variables());
      if (!warning.empty()) request_.emit(effect::Warn{warning});
    }
    if (restores_cycles_) term = restore_cycles(term);
    if (term == kNoCell) return Outcome::No;
    // Compute all output options before unification binds the term's variables.
    Cell expected_terms = result;
    Cell actual_terms = term;
    for (const auto& [output_option, value] : output_options_) {
      expected_terms = heap_.make_pair(expected_terms, value);
      actual_terms =
          heap_.make_pair(actual_terms, make_option_value(output_option, reader, status, term));
    }
    return answer(unify(heap_, expected_terms, actual_terms));
  }

  Cell make_subterm_positions(ReadStatus status) const {
    if (status == ReadStatus::Term && source_layout_) return source_layout_->get_positions();
    constexpr std::int64_t kEndOfFileLength = std::string_view("end_of_file").size();
    const auto start = static_cast<std::int64_t>(start_.characters);
    return heap_.make("-"_atom, {small_int(start), small_int(start + kEndOfFileLength)});
  }

  Cell make_option_value(OutputOption output_option, const Reader& reader, ReadStatus status,
                         Cell term) {
    if (output_option == OutputOption::SubtermPositions) return make_subterm_positions(status);
    if (output_option == OutputOption::Comments) return comments_;
    // A quasi quotation is a syntax error, so a term that was read has none.
    if (output_option == OutputOption::QuasiQuotations) return kNil;
    if (output_option == OutputOption::Position) return make_position_term(heap_, start_);
    if (output_option == OutputOption::Variables)
      return heap_.make_list(term_variables(heap_, term));
    Buffer<Cell> pairs(heap_.account());
    for (const NamedVariable& variable : reader.variables()) {
      if (output_option == OutputOption::Singletons && variable.occurrences > 1) continue;
      pairs.push_back(heap_.make("="_atom, {heap_.atom(variable.name), variable.var}));
    }
    return heap_.make_list(pairs);
  }

  Request& request_;
  Heap& heap_;
  SyntaxFlags flags_;
  SyntaxErrorAction syntax_error_action_ = SyntaxErrorAction::Raise;
  std::vector<std::pair<OutputOption, Cell>> output_options_;
  bool warns_of_singletons_ = false;
  bool restores_cycles_ = false;
  std::optional<SourceLayout> source_layout_;
  StreamPosition start_;
  Cell comments_ = kNil;
};

Outcome read(Request& request) {
  const StreamArguments arguments(request, 1);
  return TermInput(request, kNil).read_from_stream(arguments.get_input(), arguments[0]);
}

Outcome read_term(Request& request) {
  const StreamArguments arguments(request, 2);
  TermInput input(request, arguments[1]);
  return input.read_from_stream(arguments.get_input(), arguments[0]);
}

Outcome read_term_from_atom(Request& request) {
  return TermInput(request, request[2]).read_from_text(request[0], request[1]);
}

}  // namespace

void add_term_input(Library& library) {
  library.topic("Reading terms", Protection::Iso);
  declare_with_stream(library, "read", 1, "?Term: Reads a term and its full stop, or end_of_file.",
                      read, Purity::Changes);
  declare_with_stream(
      library, "read_term", 2,
      "?Term, +Options: With variables, variable_names, singletons, term_position, "
      "subterm_positions, comments, syntax_errors, var_prefix, cycles or double_quotes.",
      read_term, Purity::Changes);

  library.topic("Reading terms", Protection::System);
  library.deterministic({"read_term_from_atom", 3},
                        "+Text, ?Term, +Options: Reads the first term; it needs no full stop.",
                        read_term_from_atom, Purity::Writes);
  library.clauses(embedded_prolog("builtins/io/term_text.pl"));

  // For options that add no warning, so that parallel branches need not wait.
  library.topic("Reading terms", Protection::Internal);
  library.deterministic({"$text_to_term", 3}, "", read_term_from_atom);
}

}  // namespace resolvent
