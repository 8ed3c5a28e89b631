#include "engine/library/builtins/io/source_decoding.hpp"

#include "engine/syntax/reader.hpp"

namespace resolvent {
namespace {

struct EncodingDirective {
  TextEncoding encoding;
  // The offset that follows its full stop.
  std::size_t end;
};

// The argument of `:- encoding(Name)`, or kNoCell unless the term has that form with an atom.
Cell match_encoding_directive(Heap& heap, Cell term) {
  if (!heap.has_functor(term, functor(":-"_atom, 1))) return kNoCell;
  const Cell goal = heap.arg(term, 0);
  const bool matches =
      heap.has_functor(goal, functor(heap.atom("encoding"), 1)) && is_atom(heap.arg(goal, 0));
  return matches ? heap.arg(goal, 0) : kNoCell;
}

// The first directive in `text` that selects an encoding other than `current`.
std::optional<EncodingDirective> find_encoding_change(const Request& request, std::string_view text,
                                                      TextEncoding current) {
  Heap& heap = request.heap();
  const std::size_t last_mention = text.rfind("encoding");
  if (last_mention == std::string_view::npos) return std::nullopt;
  Reader reader(heap, request.operators(), request.flags().syntax, text);
  while (reader.position().offset <= last_mention) {
    const Heap::Mark mark = heap.mark();
    const bool is_term = reader.read() == ReadStatus::Term;
    const Cell name = is_term ? match_encoding_directive(heap, heap.deref(reader.term())) : kNoCell;
    heap.undo(mark);
    const TextEncoding encoding = name == kNoCell ? current : read_encoding(heap, name);
    if (encoding != current) return EncodingDirective{encoding, reader.position().offset};
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const SourceFile> decode_source(const Request& request, std::string_view bytes,
                                                TextEncoding encoding) {
  Heap& heap = request.heap();
  std::size_t start = 0;
  if (const std::optional<TextEncoding> bom_encoding = detect_byte_order_mark(bytes)) {
    encoding = *bom_encoding;
    start = get_byte_order_mark(encoding).size();
  }
  TextBuilder source(heap);
  for (;;) {
    TextBuilder segment(heap);
    std::size_t end = start;
    while (const std::optional<char32_t> code = decode_character(encoding, bytes, end)) {
      segment.append(*code);
    }
    const std::optional<EncodingDirective> change =
        find_encoding_change(request, segment.view(), encoding);
    if (!change) {
      if (end < bytes.size()) throw make_malformed_text_error(heap, encoding, end);
      source.append(segment.view());
      return make_source(heap.account(), std::string(source.view()));
    }
    const std::string_view prefix = segment.view().substr(0, change->end);
    source.append(prefix);
    for (std::size_t remaining = count_codes(prefix); remaining > 0; --remaining) {
      decode_character(encoding, bytes, start);
    }
    encoding = change->encoding;
  }
}

}  // namespace resolvent
