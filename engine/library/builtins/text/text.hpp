// Conversion between terms and text. These objects borrow a Heap, and only the thread that runs its
// machine may use them.
#pragma once

#include <string>

#include "engine/machine/library.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {

enum class TextType : std::uint8_t { Atom, String, Codes, Chars };

// A reference to an atom or a string. Numbers and lists are first converted to a heap string.
class Text {
 public:
  Text(Heap& heap, Cell atom_or_string) : heap_(&heap), cell_(atom_or_string) {}

  Cell cell() const { return cell_; }
  // Valid until the heap allocates.
  std::string_view view() const {
    return is_atom(cell_) ? heap_->atom_text(cell_) : heap_->box_text(cell_);
  }
  std::size_t bytes() const { return view().size(); }
  bool is_ascii() const {
    return is_atom(cell_) ? heap_->symbols().length(cell_) == bytes()
                          : (bits((*heap_)[index_of(cell_)]) & kWideString) == 0;
  }
  // In characters.
  std::size_t length() const {
    if (is_atom(cell_)) return heap_->symbols().length(cell_);
    return is_ascii() ? bytes() : count_non_ascii_length();
  }
  // Returns the byte offset `count` characters after byte offset `position`, or npos if that is
  // past the end.
  std::size_t advance(std::size_t position, std::size_t count) const;
  // The byte offset of the character at `index`, counted from 0, or npos beyond the end. It takes
  // amortised logarithmic time.
  std::size_t find_byte_offset(std::size_t index) const;

 private:
  std::size_t count_non_ascii_length() const;

  Heap* heap_;
  Cell cell_;
};

// A growable UTF-8 buffer. A large buffer is charged to the heap's memory account.
class TextBuilder {
 public:
  explicit TextBuilder(Heap& heap) : heap_(heap), reservation_(heap.account()) {}

  void append(char32_t code) {
    heap_.spend(1);
    ensure_capacity(sizeof code);
    append_code(text_, code);
  }
  void append(std::string_view text) {
    heap_.spend(1 + text.size() / kCellBytes);
    ensure_capacity(text.size());
    text_ += text;
  }
  std::string_view view() const { return text_; }

 private:
  void ensure_capacity(std::size_t bytes) {
    if (text_.size() + bytes > text_.capacity()) [[unlikely]] {
      grow(text_.size() + bytes);
    }
  }
  void grow(std::size_t bytes);

  Heap& heap_;
  std::string text_;
  Charge reservation_;
};

// The caller's access pattern. For Sequential, the cost of one pass over the text is reported to
// Heap::spend in advance; for Random, the caller reports the cost of its reads.
enum class TextAccess : std::uint8_t { Sequential, Random };

// These take a dereferenced `term`, and throw a type error that names `type` if it is not accepted.
// Accepts an atom, a string or a number.
Text read_atomic_text(Heap& heap, Cell term, std::string_view type,
                      TextAccess access = TextAccess::Sequential);
// Also accepts a list of codes or characters; [] is the empty list.
Text read_any_text(Heap& heap, Cell term, std::string_view type = "text",
                   TextAccess access = TextAccess::Sequential);
// Accepts an atom, or any atomic term unless the flag `iso` is set.
Text read_atom_like_text(const Request& request, std::size_t position,
                         std::string_view type = "atom",
                         TextAccess access = TextAccess::Sequential);

// Appends `list`, a string or a list of codes or characters, to `out`. Under `iso`, a list's
// elements must match `type`.
void append_list(const Request& request, Cell list, TextType type, TextBuilder& out);

// Returns the byte offset of the first occurrence of `pattern` at or after `from`, or npos. Takes
// linear time in the worst case.
std::size_t find_text(Heap& heap, std::string_view text, std::string_view pattern,
                      std::size_t from);

// Returns the code point of `term` if it is a single-character atom.
inline std::optional<char32_t> get_single_char_code(const Heap& heap, Cell term) {
  if (!is_atom(term)) return std::nullopt;
  if (atom_id(term) < kAsciiAtoms) return atom_id(term);
  if (heap.symbols().length(term) != 1) return std::nullopt;
  std::size_t position = 0;
  return next_code(heap.atom_text(term), position);
}
// Throws unless the term is a character code.
char32_t read_code(Heap& heap, Cell term, bool iso);
Cell make_character(Heap& heap, char32_t code);

// `text` may be a view into the heap.
Cell make_text(Heap& heap, TextType type, std::string_view text);
// Binds the argument at `position` to `text` if it is unbound; otherwise compares its text with
// `text`. `text` must not point into the heap.
Outcome unify_text(const Request& request, std::size_t position, TextType type,
                   std::string_view text);

}  // namespace resolvent
