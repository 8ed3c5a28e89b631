// Lexical analysis of Prolog text, independent of operator definitions. All text must be valid
// UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/cli/source/source_text.hpp"

namespace resolvent::cli {

enum class TextKind : bool { Program, Goal };

struct SourceDependencies {
  // The literal file arguments of consult/1 and the other load predicates.
  std::vector<std::string> files;
  // The literal arguments of include/1.
  std::vector<std::string> included_files;
  // True if the text mentions a predicate that reads from a stream.
  bool reads_input = false;
};

SourceDependencies scan_dependencies(std::string_view text, TextKind kind);

// Returns the offset after the first end token in `text`.
std::optional<std::size_t> find_term_end(std::string_view text);
// Returns true if `text` contains only whitespace and comments.
bool is_blank(std::string_view text);
// Returns the offset of `atom` in the body of a clause that starts on `line`.
std::optional<std::size_t> find_in_body(const SourceText& file, std::size_t line,
                                        std::string_view atom);

}  // namespace resolvent::cli
