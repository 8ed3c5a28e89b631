// The output buffer of format/2, with column stops. It borrows its heap and string, and is used on
// one thread.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>

#include "engine/term/heap.hpp"

namespace resolvent {

class ColumnText {
 public:
  // `text` must be empty. `column` is the output column at which it starts.
  ColumnText(Heap& heap, std::string& text, std::size_t column, std::size_t max_bytes)
      : heap_(heap), text_(text), max_bytes_(max_bytes), column_(column) {}

  // Callers may append to this directly, after check_growth() if the addition may be long.
  std::string& text() { return text_; }
  std::size_t max_bytes() const { return max_bytes_; }
  // Throws LimitReached if `bytes` more bytes would exceed the output or memory limit.
  void check_growth(std::size_t bytes);
  void append(std::string_view text) {
    check_growth(text.size());
    text_ += text;
  }
  void repeat(char32_t code, std::size_t count) { insert(text_.size(), code, count); }

  std::size_t measure_column();
  // ~t: the next column stop inserts padding of `code` at the current offset.
  void add_fill(char32_t code);
  // ~N|, and ~N+.
  void add_column_stop(std::size_t column);
  void add_relative_column_stop(std::size_t width);

 private:
  struct Fill {
    std::size_t offset;
    char32_t code;
  };

  void insert(std::size_t offset, char32_t code, std::size_t count);

  Heap& heap_;
  std::string& text_;
  std::size_t max_bytes_;
  // The column after the first measured_bytes_ bytes of text_.
  std::size_t column_;
  std::size_t measured_bytes_ = 0;
  std::size_t last_stop_ = 0;
  boost::container::small_vector<Fill, 4> fills_;
};

}  // namespace resolvent
