#include "clients/cli/source/source_text.hpp"

#include <algorithm>

namespace resolvent::cli {

std::string_view SourceText::get_text() const {
  return std::string_view(text_).substr(text_.starts_with(kByteOrderMark) ? kByteOrderMark.size()
                                                                          : 0);
}

std::size_t SourceText::get_line_offset(std::size_t line) const {
  const std::size_t index = std::max<std::size_t>(line, 1) - 1;
  return index < get_line_starts().size() ? get_line_starts()[index] : get_text().size();
}

std::string_view SourceText::get_line(std::size_t line) const {
  const std::size_t start = get_line_offset(line);
  std::string_view line_text = get_text().substr(start, get_line_offset(line + 1) - start);
  while (line_text.ends_with('\n') || line_text.ends_with('\r')) line_text.remove_suffix(1);
  return line_text;
}

TextPosition SourceText::get_position(std::size_t offset) const {
  const std::vector<std::size_t>& starts = get_line_starts();
  TextPosition position;
  position.line = std::ranges::upper_bound(starts, offset) - starts.begin();
  position.offset = starts[position.line - 1];
  position.advance(get_text().substr(position.offset, offset - position.offset));
  return position;
}

const std::vector<std::size_t>& SourceText::get_line_starts() const {
  if (!line_starts_.empty()) return line_starts_;
  const std::string_view full_text = get_text();
  line_starts_.push_back(0);
  for (std::size_t offset = 0; offset < full_text.size(); ++offset) {
    if (line_end_at(full_text, offset) == 1) line_starts_.push_back(offset + 1);
  }
  return line_starts_;
}

}  // namespace resolvent::cli
