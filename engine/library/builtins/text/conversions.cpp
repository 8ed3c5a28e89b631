// Conversions between atoms, strings, numbers, and lists of codes or characters.
#include "engine/library/builtins/text/text.hpp"
#include "engine/syntax/reader.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Unifies the second argument with `text` as a list of `type`. Unless `iso` is set, that argument
// may also be the other kind of list, or a string.
Outcome unify_list(const Request& request, Text text, TextType type) {
  Heap& heap = request.heap();
  const Cell list = request[1];
  if (is_var(list) || !is_ground(heap, list)) {
    if (!is_var(list)) request.check_partial_list(1);
    return request.unify(1, make_text(heap, type, text.view()));
  }
  TextBuilder actual(heap);
  append_list(request, list, type, actual);
  return answer(actual.view() == text.view());
}

Library::Run make_text_list_conversion(TextType text_type, TextType list_type) {
  return [text_type, list_type](Request& request) {
    Heap& heap = request.heap();
    if (!is_var(request[0])) {
      return unify_list(request,
                        text_type == TextType::Atom ? read_atom_like_text(request, 0)
                                                    : read_any_text(heap, request[0]),
                        list_type);
    }
    TextBuilder text(heap);
    append_list(request, request[1], list_type, text);
    return request.unify(0, make_text(heap, text_type, text.view()));
  };
}

Cell parse_number_text(const Request& request, std::string_view text, Layout layout) {
  return parse_number(request.heap(), text, request.flags().syntax, layout);
}

Text read_number_as_text(const Request& request, std::size_t position) {
  const Cell term = request[position];
  if (!request.heap().is_number(term)) throw expected(request.heap(), "number", term);
  return read_atomic_text(request.heap(), term, "number");
}

Library::Run make_number_list_conversion(TextType list_type) {
  return [list_type](Request& request) {
    Heap& heap = request.heap();
    if (!is_var(request[0])) {
      if (!heap.is_number(request[0])) throw type_error(heap, "number", request[0]);
      if (!is_ground(heap, request[1]))
        return unify_list(request, read_number_as_text(request, 0), list_type);
    }
    TextBuilder text(heap);
    append_list(request, request[1], list_type, text);
    const Cell number = parse_number_text(request, text.view(), Layout::Leading);
    if (number == kNoCell) return request.raise(syntax_error(heap, "illegal_number").ball);
    return request.unify(0, number);
  };
}

// Fails if the text is not a number.
Outcome unify_number(const Request& request, std::size_t position, Text source) {
  TextBuilder text(request.heap());
  text.append(source.view());
  const Cell number = parse_number_text(request, text.view(), Layout::None);
  return number == kNoCell ? Outcome::No : request.unify(position, number);
}

Outcome atom_number(Request& request) {
  Heap& heap = request.heap();
  const Cell atom = request[0];
  if (is_var(atom)) return request.unify(0, heap.atom(read_number_as_text(request, 1).view()));
  if (!is_atom(atom) && !heap.is_string(atom)) throw type_error(heap, "atom", atom);
  return unify_number(request, 1, {heap, atom});
}

Outcome number_string(Request& request) {
  if (is_var(request[1])) return request.unify(1, read_number_as_text(request, 0).cell());
  if (!is_var(request[0])) read_number_as_text(request, 0);
  if (is_atomic(request[1]) && request[1] != kNil && !request.heap().is_string(request[1])) {
    throw type_error(request.heap(), "list", request[1]);
  }
  return unify_number(request, 0, read_any_text(request.heap(), request[1], "list"));
}

Outcome name(Request& request) {
  Heap& heap = request.heap();
  if (!is_var(request[0]))
    return unify_list(request, read_atomic_text(heap, request[0], "atomic"), TextType::Codes);
  TextBuilder text(heap);
  append_list(request, request[1], TextType::Codes, text);
  const Cell number = parse_number_text(request, text.view(), Layout::None);
  return request.unify(0, number != kNoCell ? number : heap.atom(text.view()));
}

Outcome convert_atom_string(const Request& request, std::size_t atom_index,
                            std::size_t string_index) {
  Heap& heap = request.heap();
  if (is_var(request[atom_index])) {
    return request.unify(atom_index,
                         make_text(heap, TextType::Atom,
                                   read_any_text(heap, request[string_index], "string").view()));
  }
  const Text text = request[atom_index] == kNil ? Text(heap, kNil)
                                                : read_any_text(heap, request[atom_index], "atom");
  if (is_var(request[string_index]))
    return request.unify(string_index, heap.make_string(text.view()));
  const Text actual = read_any_text(heap, request[string_index], "string");
  return answer(actual.view() == text.view());
}

Outcome text_to_string(Request& request) {
  Heap& heap = request.heap();
  if (heap.is_number(request[0])) throw type_error(heap, "text", request[0]);
  const Text text = read_any_text(heap, request[0]);
  if (is_var(request[1])) return request.unify(1, heap.make_string(text.view()));
  const Text actual = read_any_text(heap, request[1]);
  return answer(actual.view() == text.view());
}

Outcome char_code(Request& request) {
  Heap& heap = request.heap();
  const auto character = get_single_char_code(heap, request[0]);
  if (!character && !is_var(request[0])) throw type_error(heap, "character", request[0]);
  if (character && is_var(request[1])) return request.unify(1, small_int(*character));
  if (!heap.is_integer(request[1])) throw expected(heap, "integer", request[1]);
  return request.unify(0, make_character(heap, read_code(heap, request[1], request.flags().iso())));
}

Outcome unify_length(const Request& request, Text text) {
  Heap& heap = request.heap();
  const Cell length = request[1];
  if (!is_var(length) && !heap.is_integer(length)) throw type_error(heap, "integer", length);
  if (is_small_int(length) && request.flags().iso()) request.natural(1);
  return request.unify(1, small_int(static_cast<std::int64_t>(text.length())));
}

Outcome string_length(Request& request) {
  return unify_length(request,
                      read_any_text(request.heap(), request[0], "text", TextAccess::Random));
}

Outcome atom_length(Request& request) {
  if (!is_atom(request[0]) && !request.flags().iso()) return string_length(request);
  return unify_length(request, read_atom_like_text(request, 0, "atom", TextAccess::Random));
}

}  // namespace

void add_text_conversions(Library& library) {
  using enum TextType;
  library.topic("Atoms and strings", Protection::Iso);
  library.deterministic({"atom_length", 2}, "+Atom, ?Length: Counts characters.", atom_length);
  library.deterministic({"atom_chars", 2}, "?Atom, ?Chars: An atom and its characters.",
                        make_text_list_conversion(Atom, Chars));
  library.deterministic({"atom_codes", 2}, "?Atom, ?Codes: An atom and its codes.",
                        make_text_list_conversion(Atom, Codes));
  library.deterministic({"number_chars", 2}, "?Number, ?Chars: A number and its characters.",
                        make_number_list_conversion(Chars));
  library.deterministic({"number_codes", 2}, "?Number, ?Codes: A number and its codes.",
                        make_number_list_conversion(Codes));
  library.deterministic({"char_code", 2}, "?Char, ?Code: A character and its code.", char_code);

  library.topic("Atoms and strings", Protection::System);
  library.deterministic({"string_length", 2}, "+Text, ?Length: Counts characters.", string_length);
  library.deterministic({"string_chars", 2}, "?String, ?Chars: A string and its characters.",
                        make_text_list_conversion(String, Chars));
  library.deterministic({"string_codes", 2}, "?String, ?Codes: A string and its codes.",
                        make_text_list_conversion(String, Codes));
  library.deterministic(
      {"atom_number", 2},
      "?Atom, ?Number: An atom and the number that it spells; fails if it spells none.",
      atom_number);
  library.deterministic({"number_string", 2},
                        "?Number, ?String: A number and its text; fails if that is not a number.",
                        number_string);
  library.deterministic({"name", 2}, "?Atomic, ?Codes: A number or an atom, and its codes.", name);
  library.deterministic({"atom_string", 2},
                        "?Atom, ?String: An atom and the string of the same text.",
                        [](Request& request) { return convert_atom_string(request, 0, 1); });
  library.deterministic({"string_to_atom", 2}, "?String, ?Atom: atom_string/2 the other way round.",
                        [](Request& request) { return convert_atom_string(request, 1, 0); });
  library.deterministic({"text_to_string", 2},
                        "+Text, -String: The string of an atom, a string or a list.",
                        text_to_string);
}

}  // namespace resolvent
