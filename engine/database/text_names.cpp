// A set's keys are atoms; the codes of strings of one character; and [], for has_function_names.
#include "engine/database/text_names.hpp"

#include <algorithm>

#include "engine/database/clause_cursor.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kMaxFoldedNameBytes = 24;

Cell make_character_key(const Heap& heap, Cell text) {
  if (is_atom(text)) return text;
  std::size_t offset = 0;
  return small_int(next_code(heap.box_text(text), offset));
}

// The existing atom that `text` becomes when trimmed and in lower case, or kNoCell.
Cell find_folded_atom(const Heap& heap, Cell text, std::string_view characters) {
  constexpr std::string_view kBlanks = " \t\n\v\f\r";
  const std::size_t first = characters.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return kNoCell;
  const std::string_view trimmed =
      characters.substr(first, characters.find_last_not_of(kBlanks) + 1 - first);
  if (trimmed.size() > kMaxFoldedNameBytes) return kNoCell;
  std::array<char, kMaxFoldedNameBytes> buffer{};
  std::ranges::transform(trimmed, buffer.begin(), [](char character) {
    return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                                : character;
  });
  const std::string_view folded(buffer.data(), trimmed.size());
  return is_atom(text) && folded == characters ? kNoCell : heap.symbols().find(folded);
}

void insert_text_key(DataStore& names, Heap& heap, Cell key) {
  if (names.find(key) == nullptr) names.set(heap, key, "true"_atom);
}

}  // namespace

void add_text_name(DataStore& names, Heap& heap, const Layer& layer, Cell text,
                   const DataStore* filter) {
  const auto is_accepted = [filter](Cell key) {
    return filter == nullptr || filter->find(key) != nullptr;
  };
  const std::string_view characters = is_atom(text) ? heap.atom_text(text) : heap.box_text(text);
  const bool is_character = characters.size() <= sizeof(char32_t) && count_codes(characters) == 1;
  for (const Cell name : {text, find_folded_atom(heap, text, characters)}) {
    if (!is_atom(name) || layer.find_function(functor(name, 0)) == nullptr) continue;
    if (!is_accepted(name)) continue;
    insert_text_key(names, heap, name);
    insert_text_key(names, heap, kNil);
  }
  if (is_character && is_accepted(make_character_key(heap, text))) {
    insert_text_key(names, heap, make_character_key(heap, text));
  }
}

void merge_text_names(DataStore& names, Heap& heap, const DataStore& source,
                      const Symbols& source_symbols) {
  if (names == source) return;
  for (const Cell key : source.keys(heap.account())) {
    insert_text_key(names, heap, is_atom(key) ? heap.atom(source_symbols.text(key)) : key);
  }
}

void infer_text_names(Layer& layer) {
  Heap heap(layer.symbols(), layer.account());
  DataStore& names = layer.settings().store(Store::TextNames);
  layer.for_each_own_predicate([&](const Predicate& predicate) {
    if (!predicate.properties().dynamic || predicate.clauses() == nullptr) return;
    for_each_clause(*predicate.clauses(), [&](ClauseRef clause) {
      if (!clause.is_fact() || clause.line() != 0) return;
      const Heap::Mark mark = heap.mark();
      Subterms walk(heap, heap.arg(clause.load(heap, predicate.functor()), 0));
      walk.next();  // the head itself
      for (Cell term = walk.next(); term != kNoCell; term = walk.next()) {
        if (is_atom(term) || heap.is_string(term)) add_text_name(names, heap, layer, term);
      }
      heap.undo(mark);
    });
  });
}

bool has_text_name(const DataStore& names, const Heap& heap, Cell text) {
  return text != kNil && names.find(make_character_key(heap, text)) != nullptr;
}

}  // namespace resolvent
