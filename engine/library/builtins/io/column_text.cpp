#include "engine/library/builtins/io/column_text.hpp"

#include "engine/database/channels.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {

void ColumnText::check_growth(std::size_t bytes) {
  constexpr std::size_t kMaxUncheckedBytes = 4096;
  const std::size_t size = text_.size() + bytes;
  if (size > kMaxUncheckedBytes) [[unlikely]] {
    if (size > max_bytes_) throw LimitReached{Limit::Output};
    heap_.account().require(2 * size);  // for the copy on reallocation or output
  }
  heap_.spend(bytes);
}

// A newline discards the preceding fills and column stop.
std::size_t ColumnText::measure_column() {
  const std::string_view unmeasured = std::string_view(text_).substr(measured_bytes_);
  if (const std::size_t line_end = unmeasured.rfind('\n'); line_end != std::string_view::npos) {
    last_stop_ = 0;
    fills_.erase(fills_.begin(),
                 std::ranges::upper_bound(fills_, measured_bytes_ + line_end, {}, &Fill::offset));
  }
  measured_bytes_ = text_.size();
  return column_ = column_after(column_, unmeasured);
}

void ColumnText::add_fill(char32_t code) {
  // Reallocation holds the old buffer and a new one of twice the capacity.
  if (fills_.size() == fills_.capacity()) heap_.account().require(3 * fills_.size() * sizeof(Fill));
  fills_.push_back({text_.size(), code});
}

void ColumnText::add_relative_column_stop(std::size_t width) {
  measure_column();
  add_column_stop(last_stop_ + width);
}

void ColumnText::add_column_stop(std::size_t target) {
  const std::size_t padding = target - std::min(target, measure_column());
  if (fills_.empty()) add_fill(' ');
  // The remainder of the padding is distributed over the fills, starting at the middle one.
  const std::size_t count = fills_.size();
  for (std::size_t i = count; i-- > 0;) {
    const bool extra = (i + count - count / 2) % count < padding % count;
    insert(fills_[i].offset, fills_[i].code, padding / count + (extra ? 1 : 0));
  }
  fills_.clear();
  measured_bytes_ = text_.size();
  last_stop_ = column_ += padding;
}

void ColumnText::insert(std::size_t offset, char32_t code, std::size_t count) {
  std::string character;
  append_code(character, code);
  const std::size_t bytes = count * character.size();
  check_growth(bytes);
  heap_.spend((text_.size() - offset) / kCellBytes);
  text_.insert(offset, bytes, character[0]);
  if (character.size() == 1) return;
  for (std::size_t i = 0; i < bytes; ++i) text_[offset + i] = character[i % character.size()];
}

}  // namespace resolvent
