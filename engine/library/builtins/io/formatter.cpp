#include "engine/library/builtins/io/formatter.hpp"

#include <charconv>

#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/syntax/characters.hpp"
#include "engine/syntax/token_format.hpp"

namespace resolvent {

std::optional<Formatter::PendingArgument> Formatter::run(std::string_view format) {
  for (std::size_t offset = 0; offset < format.size() && !pending_;) {
    heap_.spend(1);
    const std::size_t tilde = std::min(format.find('~', offset), format.size());
    if (tilde > offset) out_.append(format.substr(offset, tilde - offset));
    if (tilde == format.size()) break;
    offset = tilde + 1;
    const Count count = read_count(format, offset);
    // The colon requests the locale's digit grouping; it has no effect, as there is no locale.
    if (format.substr(offset).starts_with(':')) ++offset;
    if (offset == format.size()) throw make_format_error("the format ends inside a directive");
    apply_directive(next_code(format, offset), count);
  }
  if (!pending_ && next_index_ < arguments_.size()) throw make_format_error("too many arguments");
  return pending_;
}

Formatter::Count Formatter::read_count(std::string_view format, std::size_t& offset) {
  // Exceeds any memory limit, yet does not overflow in the size calculations.
  constexpr std::size_t kMaxCount = std::size_t{1} << 40;
  if (offset == format.size()) return std::nullopt;
  if (format[offset] == '`' && offset + 1 < format.size()) return next_code(format, ++offset);
  if (format[offset] == '*') {
    ++offset;
    const Cell count = consume_argument();
    if (!is_small_int(count) || small_int_value(count) < 0) {
      throw make_format_error("no or negative integer for `*' argument");
    }
    return std::min<std::size_t>(small_int_value(count), kMaxCount);
  }
  Count count;
  for (; offset < format.size() && digit_value(format[offset]) < 10; ++offset) {
    count = std::min(count.value_or(0) * 10 + digit_value(format[offset]), kMaxCount);
  }
  return count;
}

void Formatter::apply_directive(char32_t directive, Count count) {
  const auto letter = static_cast<char>(directive);
  switch (directive) {
    case 'w': return put_term(consume_argument(), WriteStyle::Write);
    case 'q': return put_term(consume_argument(), WriteStyle::Quoted);
    case 'p': return put_term(consume_argument(), WriteStyle::Print);
    case 'k': return put_term(consume_argument(), WriteStyle::Canonical);
    case 'W': {
      const Cell term = consume_argument();
      return put_term(term, WriteStyle::Plain, consume_argument());
    }
    case '@': return put_goal(consume_argument());
    case 'a': return put_text(letter);
    case 's': return put_text(letter, count);
    case 'c': return put_character(count.value_or(1));
    case 'd': return put_decimal(letter, count.value_or(0), 0, ' ');
    case 'D': return put_decimal(letter, count.value_or(0), 3, ',');
    case 'I': return put_decimal(letter, 0, count.value_or(3), '_');
    case 'r':
    case 'R': return put_radix(letter, count.value_or(8));
    case 'e':
    case 'f':
    case 'g': return put_float(letter, count.value_or(6));
    case 'i': consume_argument(); return;
    case '~': return out_.append("~");
    case 'n': return out_.repeat('\n', count.value_or(1));
    case 'N': return out_.repeat('\n', out_.measure_column() == 0 ? 0 : count.value_or(1));
    case 't':
      if (!is_code_point(static_cast<long long>(count.value_or(' ')))) {
        throw make_format_error("the fill is not a character");
      }
      return out_.add_fill(count.value_or(' '));
    case '|': return out_.add_column_stop(count.value_or(0));
    case '+': return out_.add_relative_column_stop(count.value_or(8));
    default: throw existence_error(heap_, "format_character", make_character(heap_, directive));
  }
}

Cell Formatter::consume_argument() {
  if (next_index_ == arguments_.size()) throw make_format_error("not enough arguments");
  return arguments_[next_index_++];
}

PrologError Formatter::make_format_error(std::string_view message) const {
  return iso_error(heap_, heap_.make("format", {heap_.atom(message)}));
}

PrologError Formatter::make_argument_error(char directive, Cell argument) const {
  return iso_error(heap_, heap_.make("format_argument_type", {ascii_atom(directive), argument}));
}

bool Formatter::put_captured(Cell argument) {
  if (!heap_.has_functor(argument, functor(kInternalModule, 1))) return false;
  out_.append(read_any_text(heap_, heap_.arg(argument, 0)).view());
  return true;
}

void Formatter::put_term(Cell term, WriteStyle style, Cell options) {
  if (style == WriteStyle::Write && is_atom(term)) return out_.append(heap_.atom_text(term));
  if (put_captured(term)) return;
  TermOutput output(request_, style);
  output.read_options(options);
  output.set_destination(stream_, out_.text());
  if (!output.needs_portray()) return output.append(term, out_.text(), out_.max_bytes());
  pending_ = style == WriteStyle::Print
                 ? PendingArgument{next_index_ - 1, make_internal_goal(heap_, "print", {term})}
                 : PendingArgument{next_index_ - 2,
                                   make_internal_goal(heap_, "write_term", {term, options})};
}

void Formatter::put_goal(Cell goal) {
  if (!put_captured(goal)) pending_ = {next_index_ - 1, goal};
}

void Formatter::put_text(char directive, Count max_length) {
  const Cell argument = consume_argument();
  const bool is_list = directive == 's' && (is_pair(argument) || argument == kNil);
  if (!is_list && (!is_atomic(argument) || (directive == 's' && heap_.is_number(argument)))) {
    throw make_argument_error(directive, argument);
  }
  const Text text =
      is_list ? read_any_text(heap_, argument) : read_atomic_text(heap_, argument, "text");
  out_.append(max_length ? text.view().substr(0, text.advance(0, *max_length)) : text.view());
}

void Formatter::put_character(std::size_t count) {
  const Cell code = consume_argument();
  if (!is_small_int(code) || !is_code_point(small_int_value(code)))
    throw make_argument_error('c', code);
  out_.repeat(small_int_value(code), count);
}

Cell Formatter::consume_integer(char directive) {
  const Cell argument = consume_argument();
  const Cell value = is_small_int(argument) ? argument : request_.evaluate(argument);
  if (!heap_.is_integer(value)) throw make_argument_error(directive, argument);
  return value;
}

void Formatter::put_decimal(char directive, std::size_t decimals, std::size_t group_size,
                            char separator) {
  std::string digits;
  append_integer(digits, heap_, consume_integer(directive));
  out_.check_growth(digits.size() + decimals);
  std::string& text = out_.text();
  if (digits[0] == '-') {
    text += '-';
    digits.erase(0, 1);
  }
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  const std::size_t integer_digit_count = digits.size() - decimals;
  for (std::size_t i = 0; i < integer_digit_count; ++i) {
    if (group_size != 0 && i != 0 && (integer_digit_count - i) % group_size == 0) text += separator;
    text += digits[i];
  }
  if (decimals != 0) text.append(".").append(digits, integer_digit_count);
}

void Formatter::put_radix(char directive, std::size_t radix) {
  const Cell integer = consume_integer(directive);
  if (radix < 2 || radix > 36) {
    throw domain_error(heap_, "radix", small_int(static_cast<std::int64_t>(radix)));
  }
  append_integer(out_.text(), heap_, integer,
                 (directive == 'R' ? -1 : 1) * static_cast<int>(radix));
  out_.check_growth(0);
}

void Formatter::put_float(char directive, std::size_t digits) {
  // An upper bound on the sign and the digits before the decimal point of any float.
  constexpr std::size_t kMaxIntegerPartLength = 320;
  const Cell number = request_.evaluate(consume_argument());
  std::string& text = out_.text();
  out_.check_growth(digits);
  if (directive == 'f' && heap_.is_integer(number)) {
    append_integer(text, heap_, number);
    if (digits != 0) text.append(".").append(digits, '0');
    return;
  }
  if (digits > std::numeric_limits<int>::max()) throw make_format_error("too many digits");
  const double value = to_float(heap_, number);
  const auto style = directive == 'f'   ? std::chars_format::fixed
                     : directive == 'e' ? std::chars_format::scientific
                                        : std::chars_format::general;
  boost::container::small_vector<char, 2 * kMaxIntegerPartLength> buffer(
      kMaxIntegerPartLength + digits, boost::container::default_init);
  char* first = buffer.data();
  text.append(
      first,
      std::to_chars(first, first + buffer.size(), value, style, static_cast<int>(digits)).ptr);
}

}  // namespace resolvent
