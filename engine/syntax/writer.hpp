// Terms to text.
#pragma once

#include <functional>
#include <string>

#include "engine/syntax/operators.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// The options of write_term/2.
struct WriteOptions {
  // Selects the ISO output where it differs from SWI-Prolog's.
  bool iso = false;
  bool quoted = false;
  bool ignore_ops = false;
  bool numbervars = false;
  // Writes lists as '.'(Head, Tail).
  bool dotlists = false;
  // Writes {}(X) as {X}.
  bool braces = true;
  // spacing(next_argument).
  bool space_arguments = false;
  // Whether an atom that is an operator gets brackets even when it is the whole term.
  bool operand = false;
  // These four apply to quoted text. `unicode_escapes` selects \uXXXX rather than \xXX\ .
  bool character_escapes = true;
  bool unicode_escapes = false;
  char string_quote = '"';
  // A character above this is escaped, and an atom that has one is quoted.
  char32_t max_code = U'\U0010FFFF';
  // Quotes an atom that has a character above U+00FF.
  bool quote_non_ascii = false;
  // The var_prefix flag: an atom that starts with a capital letter needs no quotes.
  bool var_prefix = false;
  // The last character of earlier output. A space separates the first token from it if necessary.
  char32_t preceding_code = ' ';
  int priority = kMaxPriority;
  // Zero for no limit.
  std::size_t max_depth = 0;
  // Returns the name of an unbound variable, valid until the next call; empty for the default, such
  // as _12. It must leave the heap's work stack unchanged.
  std::function<std::string_view(Cell)> name_variable;
  // If `out` would exceed this size, it is truncated and LimitReached{Limit::Output} is thrown.
  std::size_t max_bytes = MemoryAccount::kUnlimited;
};

// Appends `term` to `out`. A cyclic term is written as @(Template, Substitutions). May allocate on
// the heap, and throws LimitReached if the text would exceed the limit of the heap's account.
void write_term(Heap& heap, const Operators& operators, Cell term, const WriteOptions& options,
                std::string& out);

// Formats `term` for a message: like writeq/1, but truncated with "..." if it is long.
std::string show_term(Heap& heap, const Operators& operators, Cell term);

// Appends `number` to `out`. A float is written as the shortest text that reads back as the same
// float.
void write_number(Heap& heap, Cell number, std::string& out);

}  // namespace resolvent
