// A source file or goal, with a line index. Not thread-safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/syntax/position.hpp"

namespace resolvent::cli {

// Line numbers start at 1. As in the engine, a line ends with LF, CRLF or CR.
class SourceText {
 public:
  SourceText(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  const std::string& get_name() const { return name_; }
  const std::string& get_full_text() const { return text_; }
  // Returns the text without its byte order mark. All offsets are relative to this view.
  std::string_view get_text() const;

  // Returns the size of the text if `line` is out of range.
  std::size_t get_line_offset(std::size_t line) const;
  // Returns the text of `line` without its terminator.
  std::string_view get_line(std::size_t line) const;
  TextPosition get_position(std::size_t offset) const;

 private:
  const std::vector<std::size_t>& get_line_starts() const;

  std::string name_;
  std::string text_;
  // Computed lazily, because only diagnostics need it.
  mutable std::vector<std::size_t> line_starts_;
};

}  // namespace resolvent::cli
