#include "engine/library/builtins/text/text.hpp"

#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/syntax/writer.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// Scanning fewer characters than this is as fast as a lookup in a TextIndex.
constexpr std::size_t kMinIndexedSize = 128;

void append_list_elements(Heap& heap, Cell list, TextType type, bool iso, TextBuilder& out) {
  get_proper_list_length(heap, list);
  if (!iso && is_pair(list))
    type = get_single_char_code(heap, heap.head(list)) ? TextType::Chars : TextType::Codes;
  for (; list != kNil; list = heap.tail(list)) {
    const Cell element = heap.head(list);
    if (type == TextType::Codes) {
      out.append(read_code(heap, element, iso));
    } else if (const auto code = get_single_char_code(heap, element)) {
      out.append(*code);
    } else {
      throw expected(heap, "character", element);
    }
  }
}

}  // namespace

std::size_t Text::advance(std::size_t position, std::size_t count) const {
  const std::string_view text = view();
  if (count > text.size() - position) return std::string_view::npos;
  if (is_ascii()) return position + count;
  heap_->spend(count / kCellBytes);
  return skip_codes(text, position, count);
}

std::size_t Text::find_byte_offset(std::size_t index) const {
  if (index < kMinIndexedSize || is_ascii()) return advance(0, index);
  return heap_->get_text_index(cell_).find_byte_offset(view(), index);
}

std::size_t Text::count_non_ascii_length() const {
  return bytes() < kMinIndexedSize ? count_codes(view())
                                   : heap_->get_text_index(cell_).get_length();
}

void TextBuilder::grow(std::size_t bytes) {
  constexpr std::size_t kUnchargedBytes = 4096;
  bytes = std::max(bytes, 2 * text_.capacity());
  if (bytes > kUnchargedBytes) reservation_.set(bytes);
  afford_cells(heap_, bytes / kCellBytes / 2);
  text_.reserve(bytes);
}

Text read_atomic_text(Heap& heap, Cell term, std::string_view type, TextAccess access) {
  if (is_atom(term) || heap.is_string(term)) {
    const Text text(heap, term);
    if (access == TextAccess::Sequential) heap.spend(text.bytes() / kCellBytes);
    return text;
  }
  if (!heap.is_number(term)) throw expected(heap, type, term);
  std::string text;
  write_number(heap, term, text);
  return {heap, heap.make_string(text)};
}

Text read_any_text(Heap& heap, Cell term, std::string_view type, TextAccess access) {
  if (term == kNil) return {heap, ""_atom};
  if (!is_pair(term)) return read_atomic_text(heap, term, type, access);
  const Cell end = list_shape(heap, term).end;
  if (end != kNil && !is_var(end)) throw type_error(heap, type, term);
  TextBuilder text(heap);
  append_list_elements(heap, term, TextType::Codes, false, text);
  return {heap, heap.make_string(text.view())};
}

Text read_atom_like_text(const Request& request, std::size_t position, std::string_view type,
                         TextAccess access) {
  if (request.flags().iso()) return {request.heap(), request.atom(position)};
  return read_atomic_text(request.heap(), request[position], type, access);
}

void append_list(const Request& request, Cell list, TextType type, TextBuilder& out) {
  Heap& heap = request.heap();
  if (heap.is_string(list)) {
    out.append(heap.box_text(list));
  } else {
    append_list_elements(heap, list, type, request.flags().iso(), out);
  }
}

std::size_t find_text(Heap& heap, std::string_view text, std::string_view pattern,
                      std::size_t from) {
  const void* found =
      memmem(text.data() + from, text.size() - from, pattern.data(), pattern.size());
  const std::size_t position =
      found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
  heap.spend((std::min(position, text.size()) - from + pattern.size()) / kCellBytes);
  return position;
}

char32_t read_code(Heap& heap, Cell term, bool iso) {
  if (is_small_int(term) && is_code_point(small_int_value(term))) return small_int_value(term);
  if (!iso) throw expected(heap, "character_code", term);
  throw heap.is_integer(term) ? representation_error(heap, "character_code")
                              : expected(heap, "integer", term);
}

Cell make_character(Heap& heap, char32_t code) {
  if (code < kAsciiAtoms) return atom_with_id(code);
  std::string text;
  append_wide(text, code);
  return heap.atom(text);
}

Cell make_text(Heap& heap, TextType type, std::string_view text) {
  if (type == TextType::String) return heap.make_string(text);
  if (type == TextType::Atom) {
    heap.spend(text.size() / kCellBytes);
    return heap.atom(text);
  }
  // Allocating the list may move the heap, and `text` may point into it.
  TextBuilder copy(heap);
  copy.append(text);
  std::size_t position = 0;
  return build_list(heap, count_codes(text), [&](std::size_t) {
    const char32_t code = next_code(copy.view(), position);
    return type == TextType::Codes ? small_int(code) : make_character(heap, code);
  });
}

Outcome unify_text(const Request& request, std::size_t position, TextType type,
                   std::string_view text) {
  Heap& heap = request.heap();
  const Cell term = request[position];
  if (is_var(term)) return request.unify(position, make_text(heap, type, text));
  return answer(read_atomic_text(heap, term, "atomic").view() == text);
}

}  // namespace resolvent
