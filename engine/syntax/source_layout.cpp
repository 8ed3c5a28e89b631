#include "engine/syntax/source_layout.hpp"

#include "engine/syntax/position.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {

void SourceLayout::start_text(std::string_view text) { text_ = text; }

// Returns the character index. Successive offsets are close together, so the total cost is linear.
std::size_t SourceLayout::seek_offset(std::size_t offset) {
  const std::size_t first = std::min(offset, offset_);
  const std::size_t distance = count_codes(text_.substr(first, std::max(offset, offset_) - first));
  heap_.spend(1 + distance / kCellBytes);
  character_index_ = offset < offset_ ? character_index_ - distance : character_index_ + distance;
  offset_ = offset;
  return character_index_;
}

Cell SourceLayout::make_index(std::size_t offset) {
  return small_int(static_cast<std::int64_t>(seek_offset(offset)));
}

void SourceLayout::add_leaf(std::size_t start, std::size_t end) {
  const bool is_text = text_[start] == '"' || text_[start] == '`';
  finished_.push_back(
      heap_.make(is_text ? "string_position" : "-", {make_index(start), make_index(end)}));
}

void SourceLayout::open_term(std::size_t start, std::size_t end) {
  const Cell first = make_index(start);
  unfinished_.push_back({first, first, make_index(end), finished_.size()});
}

void SourceLayout::open_operation(std::size_t start, std::size_t end) {
  unfinished_.push_back(
      {heap_.arg(finished_.back(), 0), make_index(start), make_index(end), finished_.size() - 1});
}

void SourceLayout::close_term(Shape shape, std::size_t end) {
  const auto [from, name_start, name_end, first_subterm] = unfinished_.pop_back();
  const Cell to = make_index(end);
  const Cell tail = shape == Shape::ListWithTail ? finished_.pop_back() : heap_.atom("none");
  const std::span<Cell> subterms(finished_.data() + first_subterm,
                                 finished_.size() - first_subterm);
  Cell position = kNoCell;
  switch (shape) {
    case Shape::Compound:
      position =
          heap_.make("term_position", {from, to, name_start, name_end, heap_.make_list(subterms)});
      break;
    case Shape::Parentheses:
      position = heap_.make("parentheses_term_position", {from, to, subterms[0]});
      break;
    case Shape::Braces:
      position = heap_.make("brace_term_position", {from, to, subterms[0]});
      break;
    case Shape::List:
    case Shape::ListWithTail:
      position = heap_.make("list_position", {from, to, heap_.make_list(subterms), tail});
      break;
  }
  finished_.resize(first_subterm);
  finished_.push_back(position);
}

void SourceLayout::add_comment(std::size_t start, std::size_t end) {
  if (end <= last_comment_end_) return;
  const std::size_t previous_end = std::exchange(last_comment_end_, end);
  if (!comments_.empty() && comments_.back().text.starts_with('%') && text_[start] == '%' &&
      start == previous_end + line_end_at(text_, previous_end)) {
    std::string_view& text = comments_.back().text;
    text = text_.substr(previous_end - text.size(), text.size() + end - previous_end);
    return;
  }
  comments_.push_back({seek_offset(start), text_.substr(start, end - start)});
}

}  // namespace resolvent
