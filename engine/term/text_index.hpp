// Random access by character index to UTF-8 text.
#pragma once

#include <map>
#include <string_view>

#include "engine/term/cell.hpp"
#include "engine/term/memory.hpp"

namespace resolvent {

class Heap;

// The number of characters before each fixed-size block of one text. It does not keep the text.
class TextIndex {
 public:
  // Charges the account of `heap` and polls its deadline. Throws LimitReached.
  TextIndex(Heap& heap, std::string_view text);

  // In characters.
  std::size_t get_length() const { return character_counts_.back(); }
  // The byte offset of the character at `index` in `text`, which is the indexed text. It is the
  // size of `text` for the length, and npos beyond that.
  std::size_t find_byte_offset(std::string_view text, std::size_t index) const;

 private:
  // One count for each block, and then the length.
  Buffer<std::size_t> character_counts_;
  Charge node_charge_;
};

// The indexes of one heap's texts. They survive backtracking and are not saved in snapshots. The
// heap owns the cache, and only the thread that uses the heap may call it.
class TextIndexCache {
 public:
  // `text` is an atom or a string of `heap`. Builds its index if there is none.
  const TextIndex& get_index(Heap& heap, Cell text);
  // Erases the indexes of the strings that start at or above the heap index `first_cell`.
  void erase_strings_from(std::size_t first_cell);

 private:
  std::map<Cell, TextIndex> string_indexes_;
  std::map<Cell, TextIndex> atom_indexes_;
  // Symbols::get_sweep_count() when atom_indexes_ was last valid.
  std::uint32_t sweep_count_ = 0;
};

}  // namespace resolvent
