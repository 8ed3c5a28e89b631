// Installs a Library into a layer, without running any goal.
#pragma once

#include "engine/machine/library.hpp"

namespace resolvent {

// Installs `loaded.library`, and records its definitions in `loaded`, even if it throws. An error
// in the library is a PrologError whose message gives the topic and the line.
//
// A text may hold clauses, grammar rules, => rules, and the directives op/3, dynamic/1,
// discontiguous/1 and multifile/1. In the built-in layer:
// - A predicate is Protection::Internal unless its text has a line "%! name(Args): Summary.".
// - Two texts may not define one predicate, unless it is multifile.
// - After :- module(Name, Operators), the text has those operators, and so has a program that
//   calls use_module(library(Name)).
// - :- '$expanded'(Indicators) sets Properties::expanded, and '$uncompiled' likewise.
void install(LoadedLibrary& loaded, Layer& layer, Heap& heap);

// Removes the definitions made by install(), except those that the program has redefined.
void uninstall(const LoadedLibrary& loaded, Layer& layer);

// Return the definition that install() makes for `name`, with or without the alias prefix, or null.
std::shared_ptr<const Primitive> library_primitive(const Library& library, std::string_view name,
                                                   Cell functor);
std::shared_ptr<const Function> library_function(const Library& library, std::string_view name,
                                                 Cell functor);

}  // namespace resolvent
