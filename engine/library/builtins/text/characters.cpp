// Character classes, case conversion and white space normalisation.
#include <utf8proc.h>

#include "engine/library/builtins/text/text.hpp"
#include "engine/syntax/characters.hpp"

namespace resolvent {
namespace {

// A code point, or kEndOfFile.
using Code = std::int32_t;
constexpr Code kEndOfFile = -1;
constexpr Code kMaxCodePoint = 0x10FFFF;
constexpr Code kNoValue = -1;

bool is_ascii(Code code) { return code >= 0 && code < 0x80; }
bool is_in_range(Code code, Code low, Code high) { return code >= low && code <= high; }
bool is_in_categories(Code code, utf8proc_category_t low, utf8proc_category_t high) {
  return is_in_range(utf8proc_category(code), low, high);
}
bool is_one_of(Code code, std::string_view characters) {
  return is_ascii(code) && characters.contains(static_cast<char>(code));
}

Code to_lower(Code code) {
  if (code >= 0x80) return utf8proc_tolower(code);
  return is_in_range(code, 'A', 'Z') ? code + ('a' - 'A') : code;
}
Code to_upper(Code code) {
  // U+00DF (sharp s) has no single-character upper case in common use.
  if (code >= 0x80) return code == U'ß' ? code : utf8proc_toupper(code);
  return is_in_range(code, 'a', 'z') ? code - ('a' - 'A') : code;
}

bool is_digit(Code code) { return is_in_range(code, '0', '9'); }
bool is_upper(Code code) {
  return code < 0x80 ? is_in_range(code, 'A', 'Z')
                     : utf8proc_category(code) == UTF8PROC_CATEGORY_LU;
}
bool is_lower(Code code) {
  return code < 0x80 ? is_in_range(code, 'a', 'z')
                     : utf8proc_category(code) == UTF8PROC_CATEGORY_LL;
}
bool is_alpha(Code code) {
  if (code < 0x80) return is_lower(code) || is_upper(code);
  return is_in_categories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO) ||
         is_in_categories(code, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NL);
}
bool is_alnum(Code code) { return is_alpha(code) || is_digit(code); }
bool is_csym(Code code) { return is_alnum(code) || code == '_'; }
bool is_space(Code code) {
  if (code < 0x80) return code == ' ' || is_in_range(code, '\t', '\r');
  const bool no_break = code == 0xA0 || code == 0x2007 || code == 0x202F;
  return !no_break && is_in_categories(code, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}
bool is_control(Code code) {
  return is_in_range(code, 0, 0x1F) || is_in_range(code, 0x7F, 0x9F) ||
         is_in_range(code, 0x2028, 0x2029);
}
bool is_printable(Code code) {
  return code >= 0 && !is_control(code) && utf8proc_category(code) != UTF8PROC_CATEGORY_CN;
}
bool is_graphic(Code code) { return is_printable(code) && !is_space(code); }
bool is_symbol(Code code) {
  if (code < 0x80) return is_one_of(code, "#$&*+-./:<=>?@\\^~");
  return is_in_categories(code, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_SO);
}

Code get_digit_weight(Code code) { return is_digit(code) ? code - '0' : kNoValue; }
Code get_hex_weight(Code code) {
  return is_in_range(to_lower(code), 'a', 'f') ? to_lower(code) - 'a' + 10 : get_digit_weight(code);
}
// Unicode assigns each script's decimal digits ten consecutive code points, starting with zero.
Code get_decimal_weight(Code code) {
  Code previous = code;
  while (previous >= 0 && utf8proc_category(previous) == UTF8PROC_CATEGORY_ND) --previous;
  return previous == code ? kNoValue : (code - previous - 1) % 10;
}
Code get_closing_bracket(Code code) {
  return code == '(' ? ')' : is_one_of(code, "[{") ? code + 2 : kNoValue;
}
Code convert_upper_to_lower(Code code) { return is_upper(code) ? to_lower(code) : kNoValue; }
Code convert_lower_to_upper(Code code) { return is_lower(code) ? to_upper(code) : kNoValue; }

struct CharacterClass {
  std::string_view name;
  // A class without an argument has `test`. A class with an argument has `value`, which computes
  // the argument, and optionally `inverse`, which maps the argument back to the character.
  bool (*test)(Code) = nullptr;
  Code (*value)(Code) = nullptr;
  Code (*inverse)(Code) = nullptr;
  bool value_is_weight = false;
};

constexpr auto kClasses = std::to_array<CharacterClass>({
    {"alnum", is_alnum},
    {"alpha", is_alpha},
    {"csym", is_csym},
    {"csymf", [](Code code) { return is_alpha(code) || code == '_'; }},
    {"prolog_var_start", [](Code code) { return is_upper(code) || code == '_'; }},
    {"prolog_atom_start", [](Code code) { return is_alpha(code) && !is_upper(code); }},
    {"prolog_identifier_continue", is_csym},
    {"prolog_symbol", is_symbol},
    {"decimal", [](Code code) { return get_decimal_weight(code) != kNoValue; }},
    {"decimal", nullptr, get_decimal_weight, nullptr, true},
    {"ascii", is_ascii},
    {"white", [](Code code) { return is_one_of(code, " \t"); }},
    {"cntrl", is_control},
    {"digit", is_digit},
    {"print", is_printable},
    {"space", is_space},
    {"graph", is_graphic},
    {"lower", is_lower},
    {"upper", is_upper},
    {"punct", [](Code code) { return is_graphic(code) && !is_alnum(code); }},
    {"end_of_file", [](Code code) { return code == kEndOfFile; }},
    {"end_of_line", [](Code code) { return is_in_range(code, '\n', '\r'); }},
    {"newline", [](Code code) { return code == '\n'; }},
    {"period", [](Code code) { return is_one_of(code, ".!?"); }},
    {"quote", [](Code code) { return is_one_of(code, "'\"`"); }},
    {"lower", nullptr, convert_lower_to_upper, convert_upper_to_lower},
    {"upper", nullptr, convert_upper_to_lower, convert_lower_to_upper},
    {"to_lower", nullptr, to_upper, to_lower},
    {"to_upper", nullptr, to_lower, to_upper},
    {"paren", nullptr, get_closing_bracket},
    {"digit", nullptr, get_digit_weight,
     [](Code weight) { return is_in_range(weight, 0, 9) ? '0' + weight : kNoValue; }, true},
    {"xdigit", nullptr, get_hex_weight,
     [](Code weight) {
       return is_in_range(weight, 0, 15) ? Code{"0123456789abcdef"[weight]} : kNoValue;
     },
     true},
});

bool is_member(const CharacterClass& type, Code code) {
  return type.test != nullptr ? type.test(code)
                              : code != kEndOfFile && type.value(code) != kNoValue;
}

std::size_t find_class(Heap& heap, Cell type) {
  if (is_callable(type) && heap.arity_of(type) <= 1) {
    const std::string_view name = heap.atom_text(heap.functor_of(type));
    for (std::size_t i = 0; i < kClasses.size(); ++i) {
      if (kClasses[i].name == name && (kClasses[i].test != nullptr) == is_atom(type)) return i;
    }
  }
  throw type_error(heap, "char_type", type);
}

// A character, a code or a string of one character.
Code read_character(Heap& heap, Cell term) {
  if (const auto code = get_single_char_code(heap, term)) return static_cast<Code>(*code);
  if (is_small_int(term) &&
      (is_code_point(small_int_value(term)) || small_int_value(term) == kEndOfFile)) {
    return static_cast<Code>(small_int_value(term));
  }
  if (term == "end_of_file"_atom) return kEndOfFile;
  if (!heap.is_string(term) || Text(heap, term).length() != 1)
    throw type_error(heap, "character", term);
  std::size_t position = 0;
  return static_cast<Code>(next_code(heap.box_text(term), position));
}

// One call of char_type/2 or code_type/2.
class Classification {
 public:
  Classification(Request& request, TextType type)
      : request_(request), heap_(request.heap()), type_(type) {}

  Outcome unify_next() {
    const bool is_class_unbound = is_var(request_[1]);
    if (is_class_unbound) return unify_next_class(read_character(heap_, request_.bound(0)));
    const CharacterClass& type = kClasses[find_class(heap_, request_[1])];
    if (!is_var(request_[0])) {
      const Code code = read_character(heap_, request_[0]);
      return is_member(type, code) ? unify_value(type, code) : Outcome::No;
    }
    if (type.inverse == nullptr || is_var(heap_.arg(request_[1], 0)))
      return unify_next_member(type);
    const Code code = type.inverse(read_value(type));
    return code == kNoValue ? Outcome::No : request_.unify(0, make_character_term(code));
  }

 private:
  Cell make_character_term(Code code) const {
    if (type_ == TextType::Codes) return small_int(code);
    return code == kEndOfFile ? "end_of_file"_atom : make_character(heap_, code);
  }
  Cell make_value_term(const CharacterClass& type, Code code) const {
    return type.value_is_weight ? small_int(type.value(code))
                                : make_character_term(type.value(code));
  }
  Code read_value(const CharacterClass& type) const {
    const Cell value = heap_.arg(request_[1], 0);
    if (!type.value_is_weight) return read_character(heap_, value);
    return static_cast<Code>(
        std::clamp<std::int64_t>(read_integer(heap_, value), kNoValue, kMaxCodePoint));
  }
  Outcome unify_value(const CharacterClass& type, Code code) const {
    if (type.test != nullptr) return Outcome::Yes;
    const Cell value = heap_.arg(request_[1], 0);
    if (!is_var(value) && !type.value_is_weight) {
      const Code actual = read_value(type);
      return answer(actual == type.value(code) ||
                    (type.inverse != nullptr && type.inverse(actual) == code));
    }
    return answer(unify(heap_, value, make_value_term(type, code)));
  }

  // The retry state holds the last class index or code point that was tried.
  std::int64_t get_resume_index(std::int64_t first) const {
    return request_.is_first_call() ? first : small_int_value(request_.state()[0]) + 1;
  }

  Outcome unify_next_class(Code code) {
    for (std::int64_t index = get_resume_index(0); index < std::ssize(kClasses); ++index) {
      const CharacterClass& type = kClasses[index];
      if (!is_member(type, code)) continue;
      request_.state()[0] = small_int(index);
      const Cell name = heap_.atom(type.name);
      return Request::more(request_.unify(
          1, type.test != nullptr ? name : heap_.make(name, {make_value_term(type, code)})));
    }
    return Outcome::No;
  }

  Outcome unify_next_member(const CharacterClass& type) {
    for (auto code = static_cast<Code>(get_resume_index(kEndOfFile)); code <= kMaxCodePoint;
         ++code) {
      heap_.spend(1);
      if ((code != kEndOfFile && !is_code_point(code)) || !is_member(type, code)) continue;
      request_.state()[0] = small_int(code);
      const Outcome outcome = unify_value(type, code);
      return Request::more(outcome == Outcome::Yes ? request_.unify(0, make_character_term(code))
                                                   : outcome);
    }
    return Outcome::No;
  }

  Request& request_;
  Heap& heap_;
  TextType type_;
};

Library::Run make_case_conversion(TextType type, Code (*convert)(Code)) {
  return [type, convert](Request& request) {
    Heap& heap = request.heap();
    const std::string_view text = read_atomic_text(heap, request[0], "atomic").view();
    TextBuilder converted(heap);
    for (std::size_t offset = 0; offset < text.size();)
      converted.append(convert(static_cast<Code>(next_code(text, offset))));
    return unify_text(request, 1, type, converted.view());
  };
}

// '$normalize_space'(+Text, -String).
Outcome normalize_space(Request& request) {
  Heap& heap = request.heap();
  const std::string_view text = read_any_text(heap, request[0]).view();
  TextBuilder normalized(heap);
  bool follows_space = false;
  for (std::size_t offset = 0; offset < text.size();) {
    heap.spend(1);
    const char32_t code = next_code(text, offset);
    // Unlike the class `space`, this includes the no-break spaces.
    const bool space = class_of(code) == CharClass::Layout;
    if (!space && follows_space && !normalized.view().empty()) normalized.append(U' ');
    if (!space) normalized.append(code);
    follows_space = space;
  }
  return request.unify(1, heap.make_string(normalized.view()));
}

}  // namespace

void add_characters(Library& library) {
  using enum TextType;
  library.topic("Characters", Protection::System);
  library.lazy(
      {"char_type", 2},
      "?Char, ?Type: Char is of a class such as alpha, digit(Weight), space or upper(Lower).", 1,
      [](Request& request) { return Classification(request, Chars).unify_next(); });
  library.lazy({"code_type", 2}, "?Code, ?Type: char_type/2, giving codes.", 1,
               [](Request& request) { return Classification(request, Codes).unify_next(); });
  library.deterministic({"upcase_atom", 2}, "+Text, -Atom: The text in upper case.",
                        make_case_conversion(Atom, to_upper));
  library.deterministic({"downcase_atom", 2}, "+Text, -Atom: The text in lower case.",
                        make_case_conversion(Atom, to_lower));
  library.deterministic({"string_upper", 2}, "+Text, -String: The text in upper case.",
                        make_case_conversion(String, to_upper));
  library.deterministic({"string_lower", 2}, "+Text, -String: The text in lower case.",
                        make_case_conversion(String, to_lower));

  library.topic("Characters", Protection::Internal);
  library.deterministic({"$normalize_space", 2}, "", normalize_space);
}

}  // namespace resolvent
