#include "clients/cli/output/diagnostics.hpp"

#include <cstdio>

#include "clients/cli/terminal/terminal.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent::cli {
namespace {

// The number of characters shown on each side of the caret.
constexpr std::size_t kContextColumns = 100;
constexpr std::size_t kMaxFrames = 10;

// Returns `line` followed by a caret under `column`. A `column` of 0 omits the caret.
std::string format_excerpt(std::string_view line, std::size_t column) {
  const std::size_t first_column = column > kContextColumns ? column - kContextColumns : 1;
  std::string excerpt = first_column > 1 ? "..." : "";
  std::string indent(excerpt.size(), ' ');
  std::size_t offset = 0;
  for (std::size_t current_column = 1;
       offset < line.size() && current_column < column + kContextColumns; ++current_column) {
    const char32_t code = next_code(line, offset);
    if (current_column < first_column) continue;
    // Replace control characters, so that a source file cannot inject terminal escape sequences.
    const bool is_control = (code < ' ' && code != '\t') || (code >= 0x7F && code < 0xA0);
    append_code(excerpt, is_control ? U'\uFFFD' : code);
    if (current_column < column) indent += code == '\t' ? '\t' : ' ';
  }
  if (offset < line.size()) excerpt += "...";
  return "    " + excerpt + "\n" + (column == 0 ? "" : "    " + indent + "^\n");
}

std::string format_location(const SourceFiles& sources, const std::string& source,
                            std::size_t line) {
  const SourceText* file = sources.find(source);
  return (file != nullptr ? file->get_name() : source) + ":" + std::to_string(line);
}

void report_diagnostic(const SourceFiles& sources, const std::string& severity,
                       const Fault& diagnostic) {
  const SourceText* file = sources.find(diagnostic.source);
  write_error(
      format_location(sources, diagnostic.source, diagnostic.line) + ":" +
      std::to_string(diagnostic.column) + ": " + severity + ": " + diagnostic.message + "\n" +
      (file != nullptr ? format_excerpt(file->get_line(diagnostic.line), diagnostic.column) : ""));
}

// The inverse of Fault::to_string(). Returns nullopt unless the source name is in `sources`.
std::optional<Fault> parse_diagnostic(const SourceFiles& sources, std::string_view message) {
  for (std::size_t colon = message.find(':'); colon != std::string_view::npos;
       colon = message.find(':', colon + 1)) {
    Fault diagnostic{std::string(message.substr(0, colon))};
    if (sources.find(diagnostic.source) == nullptr) continue;
    const std::string suffix(message.substr(colon));
    int length = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): `length` stays 0 on failure.
    std::sscanf(suffix.c_str(), ":%zu:%zu: %n", &diagnostic.line, &diagnostic.column, &length);
    if (length == 0) continue;
    diagnostic.message = suffix.substr(length);
    return diagnostic;
  }
  return std::nullopt;
}

void report_stack(const SourceFiles& sources, const std::vector<StackFrame>& stack) {
  bool has_excerpt = false;
  for (const StackFrame& frame : std::span(stack).first(std::min(stack.size(), kMaxFrames))) {
    const bool has_location = !frame.source.empty() && frame.line != 0;
    write_error("  in " + frame.predicate +
                (has_location ? " at " + format_location(sources, frame.source, frame.line) : "") +
                "\n");
    const SourceText* file = sources.find(frame.source);
    if (has_location && file != nullptr && !std::exchange(has_excerpt, true)) {
      write_error(format_excerpt(file->get_line(frame.line), 0));
    }
  }
  if (stack.size() > kMaxFrames) write_error("  ...\n");
}

}  // namespace

void report_failure(std::string_view message) {
  write_error("resolvent: " + std::string(message) + "\n");
}

void report_warning(const SourceFiles& sources, std::string_view message) {
  if (const std::optional<Fault> diagnostic = parse_diagnostic(sources, message)) {
    report_diagnostic(sources, "warning", *diagnostic);
  } else {
    write_error(std::string(message) + "\n");
  }
}

void report_error(const SourceFiles& sources, const ErrorInfo& error) {
  for (const Fault& diagnostic : error.details) report_diagnostic(sources, "error", diagnostic);
  if (error.details.empty()) write_error("error: " + error.message + "\n");
  if (error.code == "unauthorized") {
    write_error("Set the token with --token, --token-file or RESOLVENT_TOKEN.\n");
  }
  if (error.code == "timeout") write_error("--timeout-ms sets the limit.\n");
  if (error.code == "memory_limit") write_error("--memory-mb sets the limit.\n");
  report_stack(sources, error.stack);
  if (error.json.contains(R"("existence_error","args":["source_sink")")) {
    write_error("--attach FILE makes FILE readable by the program.\n");
  }
}

}  // namespace resolvent::cli
