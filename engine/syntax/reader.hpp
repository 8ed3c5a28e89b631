// Text to terms.
#pragma once

#include "engine/syntax/operators.hpp"
#include "engine/syntax/options.hpp"
#include "engine/syntax/source_layout.hpp"
#include "engine/syntax/syntax_error.hpp"
#include "engine/syntax/variable_table.hpp"

namespace resolvent {

enum class ReadStatus : std::uint8_t { Term, EndOfText, Fault };

// Whether the last term of a text must end in a dot.
enum class FinalDot : std::uint8_t { Required, Optional };

// Constructing a reader allocates nothing, so one may be created for each term. `text` is valid
// UTF-8 and does not point into the heap. `heap`, `text`, `operators` and `flags` must outlive the
// reader. Not thread-safe.
class Reader {
 public:
  // At offset 0 of line 1, column 1, a byte-order mark is skipped, and so is a #! line if the final
  // dot is required. That may throw LimitReached.
  Reader(Heap& heap, const Operators& operators, const SyntaxFlags& flags, std::string_view text,
         TextPosition from = {}, FinalDot final_dot = FinalDot::Required);

  // Makes the next read fill `source_layout`.
  void record_layout(SourceLayout& source_layout) { source_layout_ = &source_layout; }

  // Reads up to the next end token, even after a syntax error. Throws only LimitReached.
  ReadStatus read();
  // Reads a text that must be exactly one term, such as a goal. An empty text is a syntax error.
  ReadStatus read_whole();

  // The results of the last read, valid until the next read.
  Cell term() const { return term_; }
  // Every variable but `_`, in order of first occurrence. A singleton has one occurrence.
  std::span<const NamedVariable> variables() const { return variables_.all(); }
  const SyntaxFault& fault() const { return error_; }
  // The position of the first token.
  TextPosition start() const { return start_; }
  // Where the next read begins.
  TextPosition position() const { return position_; }

 private:
  ReadStatus read_from(std::string_view text, bool reads_whole_text);
  ReadStatus read_converted(bool reads_whole_text);

  Heap& heap_;
  const Operators& operators_;
  const SyntaxFlags& flags_;
  std::string_view text_;
  FinalDot final_dot_;
  TextPosition position_;
  TextPosition start_;
  Cell term_ = kNoCell;
  VariableTable variables_;
  SyntaxFault error_;
  SourceLayout* source_layout_ = nullptr;
  // One term's text after character conversion.
  Buffer<char> converted_;
};

// Whether white space and comments may come before a number.
enum class Layout : std::uint8_t { None, Leading };

// Returns kNoCell unless all of `text` is a number with an optional sign. `text` must not point
// into the heap.
Cell parse_number(Heap& heap, std::string_view text, const SyntaxFlags& flags, Layout layout);

}  // namespace resolvent
