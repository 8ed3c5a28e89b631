// The source positions of one term's subterms and comments, for the options of read_term/2.
#pragma once

#include <span>
#include <string_view>

#include "engine/term/heap.hpp"

namespace resolvent {

// The lexer and the parser report byte offsets; the results are character indexes. Position terms
// are built on the heap. Not thread-safe.
class SourceLayout {
 public:
  enum class Shape : std::uint8_t { Compound, Parentheses, Braces, List, ListWithTail };
  struct Comment {
    std::size_t character_index;
    std::string_view text;
  };

  // `first_character_index` is the index of the text's first character.
  SourceLayout(Heap& heap, std::size_t first_character_index)
      : heap_(heap),
        character_index_(first_character_index),
        finished_(heap.account()),
        unfinished_(heap.account()),
        comments_(heap.account()) {}

  // Call once, before any other method. `text` outlives this object.
  void start_text(std::string_view text);

  // An atom, a number, a variable or a quoted text.
  void add_leaf(std::size_t start, std::size_t end);
  // Starts a term whose first token, which is its name if it has one, has this range.
  void open_term(std::size_t start, std::size_t end);
  // Starts a term whose first operand is the last finished term. The range is the operator's.
  void open_operation(std::size_t start, std::size_t end);
  void close_term(Shape shape, std::size_t end);
  // Ignores a comment that is reported again, as lookahead does.
  void add_comment(std::size_t start, std::size_t end);

  // The value of subterm_positions/1, after a term has been read without a syntax error.
  Cell get_positions() const { return finished_.back(); }
  // In text order. Line comments that start consecutive lines continue the one before them.
  std::span<const Comment> get_comments() const { return {comments_.data(), comments_.size()}; }

 private:
  struct UnfinishedTerm {
    Cell start;
    Cell name_start;
    Cell name_end;
    std::size_t first_subterm;  // an index into finished_
  };

  std::size_t seek_offset(std::size_t offset);
  Cell make_index(std::size_t offset);

  Heap& heap_;
  std::string_view text_;
  // The current position in `text_`, in bytes and in characters.
  std::size_t offset_ = 0;
  std::size_t character_index_;
  Buffer<Cell> finished_;
  Buffer<UnfinishedTerm> unfinished_;
  Buffer<Comment> comments_;
  std::size_t last_comment_end_ = 0;
};

}  // namespace resolvent
