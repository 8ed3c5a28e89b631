#include "clients/cli/source/source_scanner.hpp"

#include <algorithm>
#include <array>

#include "engine/syntax/token_stream.hpp"

namespace resolvent::cli {
namespace {

constexpr auto kLoadPredicates =
    std::to_array<std::string_view>({"consult", "include", "ensure_loaded", "use_module",
                                     "load_files", "load", "autoload", "reexport"});
constexpr auto kInputPredicatePrefixes = std::to_array<std::string_view>(
    {"read_line", "read_term", "read_string", "read_stream", "get_char", "get_code", "get_byte",
     "get0", "peek_", "at_end_of_stream", "user_input", "current_input"});
constexpr auto kNecks = std::to_array<std::string_view>({":-", "?-", "-->", "=>"});

bool is_one_of(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::contains(names, name);
}

void skip_arguments(TokenStream& tokens) {
  int depth = 0;
  do {
    const TokenKind kind = tokens.read_next();
    depth += static_cast<int>(kind == TokenKind::Open) - static_cast<int>(kind == TokenKind::Close);
  } while (depth > 0 && !tokens.get_token().ends_clause());
}

// Appends to `names` a file specification, such as 'a.pl' or rules/tax, or a list of them. Skips
// library(X).
void read_file_names(TokenStream& tokens, int list_depth, std::vector<std::string>& names) {
  for (std::string name;;) {
    const TokenKind kind = tokens.read_next();
    if (tokens.is_functor()) {
      skip_arguments(tokens);
    } else if (tokens.get_name() == ":") {
      name.clear();
    } else if (kind == TokenKind::Name || kind == TokenKind::Text) {
      name += tokens.get_text();
    } else if (kind == TokenKind::OpenList) {
      ++list_depth;
    } else {
      if (!name.empty()) names.push_back(std::exchange(name, {}));
      if (kind == TokenKind::CloseList) --list_depth;
      if (list_depth <= 0 || (kind != TokenKind::Comma && kind != TokenKind::CloseList)) return;
    }
  }
}

// A goal that consists of a list consults its elements.
void read_list_goal(TokenStream& tokens, std::vector<std::string>& names) {
  const std::size_t initial_count = names.size();
  read_file_names(tokens, 1, names);
  if (tokens.read_next() != TokenKind::Comma && !tokens.get_token().ends_clause())
    names.resize(initial_count);
}

bool reads_input(const TokenStream& tokens) {
  const std::string_view name = tokens.get_name();
  return (tokens.is_functor() && (name == "read" || name == "get")) ||
         std::ranges::any_of(kInputPredicatePrefixes,
                             [&](auto prefix) { return name.starts_with(prefix); });
}

// Scanning can stop at the last neck: only facts follow it, and they are most of a large file.
std::optional<std::size_t> find_last_neck(std::string_view text) {
  std::optional<std::size_t> last_neck;
  for (const std::string_view neck : kNecks) {
    for (std::size_t offset = text.find(neck, last_neck.value_or(0));
         offset != std::string_view::npos; offset = text.find(neck, offset + 1)) {
      last_neck = offset;
    }
  }
  return last_neck;
}

}  // namespace

SourceDependencies scan_dependencies(std::string_view text, TextKind kind) {
  SourceDependencies dependencies;
  const std::optional<std::size_t> last_neck =
      kind == TextKind::Goal ? text.size() : find_last_neck(text);
  if (!last_neck) return dependencies;
  TokenStream tokens(text);
  bool starts_goal = kind == TextKind::Goal;
  while (tokens.read_next() != TokenKind::EndOfText) {
    dependencies.reads_input |= reads_input(tokens);
    if (tokens.is_functor() && is_one_of(tokens.get_name(), kLoadPredicates)) {
      const bool is_include = tokens.get_name() == "include";
      tokens.read_next();
      read_file_names(tokens, 0, is_include ? dependencies.included_files : dependencies.files);
    } else if (starts_goal && tokens.get_token().kind == TokenKind::OpenList) {
      read_list_goal(tokens, dependencies.files);
    }
    starts_goal = tokens.get_name() == ":-" || tokens.get_name() == "?-";
    if (tokens.get_token().ends_clause() && tokens.get_token().start > *last_neck) break;
  }
  return dependencies;
}

std::optional<std::size_t> find_term_end(std::string_view text) {
  for (TokenStream tokens(text); tokens.read_next() != TokenKind::EndOfText;) {
    if (tokens.get_token().kind == TokenKind::End) return tokens.get_token().end;
  }
  return std::nullopt;
}

bool is_blank(std::string_view text) {
  return TokenStream(text).read_next() == TokenKind::EndOfText;
}

std::optional<std::size_t> find_in_body(const SourceText& file, std::size_t line,
                                        std::string_view atom) {
  TokenStream tokens(file.get_text(), file.get_line_offset(line));
  const std::size_t next_line = file.get_line_offset(line + 1);
  for (bool in_body = false; tokens.read_next() != TokenKind::EndOfText;) {
    if (in_body && tokens.get_name() == atom) return tokens.get_token().start;
    const bool is_clause_end = tokens.get_token().ends_clause();
    // Another clause may start on the same line.
    if (is_clause_end && tokens.get_token().start >= next_line) break;
    in_body = !is_clause_end && (in_body || is_one_of(tokens.get_name(), kNecks));
  }
  return std::nullopt;
}

}  // namespace resolvent::cli
