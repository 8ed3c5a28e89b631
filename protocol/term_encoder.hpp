// Encodes terms as JSON.
#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "engine/term/heap.hpp"
#include "protocol/request.hpp"

namespace resolvent {
class Operators;
}  // namespace resolvent

namespace resolvent::protocol {

struct TermStyle {
  TermFormat format = TermFormat::Json;
  // Required only for TermFormat::Text.
  const Operators* operators = nullptr;
  bool iso = false;
};

// Thrown when an encoder exceeds its `max_bytes`. A partial term remains in the buffer.
struct ReplyTooLarge {};

// Appends terms to `out`. A variable has the same name in all terms of one encoder. The work is
// bounded by `max_bytes`, even for shared or cyclic terms. Throws ReplyTooLarge or LimitReached.
// Not thread-safe; `heap` and `out` must outlive the encoder.
class TermEncoder {
 public:
  TermEncoder(Heap& heap, const TermStyle& style, std::string& out, std::size_t max_bytes)
      : heap_(heap), style_(style), out_(out), max_size_(out.size() + max_bytes) {}

  std::string& out() { return out_; }
  void append(Cell term);
  void append_array(std::span<const Cell> terms);

 private:
  void append_json(Cell term);
  void append_text(Cell term);
  Cell open_compound(Cell compound, WorkStack& stack);
  Cell advance_to_next_term(WorkStack& stack);
  void append_atomic(Cell term);
  void append_checked_string(std::string_view text);
  void append_integer_term(Cell integer);
  void append_float_value(double value);
  std::string get_variable_name(Cell variable);
  void require_capacity(std::size_t bytes) const;

  Heap& heap_;
  TermStyle style_;
  std::string& out_;
  std::size_t max_size_;
  // List items that are counted but not yet written. Each needs at least one byte.
  std::size_t pending_item_count_ = 0;
  std::unordered_map<Cell, std::size_t> variables_;
};

}  // namespace resolvent::protocol
