#include "engine/syntax/characters.hpp"

#include <utf8proc.h>

namespace resolvent {

CharClass classify_non_ascii(char32_t code) {
  switch (utf8proc_category(static_cast<utf8proc_int32_t>(code))) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT: return CharClass::Upper;
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL: return CharClass::Lower;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_PC: return CharClass::Mark;
    case UTF8PROC_CATEGORY_NO: return CharClass::Solo;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP: return CharClass::Layout;
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CS:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_CN: return CharClass::Other;
    default: return CharClass::Symbol;
  }
}

bool needs_quotes(Heap& heap, std::string_view text) {
  if (text.empty()) return true;
  std::size_t position = 0;
  switch (next_class(text, position)) {
    case CharClass::Lower: return find_name_end(heap, text, position) != text.size();
    case CharClass::Symbol:
      return find_class_run_end(heap, text, position, CharClass::Symbol) != text.size() ||
             text == "." || text.starts_with("/*");
    case CharClass::Solo: return position != text.size();
    default: return text != "[]" && text != "{}";
  }
}

bool is_variable_name(Heap& heap, std::string_view text) {
  std::size_t position = 0;
  return !text.empty() && next_class(text, position) == CharClass::Upper &&
         find_name_end(heap, text, position) == text.size();
}

}  // namespace resolvent
