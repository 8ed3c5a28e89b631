#include "engine/term/text_index.hpp"

#include "engine/term/heap.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kTextBlockBytes = 128;

}  // namespace

TextIndex::TextIndex(Heap& heap, std::string_view text)
    : character_counts_(heap.account()), node_charge_(heap.account()) {
  constexpr std::size_t kMapNodeOverhead = 64;
  node_charge_.set(sizeof(TextIndex) + kMapNodeOverhead);
  character_counts_.reserve(text.size() / kTextBlockBytes + 2);
  character_counts_.push_back(0);
  for (std::size_t offset = 0; offset < text.size(); offset += kTextBlockBytes) {
    heap.spend(kTextBlockBytes / kCellBytes);
    character_counts_.push_back(get_length() + count_codes(text.substr(offset, kTextBlockBytes)));
  }
}

std::size_t TextIndex::find_byte_offset(std::string_view text, std::size_t index) const {
  if (index >= get_length()) return index == get_length() ? text.size() : std::string_view::npos;
  const std::size_t* count = std::ranges::upper_bound(character_counts_, index) - 1;
  return skip_codes(text, (count - character_counts_.begin()) * kTextBlockBytes, index - *count);
}

const TextIndex& TextIndexCache::get_index(Heap& heap, Cell text) {
  if (!is_atom(text)) {
    return string_indexes_.try_emplace(text, heap, heap.box_text(text)).first->second;
  }
  const std::uint32_t sweep_count = heap.symbols().get_sweep_count();
  if (std::exchange(sweep_count_, sweep_count) != sweep_count) atom_indexes_.clear();
  return atom_indexes_.try_emplace(text, heap, heap.atom_text(text)).first->second;
}

void TextIndexCache::erase_strings_from(std::size_t first_cell) {
  string_indexes_.erase(string_indexes_.lower_bound(pointer_to(first_cell, Tag::Box)),
                        string_indexes_.end());
}

}  // namespace resolvent
