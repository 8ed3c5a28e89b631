// The manifest of the built-in libraries: a library is registered by its one row here.
#include <ranges>

#include "engine/library/builtins/built_ins.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"

// The rows are in the order of the predicate reference.
//   NATIVE(function, names)  `function`, defined in the file of its topic, declares its content.
//   PROLOG(name, names)      library(name) is the file stdlib/NAME.pl.
// `names` lists, separated by spaces, any further Name for which use_module(library(Name))
// succeeds.
// clang-format off
#define RESOLVENT_LIBRARIES(NATIVE, PROLOG)                            \
  /* Control. */                                                       \
  NATIVE(add_control, "time")                                          \
  NATIVE(add_tracing, "")                                              \
  /* Terms, arithmetic and text. */                                    \
  NATIVE(add_term_construction, "")                                    \
  NATIVE(add_term_properties, "")                                      \
  NATIVE(add_mixed_functions, "")                                      \
  NATIVE(add_integer_functions, "")                                    \
  NATIVE(add_float_functions, "")                                      \
  NATIVE(add_number_relations, "")                                     \
  NATIVE(add_text_conversions, "utf8")                                 \
  NATIVE(add_substrings, "")                                           \
  NATIVE(add_concatenation, "")                                        \
  NATIVE(add_characters, "")                                           \
  NATIVE(add_list_primitives, "")                                      \
  NATIVE(add_sorting, "sort")                                          \
  NATIVE(add_dates, "date")                                            \
  /* Input and output. */                                              \
  NATIVE(add_streams, "edinburgh filesex")                             \
  NATIVE(add_stream_properties, "")                                    \
  NATIVE(add_character_io, "readutil")                                 \
  NATIVE(add_term_input, "")                                           \
  NATIVE(add_term_output, "listing portray_text")                      \
  NATIVE(add_operators, "")                                            \
  NATIVE(add_format, "ansi_term writef")                               \
  /* The database, flags and loading. */                               \
  NATIVE(add_clause_database, "")                                      \
  NATIVE(add_predicates, "")                                           \
  NATIVE(add_global_variables, "")                                           \
  NATIVE(add_prolog_flags, "")                                         \
  NATIVE(add_loader, "pldoc")                                          \
  NATIVE(add_grammars, "")                                             \
  NATIVE(add_undefined_predicate_handler, "")                                              \
  NATIVE(add_system_predicates, "backcomp prolog_stack statistics system")       \
  /* Libraries. */                                                     \
  NATIVE(add_attributes, "when")                                       \
  NATIVE(add_dif, "dif")                                               \
  NATIVE(add_clpfd, "")                                                \
  NATIVE(add_tabling, "tabling")                                       \
  NATIVE(add_table_management, "tables")                               \
  NATIVE(add_lambdas, "")                                              \
  /* Written in Prolog alone. */                                       \
  PROLOG("aggregate", "")                                              \
  PROLOG("apply", "apply_macros")                                      \
  PROLOG("arithmetic", "")                                             \
  PROLOG("assoc", "")                                                  \
  PROLOG("charsio", "codesio")                                         \
  PROLOG("csv", "")                                                    \
  PROLOG("ctypes", "")                                                 \
  PROLOG("dcg/basics", "")                                             \
  PROLOG("dcg/high_order", "")                                         \
  PROLOG("debug", "")                                                  \
  PROLOG("error", "")                                                  \
  PROLOG("gensym", "")                                                 \
  PROLOG("hashtable", "")                                              \
  PROLOG("heaps", "")                                                  \
  PROLOG("lists", "")                                                  \
  PROLOG("main", "")                                                   \
  PROLOG("nb_set", "")                                                 \
  PROLOG("occurs", "")                                                 \
  PROLOG("option", "")                                                 \
  PROLOG("ordsets", "")                                                \
  PROLOG("pairs", "")                                                  \
  PROLOG("plunit", "")                                                 \
  PROLOG("pprint", "")                                                 \
  PROLOG("prolog_code", "")                                            \
  PROLOG("pure_input", "pio")                                          \
  PROLOG("quintus", "")                                                \
  PROLOG("random", "")                                                 \
  PROLOG("rbtrees", "")                                                \
  PROLOG("record", "")                                                 \
  PROLOG("solution_sequences", "")                                     \
  PROLOG("strings", "")                                                \
  PROLOG("terms", "")                                                  \
  PROLOG("thread", "")                                                 \
  PROLOG("ugraphs", "")                                                \
  PROLOG("varnumbers", "")                                             \
  PROLOG("yall", "")
// clang-format on

namespace resolvent {

#define RESOLVENT_DECLARE(function, names) void function(Library& library);
#define RESOLVENT_SKIP(name, names)
RESOLVENT_LIBRARIES(RESOLVENT_DECLARE, RESOLVENT_SKIP)
#undef RESOLVENT_DECLARE
#undef RESOLVENT_SKIP

namespace {

struct LibraryManifest {
  // Null for a library in Prolog alone.
  void (*declare)(Library&);
  std::string_view prolog_name;
  std::string_view alias_names;
};

#define RESOLVENT_NATIVE_ROW(function, names) {function, "", names},
#define RESOLVENT_PROLOG_ROW(name, names) {nullptr, name, names},
constexpr auto kManifests = std::to_array<LibraryManifest>(
    {RESOLVENT_LIBRARIES(RESOLVENT_NATIVE_ROW, RESOLVENT_PROLOG_ROW)});
#undef RESOLVENT_NATIVE_ROW
#undef RESOLVENT_PROLOG_ROW

std::string generate_library_name_facts() {
  std::string facts;
  for (const LibraryManifest& manifest : kManifests) {
    for (const std::string_view names : {manifest.prolog_name, manifest.alias_names}) {
      for (const auto name : std::views::split(names, ' ')) {
        facts.append("'$plain_library'('").append_range(name).append("').\n");
      }
    }
  }
  return facts;
}

}  // namespace

Library built_in_library(Library::Texts texts) {
  Library library("system", texts);
  for (const LibraryManifest& manifest : kManifests) {
    if (manifest.declare != nullptr) {
      manifest.declare(library);
      continue;
    }
    const std::string name(manifest.prolog_name);
    library.topic("library(" + name + ")", Protection::Library);
    library.clauses(embedded_prolog("stdlib/" + name + ".pl"));
  }
  if (texts == Library::Texts::Kept) library.clauses(generate_library_name_facts());
  return library;
}

}  // namespace resolvent
