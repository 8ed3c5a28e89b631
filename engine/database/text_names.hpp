// The names that arrived as untrusted text, such as the JSON string "inf", and that arithmetic
// would otherwise evaluate. Such a name is an ordinary atom everywhere else.
//
// A set of them is a DataStore: Store::TextNames for those in a layer's clauses and data, and one
// in each query for its bindings and replies. A set only grows.
#pragma once

#include "engine/database/layer.hpp"

namespace resolvent {

// Adds the names that arithmetic could derive from `text`, an atom or a string: its character, and
// the function that it names, also after trimming and case conversion. If `filter` is not null,
// adds only names that are in `filter`.
void add_text_name(DataStore& names, Heap& heap, const Layer& layer, Cell text,
                   const DataStore* filter = nullptr);

// Adds all of `source`, whose atoms belong to `source_symbols`.
void merge_text_names(DataStore& names, Heap& heap, const DataStore& source,
                      const Symbols& source_symbols);

// For a layer from release 0.1.0, which did not record text names: treats as text every atom and
// string in a dynamic fact that has no source line.
void infer_text_names(Layer& layer);

// `text` is an atom, or a string of one character.
bool has_text_name(const DataStore& names, const Heap& heap, Cell text);

// Whether `names` contains the name of a function, and not only characters.
inline bool has_function_names(const DataStore& names) { return names.find(kNil) != nullptr; }

}  // namespace resolvent
