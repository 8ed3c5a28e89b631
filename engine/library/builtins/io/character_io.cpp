// Reading and writing characters, bytes and lines.
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/io/unread_text.hpp"
#include "engine/library/builtins/lists/list_builder.hpp"

namespace resolvent {
namespace {

enum class Unit : std::uint8_t { Char, Code, Byte };

constexpr Cell kEndCode = small_int(-1);

constexpr Content get_content_type(Unit unit) {
  return unit == Unit::Byte ? Content::Bytes : Content::Text;
}

bool is_byte(Cell term) {
  return is_small_int(term) && small_int_value(term) >= 0 && small_int_value(term) <= 0xFF;
}

void check_input_unit(Heap& heap, Unit unit, Cell term) {
  if (is_var(term) || term == (unit == Unit::Char ? "end_of_file"_atom : kEndCode)) return;
  if (unit == Unit::Char && !get_single_char_code(heap, term))
    throw type_error(heap, "in_character", term);
  if (unit == Unit::Byte && !is_byte(term)) throw type_error(heap, "in_byte", term);
  if (unit != Unit::Code) return;
  if (!heap.is_integer(term)) throw type_error(heap, "integer", term);
  if (!is_small_int(term) || !is_code_point(small_int_value(term))) {
    throw representation_error(heap, "in_character_code");
  }
}

template <Unit kUnit, bool kConsumes>
Outcome get_unit(Request& request) {
  Heap& heap = request.heap();
  const StreamArguments arguments(request, 1);
  if (request.flags().iso()) check_input_unit(heap, kUnit, arguments[0]);
  const UnreadText input(request, arguments.get_input(get_content_type(kUnit)),
                         get_content_type(kUnit));
  const std::string_view text = input.get_view();
  Cell result = kUnit == Unit::Char ? "end_of_file"_atom : kEndCode;
  std::size_t bytes = 0;
  if (!text.empty()) {
    const char32_t code = next_code(text, bytes);
    result = kUnit == Unit::Char ? make_character(heap, code) : small_int(code);
  }
  if (kConsumes) input.consume(bytes, text.empty());
  return arguments.unify(0, result);
}

// Unless `iso` is set, a character and its code are interchangeable.
char32_t read_output_code(const Request& request, Unit unit, Cell term) {
  Heap& heap = request.heap();
  const bool iso = request.flags().iso();
  if (const auto code = get_single_char_code(heap, term); code && (unit == Unit::Char || !iso))
    return *code;
  if (unit == Unit::Code || (!iso && is_small_int(term))) return read_code(heap, term, iso);
  throw expected(heap, "character", term);
}

template <Unit kUnit>
Outcome put_unit(Request& request) {
  const StreamArguments arguments(request, 1);
  std::string text;
  if (kUnit == Unit::Byte) {
    if (!is_byte(arguments[0])) throw expected(request.heap(), "byte", arguments[0]);
    append_code(text, small_int_value(arguments[0]));
  } else {
    append_code(text, read_output_code(request, kUnit, arguments[0]));
  }
  request.emit(effect::WriteChannel{arguments.get_output(get_content_type(kUnit)).id, text,
                                    kUnit == Unit::Byte});
  return Outcome::Yes;
}

Outcome write_newline(Request& request) {
  request.emit(effect::WriteChannel{StreamArguments(request, 0).get_output().id, "\n"});
  return Outcome::Yes;
}

Outcome tab(Request& request) {
  constexpr std::string_view kSpaces = "                                ";
  Heap& heap = request.heap();
  const StreamArguments arguments(request, 1);
  const StreamId id = arguments.get_output().id;
  const Cell count = request.evaluate(arguments[0]);
  if (!heap.is_integer(count)) throw type_error(heap, "integer_expression", arguments[0]);
  for (std::int64_t remaining = read_integer(heap, count); remaining > 0;
       remaining -= std::ssize(kSpaces)) {
    request.emit(effect::WriteChannel{id, kSpaces.substr(0, remaining)});
  }
  return Outcome::Yes;
}

// Returns up to `count` characters of `input`, without consuming them.
std::string_view peek_characters(Heap& heap, UnreadText& input, Cell count) {
  std::size_t bytes = 0;
  for (std::size_t remaining = read_natural(heap, count); remaining > 0; --remaining) {
    if (bytes == input.get_view().size() && !input.extend()) break;
    heap.spend(1);
    next_code(input.get_view(), bytes);
  }
  return input.get_view().substr(0, bytes);
}

std::string_view peek_all(UnreadText& input) {
  for (bool has_more = !input.get_view().empty(); has_more;) has_more = input.extend();
  return input.get_view();
}

Outcome peek_string(Request& request) {
  Heap& heap = request.heap();
  const StreamArguments arguments(request, 2);
  UnreadText input(request, arguments.get_input());
  return arguments.unify(1, heap.make_string(peek_characters(heap, input, arguments[0])));
}

Outcome read_string(Request& request) {
  Heap& heap = request.heap();
  const StreamArguments arguments(request, 2);
  UnreadText input(request, arguments.get_input());
  const std::string_view text =
      is_var(arguments[0]) ? peek_all(input) : peek_characters(heap, input, arguments[0]);
  const Cell string = heap.make_string(text);
  input.consume(text.size());
  if (is_var(arguments[0]))
    arguments.unify(0, small_int(static_cast<std::int64_t>(count_codes(text))));
  return arguments.unify(1, string);
}

// read_string(Stream, Separators, Padding, Separator, String).
Outcome read_field(Request& request) {
  Heap& heap = request.heap();
  const StreamArguments arguments(request, 4);
  UnreadText input(request, arguments.get_input());
  const Text separators = read_any_text(heap, arguments[0]);
  const Text padding = read_any_text(heap, arguments[1]);
  std::size_t offset = 0;
  std::size_t field_begin = 0;
  std::size_t field_end = 0;  // past the last character that is not padding
  Cell separator = kEndCode;
  while (offset < input.get_view().size() || (offset != 0 && input.extend())) {
    const std::string_view text = input.get_view();
    const std::size_t start = offset;
    const char32_t code = next_code(text, offset);
    const std::string_view character = text.substr(start, offset - start);
    heap.spend(1 + (padding.bytes() + separators.bytes()) / kCellBytes);
    const bool is_padding = padding.view().contains(character);
    if (is_padding && field_begin == start) {
      field_begin = field_end = offset;
    } else if (separators.view().contains(character)) {
      separator = small_int(code);
      break;
    } else if (!is_padding) {
      field_end = offset;
    }
  }
  const Cell string =
      heap.make_string(input.get_view().substr(field_begin, field_end - field_begin));
  input.consume(offset);
  return answer(arguments.unify(2, separator) == Outcome::Yes &&
                arguments.unify(3, string) == Outcome::Yes);
}

template <TextType kType>
Outcome read_line(Request& request) {
  const StreamArguments arguments(request, 1);
  UnreadText input(request, arguments.get_input());
  while (input.is_partial() && !input.get_view().contains('\n')) input.decode_more();
  const std::string_view text = input.get_view();
  std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t bytes = std::min(line.size() + 1, text.size());
  if constexpr (kType == TextType::String) {
    // As in SWI-Prolog, a string has all leading and trailing CRs removed; a code list, only the CR
    // of a CRLF.
    line.remove_prefix(std::min(line.find_first_not_of('\r'), line.size()));
    line = line.substr(0, line.find_last_not_of('\r') + 1);
  } else if (line.ends_with('\r') && bytes > line.size()) {
    line.remove_suffix(1);
  }
  const Cell result = text.empty() ? "end_of_file"_atom : make_text(request.heap(), kType, line);
  input.consume(bytes, text.empty());
  return arguments.unify(0, result);
}

// Reads all buffered input. Waits for input only if none is buffered.
template <Unit kUnit>
Outcome read_pending(Request& request) {
  Heap& heap = request.heap();
  const StreamArguments arguments(request, 2);
  const Stream& stream = arguments.get_input(Content::Any);
  UnreadText input(request, stream, stream.settings.binary ? Content::Bytes : Content::Text);
  while (input.is_partial()) input.decode_more();
  const std::string_view text = input.get_view();
  if (text.empty())
    return arguments.unify(0, kNil) == Outcome::Yes ? arguments.unify(1, kNil) : Outcome::No;
  std::size_t offset = 0;
  const auto decode_next_item = [&](std::size_t) {
    const char32_t code = next_code(text, offset);
    return kUnit == Unit::Char ? make_character(heap, code) : small_int(code);
  };
  const Cell list = build_list(heap, count_codes(text), decode_next_item, arguments[1]);
  input.consume(text.size());
  return arguments.unify(0, list);
}

Outcome fill_buffer(Request& request) {
  StreamArguments(request, 0).get_input(Content::Any);
  return Outcome::Yes;
}

}  // namespace

void add_character_io(Library& library) {
  const auto declare_reader = [&](const char* name, const char* summary, const Library::Run& run) {
    declare_with_stream(library, name, 1, summary, run, Purity::Changes);
  };
  const auto declare_writer = [&](const char* name, const char* summary, const Library::Run& run) {
    declare_with_stream(library, name, 1, summary, run, Purity::Writes);
  };
  library.topic("Character input and output", Protection::Iso);
  declare_reader("get_char", "?Char: Reads a character, or end_of_file.",
                 get_unit<Unit::Char, true>);
  declare_reader("get_code", "?Code: Reads a character's code, or -1.", get_unit<Unit::Code, true>);
  declare_reader("get_byte", "?Byte: Reads a byte, or -1.", get_unit<Unit::Byte, true>);
  declare_reader("peek_char", "?Char: What get_char/1 would read.", get_unit<Unit::Char, false>);
  declare_reader("peek_code", "?Code: What get_code/1 would read.", get_unit<Unit::Code, false>);
  declare_reader("peek_byte", "?Byte: What get_byte/1 would read.", get_unit<Unit::Byte, false>);
  declare_writer("put_char", "+Char: Writes a character.", put_unit<Unit::Char>);
  declare_writer("put_code", "+Code: Writes the character with that code.", put_unit<Unit::Code>);
  declare_writer("put_byte", "+Byte: Writes a byte.", put_unit<Unit::Byte>);
  declare_with_stream(library, "nl", 0, "Ends the line.", write_newline, Purity::Writes);

  library.topic("Character input and output", Protection::System);
  declare_writer("tab", "+Expression: Writes that many spaces.", tab);
  library.deterministic({"peek_string", 3}, "+Stream, +Length, -String: What would be read next.",
                        peek_string, Purity::Changes);
  library.deterministic({"read_string", 3},
                        "+Stream, ?Length, -String: Reads that many characters, or all.",
                        read_string, Purity::Changes);
  library.deterministic({"read_string", 5},
                        "+Stream, +Separators, +Padding, -Separator, -String: Reads one field.",
                        read_field, Purity::Changes);
  library.deterministic(
      {"read_pending_codes", 3},
      "+Stream, -Codes, ?Tail: Reads all that has arrived; both are [] at the end.",
      read_pending<Unit::Code>, Purity::Changes);
  library.deterministic({"read_pending_chars", 3},
                        "+Stream, -Chars, ?Tail: The same, as characters.",
                        read_pending<Unit::Char>, Purity::Changes);
  library.deterministic({"fill_buffer", 1}, "+Stream: Waits until there is input, or it has ended.",
                        fill_buffer, Purity::Changes);

  library.topic("library(readutil)", Protection::Library);
  library.deterministic({"read_line_to_string", 2}, "+Stream, -String: A line, or end_of_file.",
                        read_line<TextType::String>, Purity::Changes);
  library.deterministic({"read_line_to_codes", 2}, "+Stream, -Codes: A line, or end_of_file.",
                        read_line<TextType::Codes>, Purity::Changes);
  library.clauses(embedded_prolog("builtins/io/readutil.pl"));
}

}  // namespace resolvent
