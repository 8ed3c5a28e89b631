// Joining texts, and splitting them at separators.
#include <bitset>

#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/library/builtins/text/text.hpp"
#include "engine/term/bitmap.hpp"

namespace resolvent {
namespace {

// Enumerates the splits of the third argument into a prefix and a suffix. The retry state holds its
// text and the byte offset of the next split.
Outcome unify_next_split(Request& request, TextType type, Text full_text) {
  Heap& heap = request.heap();
  const std::size_t split_offset =
      request.is_first_call() ? 0 : small_int_value(request.state()[1]);
  const bool is_last = split_offset == full_text.bytes();
  if (!is_last) {
    request.state()[0] = full_text.cell();
    request.state()[1] = small_int(static_cast<std::int64_t>(full_text.advance(split_offset, 1)));
  }
  Outcome outcome =
      request.unify(0, make_text(heap, type, full_text.view().substr(0, split_offset)));
  if (outcome == Outcome::Yes)
    outcome = request.unify(1, make_text(heap, type, full_text.view().substr(split_offset)));
  return is_last ? outcome : Request::more(outcome);
}

Outcome concatenate(Request& request, TextType type) {
  Heap& heap = request.heap();
  if (!request.is_first_call()) return unify_next_split(request, type, {heap, request.state()[0]});
  const auto read_argument = [&](std::size_t position) -> std::optional<Text> {
    if (is_var(request[position])) return std::nullopt;
    return type == TextType::Atom ? read_atom_like_text(request, position, "atomic")
                                  : read_atomic_text(heap, request[position], "atomic");
  };
  const std::optional<Text> prefix = read_argument(0);
  const std::optional<Text> suffix = read_argument(1);
  const std::optional<Text> full_text = read_argument(2);
  if (prefix && suffix) {
    TextBuilder joined(heap);
    joined.append(prefix->view());
    joined.append(suffix->view());
    return unify_text(request, 2, type, joined.view());
  }
  if (!full_text) throw instantiation_error(heap);
  if (!prefix && !suffix) return unify_next_split(request, type, *full_text);
  std::string_view remaining = full_text->view();
  heap.spend(remaining.size() / kCellBytes);
  if (prefix ? !remaining.starts_with(prefix->view()) : !remaining.ends_with(suffix->view()))
    return Outcome::No;
  remaining = prefix ? remaining.substr(prefix->bytes())
                     : remaining.substr(0, remaining.size() - suffix->bytes());
  return request.unify(prefix ? 1 : 0, make_text(heap, type, remaining));
}

bool has_unbound_element(Heap& heap, Cell list) {
  const Cell end = list_shape(heap, list).end;
  if (end != kNil) return is_var(end);
  while (list != kNil && !is_var(heap.head(list))) list = heap.tail(list);
  return list != kNil;
}

Outcome split_into_atoms(const Request& request, Text separator) {
  Heap& heap = request.heap();
  if (separator.bytes() == 0) throw domain_error(heap, "non_empty_atom", request[1]);
  const Text full_text = read_atomic_text(heap, request[2], "text");
  Buffer<Cell> fields(heap.account());
  for (std::size_t from = 0; from <= full_text.bytes();) {
    const std::size_t to =
        std::min(find_text(heap, full_text.view(), separator.view(), from), full_text.bytes());
    fields.push_back(heap.atom(full_text.view().substr(from, to - from)));
    heap.spend(1);
    from = to + separator.bytes();
  }
  return request.unify(0, heap.make_list(fields));
}

// The separator, if any, is the middle argument of three.
Outcome join_list(Request& request, TextType type) {
  Heap& heap = request.heap();
  const bool has_separator = request.arity() == 3;
  const Text separator = read_atomic_text(heap, has_separator ? request[1] : ""_atom, "text");
  const Cell list = request[0];
  if (has_separator && type == TextType::Atom && has_unbound_element(heap, list))
    return split_into_atoms(request, separator);
  get_proper_list_length(heap, list);
  TextBuilder joined(heap);
  for (Cell remaining = list; remaining != kNil; remaining = heap.tail(remaining)) {
    if (remaining != list) joined.append(separator.view());
    joined.append(read_atomic_text(heap, heap.head(remaining), "text").view());
  }
  return request.unify(request.arity() - 1, make_text(heap, type, joined.view()));
}

// The characters of a text, as a set.
class CharacterSet {
 public:
  CharacterSet(Heap& heap, Text text) : heap_(heap), wide_(heap.account()) {
    const std::string_view characters = text.view();
    for (std::size_t offset = 0; offset < characters.size(); heap.spend(1)) {
      const char32_t code = next_code(characters, offset);
      if (code < kAsciiAtoms) {
        ascii_.set(code);
      } else {
        wide_.extend(code + 1);
        wide_.test_and_set(code);
      }
    }
  }

  bool contains(char32_t code) const {
    heap_.spend(1);
    if (code < kAsciiAtoms) return ascii_[code];
    return code / Bitmap::kWordBits < wide_.words().size() && wide_.test(code);
  }

  bool contains_at(std::string_view text, std::size_t byte) const {
    return byte < text.size() && contains(next_code(text, byte));
  }

  // Returns the offset of the first character in [from, to) whose membership equals `is_member`, or
  // `to`.
  std::size_t find(std::string_view text, std::size_t from, std::size_t to, bool is_member) const {
    for (std::size_t next = from; from < to && contains(next_code(text, next)) != is_member;)
      from = next;
    return from;
  }
  // Returns the end of [from, to) after removing trailing characters that are in the set.
  std::size_t trim_end(std::string_view text, std::size_t from, std::size_t to) const {
    while (to > from) {
      std::size_t last = to - 1;
      while ((text[last] & 0xC0) == 0x80) --last;
      if (!contains_at(text, last)) break;
      to = last;
    }
    return to;
  }

 private:
  Heap& heap_;
  std::bitset<kAsciiAtoms> ascii_;
  Bitmap wide_;
};

Outcome split_string(Request& request) {
  Heap& heap = request.heap();
  if (heap.is_number(request[0])) throw type_error(heap, "text", request[0]);
  const Text full_text = read_any_text(heap, request[0]);
  const CharacterSet separators(heap, read_any_text(heap, request[1]));
  const CharacterSet padding(heap, read_any_text(heap, request[2]));
  const std::size_t end = padding.trim_end(full_text.view(), 0, full_text.bytes());
  WorkStack fields(heap);
  bool after_padding = true;
  for (std::size_t from = 0;;) {
    // A run of padding also skips separators that are padding, so they count as one separator.
    if (after_padding || !separators.contains_at(full_text.view(), from))
      from = padding.find(full_text.view(), from, end, false);
    const std::size_t to = separators.find(full_text.view(), from, end, true);
    after_padding = padding.contains_at(full_text.view(), to);
    fields.push(heap.make_string(
        full_text.view().substr(from, padding.trim_end(full_text.view(), from, to) - from)));
    if (to == end) break;
    from = full_text.advance(to, 1);
  }
  return request.unify(3, heap.make_list(fields.cells()));
}

}  // namespace

void add_concatenation(Library& library) {
  const auto bind_text_type = [](Outcome (*run)(Request&, TextType), TextType type) {
    return [run, type](Request& request) { return run(request, type); };
  };
  library.topic("Atoms and strings", Protection::Iso);
  library.lazy({"atom_concat", 3}, "?Front, ?Back, ?Whole: Joins two atoms, or cuts one in two.", 2,
               bind_text_type(concatenate, TextType::Atom));

  library.topic("Atoms and strings", Protection::System);
  library.lazy({"string_concat", 3}, "?Front, ?Back, ?Whole: atom_concat/3, giving strings.", 2,
               bind_text_type(concatenate, TextType::String));
  library.deterministic({"atomic_list_concat", 2},
                        "+List, -Atom: Joins atoms, strings and numbers.",
                        bind_text_type(join_list, TextType::Atom));
  library.deterministic(
      {"atomic_list_concat", 3},
      "?List, +Separator, ?Atom: Joins with a separator; splits at it if List is not known.",
      bind_text_type(join_list, TextType::Atom));
  library.deterministic({"atomics_to_string", 2},
                        "+List, -String: Joins atoms, strings and numbers into a string.",
                        bind_text_type(join_list, TextType::String));
  library.deterministic({"atomics_to_string", 3},
                        "+List, +Separator, -String: Joins into a string with a separator.",
                        bind_text_type(join_list, TextType::String));
  library.deterministic({"split_string", 4},
                        "+Text, +Separators, +Padding, -Fields: Splits at any separator, and "
                        "strips padding from each field.",
                        split_string);
}

}  // namespace resolvent
