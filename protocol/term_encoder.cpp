#include "protocol/term_encoder.hpp"

#include <cmath>
#include <cstring>

#include "engine/syntax/writer.hpp"
#include "engine/term/bigint_conversion.hpp"
#include "engine/term/numbers.hpp"
#include "engine/term/subterms.hpp"
#include "protocol/json_writer.hpp"

namespace resolvent::protocol {
namespace {

// The largest integer that every JSON parser represents exactly.
constexpr std::int64_t kMaxBareInteger = (std::int64_t{1} << 53) - 1;

// The estimated size of an entry of `variables_`.
constexpr std::size_t kVariableBytes = 40;

// Each open compound has two cells on the stack: the term, and either the index of its next
// argument or one of these states.
constexpr std::int64_t kInList = -1;
constexpr std::int64_t kInPartialList = -2;
constexpr std::int64_t kInTail = -3;

}  // namespace

void TermEncoder::append(Cell term) {
  if (style_.format == TermFormat::Text) {
    append_text(heap_.deref(term));
  } else {
    append_json(heap_.deref(term));
  }
  require_capacity(0);
}

void TermEncoder::append_array(std::span<const Cell> terms) {
  out_ += '[';
  append_joined(out_, terms, [this](Cell term) { append(term); });
  out_ += ']';
}

void TermEncoder::append_json(Cell term) {
  WorkStack stack(heap_);
  while (term != kNoCell) {
    require_capacity(0);
    heap_.spend(8);
    if (is_compound(term)) {
      term = open_compound(term, stack);
    } else {
      append_atomic(term);
      term = advance_to_next_term(stack);
    }
  }
}

void TermEncoder::append_text(Cell term) {
  require_capacity(0);
  std::string name;
  const WriteOptions options{.iso = style_.iso,
                             .quoted = true,
                             .numbervars = true,
                             .name_variable = [&](Cell variable) -> std::string_view {
                               return name = get_variable_name(variable);
                             },
                             .max_bytes = max_size_ - out_.size()};
  std::string text;
  try {
    write_term(heap_, *style_.operators, term, options, text);
  } catch (const LimitReached& error) {
    if (error.limit == Limit::Output) throw ReplyTooLarge{};
    throw;
  }
  append_string(out_, text);
}

// Writes the opening of `compound`, pushes it on `stack`, and returns its first argument.
Cell TermEncoder::open_compound(Cell compound, WorkStack& stack) {
  std::int64_t position = 1;
  if (is_pair(compound)) {
    const ListShape shape = list_shape(heap_, compound);
    if (is_pair(shape.end)) throw ReplyTooLarge{};
    pending_item_count_ += shape.length - 1;
    position = shape.end == kNil ? kInList : kInPartialList;
    out_ += position == kInList ? "[" : R"({"list":[)";
  } else {
    out_ += R"({"functor":)";
    append_checked_string(heap_.atom_text(heap_.functor_of(compound)));
    out_ += R"(,"args":[)";
  }
  stack.push(compound);
  stack.push(small_int(position));
  return heap_.arg(compound, 0);
}

// Closes the compounds that are complete. Returns the next term to write, or kNoCell.
Cell TermEncoder::advance_to_next_term(WorkStack& stack) {
  for (; !stack.empty(); stack.truncate(stack.size() - 2)) {
    Cell& compound = stack[stack.size() - 2];
    Cell& position = stack[stack.size() - 1];
    const std::int64_t next = small_int_value(position);
    if (next > 0 && std::cmp_less(next, heap_.arity_of(compound))) {
      out_ += ',';
      position = small_int(next + 1);
      return heap_.arg(compound, static_cast<std::size_t>(next));
    }
    if (next > 0 || next == kInTail) {
      out_ += next > 0 ? "]}" : "}";
      continue;
    }
    const Cell tail = heap_.tail(compound);
    if (is_pair(tail)) {
      out_ += ',';
      --pending_item_count_;
      compound = tail;
      return heap_.head(tail);
    }
    if (next == kInPartialList) {
      out_ += R"(],"tail":)";
      position = small_int(kInTail);
      return tail;
    }
    out_ += ']';
  }
  return kNoCell;
}

void TermEncoder::append_atomic(Cell term) {
  if (term == kNil) {
    out_ += "[]";
  } else if (is_atom(term)) {
    append_checked_string(heap_.atom_text(term));
  } else if (heap_.is_integer(term)) {
    append_integer_term(term);
  } else if (heap_.is_float(term)) {
    append_float_value(heap_.float_value(term));
  } else if (heap_.is_string(term)) {
    out_ += R"({"string":)";
    append_checked_string(heap_.box_text(term));
    out_ += '}';
  } else {
    out_.append(R"({"var":")").append(get_variable_name(term)).append("\"}");
  }
}

void TermEncoder::append_checked_string(std::string_view text) {
  require_capacity(text.size());
  heap_.spend(text.size());
  append_string(out_, text);
}

void TermEncoder::append_integer_term(Cell integer) {
  if (is_small_int(integer) && std::abs(small_int_value(integer)) <= kMaxBareInteger) {
    return append_integer(out_, small_int_value(integer));
  }
  require_capacity(mpz_sizeinbase(IntegerView(heap_, integer).get(), 10));
  out_ += R"({"int":")";
  append_digits(out_, heap_, integer, 10);
  out_ += "\"}";
}

void TermEncoder::append_float_value(double value) {
  if (std::isfinite(value)) {
    append_float(out_, value);
  } else if (std::isnan(value)) {
    out_ += R"({"float":"nan"})";
  } else {
    out_ += value > 0 ? R"({"float":"inf"})" : R"({"float":"-inf"})";
  }
}

// Names are _A to _Z, then _A1 and so on.
std::string TermEncoder::get_variable_name(Cell variable) {
  constexpr std::size_t kLetterCount = 26;
  const std::size_t number = variables_.try_emplace(variable, variables_.size()).first->second;
  heap_.account().require(variables_.size() * kVariableBytes);
  std::string name{'_', static_cast<char>('A' + number % kLetterCount)};
  if (number >= kLetterCount) append_integer(name, number / kLetterCount);
  return name;
}

void TermEncoder::require_capacity(std::size_t bytes) const {
  if (out_.size() + pending_item_count_ + bytes > max_size_) throw ReplyTooLarge{};
}

}  // namespace resolvent::protocol
