// Substrings: sub_atom/5, sub_string/5 and string_code/3.
#include "engine/library/builtins/text/text.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

Cell make_count_cell(std::size_t count) { return small_int(static_cast<std::int64_t>(count)); }

// A position as both a character index and a byte offset, so that the next solution needs no scan
// from the start of the text.
struct SubstringBoundary {
  std::size_t character = 0;
  std::size_t byte = 0;
};

// Enumerates, in order, the substrings that match the arguments of sub_atom/5.
class SubstringSearch {
 public:
  // The retry state: text_, pattern_ or [], text_length_, and the two fields of begin_ and of end_.
  static constexpr std::size_t kStateCells = 7;

  SubstringSearch(Request& request, TextType type)
      : request_(request), heap_(request.heap()), type_(type), text_(read_text_argument(0, 0)) {
    if (!is_var(request[4])) pattern_ = read_text_argument(4, 1);
    before_ = read_count_argument(1);
    length_ = read_count_argument(2);
    after_ = read_count_argument(3);
  }

  Outcome unify_next() {
    if (!(request_.is_first_call() ? find_first_solution() : restore_state())) return Outcome::No;
    const SubstringBoundary begin = begin_;
    const SubstringBoundary end = end_;
    const bool has_more = advance_to_next_solution();
    if (has_more) save_state();
    const Outcome outcome = unify_substring(begin, end);
    return has_more ? Request::more(outcome) : outcome;
  }

 private:
  Text read_text_argument(std::size_t position, std::size_t slot) const {
    if (!request_.is_first_call()) return {heap_, request_.state()[slot]};
    const TextAccess access = position == 0 ? TextAccess::Random : TextAccess::Sequential;
    return type_ == TextType::Atom ? read_atom_like_text(request_, position, "atom", access)
                                   : read_atomic_text(heap_, request_[position], "string", access);
  }
  std::size_t read_count_argument(std::size_t position) const {
    return is_var(request_[position]) ? kNone : request_.natural(position);
  }

  void advance_position(SubstringBoundary& position, std::size_t count) const {
    constexpr std::size_t kMaxScannedCount = 64;
    position.character += count;
    position.byte = count <= kMaxScannedCount ? text_.advance(position.byte, count)
                                              : text_.find_byte_offset(position.character);
  }

  // Derives the third of before_, length_ and after_ from the other two. Returns false if they are
  // inconsistent with the length of the text.
  bool derive_counts() {
    if (pattern_) {
      if (pattern_->bytes() > text_.bytes()) return false;
      const std::size_t length = pattern_->length();
      if (length_ != kNone && length_ != length) return false;
      length_ = length;
    }
    std::size_t remaining = text_length_;
    std::size_t* unknown_field = nullptr;
    int unknown_count = 0;
    for (std::size_t* count : {&before_, &length_, &after_}) {
      if (*count == kNone) {
        unknown_field = count;
        ++unknown_count;
      } else if (*count > remaining) {
        return false;
      } else {
        remaining -= *count;
      }
    }
    if (unknown_count == 1) *unknown_field = remaining;
    return unknown_count > 0 || remaining == 0;
  }

  bool find_first_solution() {
    text_length_ = text_.length();
    if (!derive_counts()) return false;
    if (before_ != kNone) advance_position(begin_, before_);
    if (pattern_ && before_ == kNone) return find_pattern(0);
    end_ = begin_;
    if (length_ != kNone) {
      advance_position(end_, length_);
    } else if (after_ != kNone) {
      advance_position(end_, text_length_ - after_);
    }
    return !pattern_ || get_substring(begin_, end_) == pattern_->view();
  }

  // Moves to the first occurrence of pattern_ at or after byte offset `from`.
  bool find_pattern(std::size_t from) {
    const std::size_t byte = find_text(heap_, text_.view(), pattern_->view(), from);
    if (byte == kNone) return false;
    const std::string_view skipped = text_.view().substr(begin_.byte, byte - begin_.byte);
    begin_ = {begin_.character + (text_.is_ascii() ? skipped.size() : count_codes(skipped)), byte};
    end_ = {begin_.character + length_, byte + pattern_->bytes()};
    return true;
  }

  // Returns false if there is no further solution.
  bool advance_to_next_solution() {
    const bool is_end_unconstrained = length_ == kNone && after_ == kNone;
    if (is_end_unconstrained && end_.character < text_length_) {
      advance_position(end_, 1);
      return true;
    }
    if (before_ != kNone || begin_.character == text_length_) return false;
    if (pattern_) return find_pattern(text_.advance(begin_.byte, 1));
    if (length_ != kNone) {
      if (end_.character == text_length_) return false;
      advance_position(end_, 1);
    }
    advance_position(begin_, 1);
    if (is_end_unconstrained) end_ = begin_;
    return begin_.character <= end_.character;
  }

  void save_state() const {
    std::ranges::copy(
        std::array{text_.cell(), pattern_ ? pattern_->cell() : kNil, make_count_cell(text_length_),
                   make_count_cell(begin_.character), make_count_cell(begin_.byte),
                   make_count_cell(end_.character), make_count_cell(end_.byte)},
        request_.state().begin());
  }
  bool restore_state() {
    const auto count = [this](std::size_t slot) {
      return static_cast<std::size_t>(small_int_value(request_.state()[slot]));
    };
    text_length_ = count(2);
    begin_ = {count(3), count(4)};
    end_ = {count(5), count(6)};
    if (pattern_) length_ = end_.character - begin_.character;
    return true;
  }

  std::string_view get_substring(SubstringBoundary begin, SubstringBoundary end) const {
    return text_.view().substr(begin.byte, end.byte - begin.byte);
  }

  Outcome unify_substring(SubstringBoundary begin, SubstringBoundary end) const {
    const bool counts_match =
        request_.unify(1, make_count_cell(begin.character)) == Outcome::Yes &&
        request_.unify(2, make_count_cell(end.character - begin.character)) == Outcome::Yes &&
        request_.unify(3, make_count_cell(text_length_ - end.character)) == Outcome::Yes;
    if (!counts_match || pattern_) return answer(counts_match);
    return request_.unify(4, make_text(heap_, type_, get_substring(begin, end)));
  }

  Request& request_;
  Heap& heap_;
  TextType type_;
  Text text_;
  std::optional<Text> pattern_;
  // kNone where unknown.
  std::size_t before_;
  std::size_t length_;
  std::size_t after_;
  std::size_t text_length_ = 0;
  SubstringBoundary begin_;
  SubstringBoundary end_;
};

// `index` counts from 1. Returns kNoCell if it is out of range.
Cell get_code_at(Text text, std::size_t index) {
  if (index == 0) return kNoCell;
  std::size_t byte = text.find_byte_offset(index - 1);
  return byte >= text.bytes() ? kNoCell : small_int(next_code(text.view(), byte));
}

// '$string_code'(+Index, +Text, -Code).
Outcome string_code(Request& request) {
  const std::size_t index = request.natural(0);
  const Cell code =
      get_code_at(read_any_text(request.heap(), request[1], "text", TextAccess::Random), index);
  return code == kNoCell ? Outcome::No : request.unify(2, code);
}

Outcome get_string_code(Request& request) {
  Heap& heap = request.heap();
  const Text text = read_any_text(heap, request[1], "text", TextAccess::Random);
  const Cell code = get_code_at(text, request.natural(0));
  if (code != kNoCell) return request.unify(2, code);
  const Cell range = heap.make("range", {small_int(1), make_count_cell(text.length())});
  throw iso_error(heap, heap.make("domain_error", {range, request[0]}));
}

}  // namespace

void add_substrings(Library& library) {
  library.topic("Atoms and strings", Protection::Iso);
  library.lazy({"sub_atom", 5},
               "+Atom, ?Before, ?Length, ?After, ?Part: Part lies in Atom, between Before and "
               "After characters.",
               SubstringSearch::kStateCells, [](Request& request) {
                 return SubstringSearch(request, TextType::Atom).unify_next();
               });

  library.topic("Atoms and strings", Protection::System);
  library.lazy(
      {"sub_string", 5}, "+Text, ?Before, ?Length, ?After, ?Part: sub_atom/5, giving strings.",
      SubstringSearch::kStateCells,
      [](Request& request) { return SubstringSearch(request, TextType::String).unify_next(); });
  library.deterministic({"get_string_code", 3},
                        "+Index, +Text, -Code: string_code/3, with an error beyond either end.",
                        get_string_code);

  library.topic("Atoms and strings", Protection::Internal);
  library.deterministic({"$string_code", 3}, "", string_code);
}

}  // namespace resolvent
