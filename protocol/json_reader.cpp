#include "protocol/json_reader.hpp"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <variant>

#include "engine/syntax/position.hpp"
#include "protocol/json_diagnostics.hpp"

namespace resolvent::protocol {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = Token::Kind;

bool is_whitespace(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

bool is_integer_literal(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.front() != '0' &&
         std::ranges::all_of(text, [](char byte) { return byte >= '0' && byte <= '9'; });
}

// Returns the offset of the quote that closes the string at `offset`, or the size of `text`.
std::size_t find_closing_quote(std::string_view text, std::size_t offset) {
  while ((offset = text.find('"', offset + 1)) != std::string_view::npos) {
    const std::size_t backslash_count = offset - 1 - text.find_last_not_of('\\', offset - 1);
    if (backslash_count % 2 == 0) return offset;
  }
  return text.size();
}

std::string_view strip_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

Fault make_diagnostic(std::string_view text, std::size_t offset, std::string message) {
  TextPosition position;
  position.advance(text.substr(0, offset));
  return {"request", position.line, position.column, std::move(message)};
}

// Walks a document with simdjson's On-Demand API, which gives access to each token's text, as big
// integers and error positions require. The open containers are on an explicit stack.
class JsonReader {
 public:
  JsonReader(std::string_view text, const Limits& limits, TokenHandler& handler)
      : text_(text), limits_(limits), handler_(handler) {}

  void read() {
    if (!index_prefix(text_.size())) {
      // Tokens before a lexical error still reach the handler, and an earlier error takes
      // precedence.
      lexical_error_ = find_json_lexical_error(text_);
      if (!lexical_error_ || !index_prefix(lexical_error_->token_offset))
        throw_malformed(0, "invalid text");
    }
    ondemand::value root;
    if (document_.at(0).get(root) != simdjson::SUCCESS)
      throw_unexpected(skip_whitespace(0), "a value");
    read_value(root);
    while (!containers_.empty())
      std::visit([this](auto& container) { read_next(container); }, containers_.back());
    const std::size_t end = skip_whitespace(token_end_);
    if (end != text_.size()) throw_unexpected(end, "the end of the input");
  }

 private:
  template <typename Iterator>
  struct Container {
    Iterator position;
    Iterator end;
    bool is_started = false;
  };
  using Array = Container<ondemand::array_iterator>;
  using Object = Container<ondemand::object_iterator>;

  // simdjson needs a padded copy. Enclosing it in an array makes simdjson treat the root like any
  // other value, and report truncated or trailing text where it occurs. Returns false on a lexical
  // error.
  bool index_prefix(std::size_t size) {
    buffer_.clear();
    buffer_.reserve(size + 2 + simdjson::SIMDJSON_PADDING);
    buffer_.append("[").append(text_, 0, size).append("]").append(simdjson::SIMDJSON_PADDING, '\0');
    const simdjson::error_code error =
        parser_.iterate(buffer_.data(), size + 2, buffer_.size()).get(document_);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::CAPACITY)
      throw Error{ErrorCode::TooLarge, "a JSON text must be smaller than 4 GiB"};
    return error == simdjson::SUCCESS;
  }

  void read_next(Array& array) {
    if (!advance(array)) return close_container(Kind::EndArray);
    ondemand::value element;
    if ((*array.position).get(element) != simdjson::SUCCESS)
      throw_unexpected(skip_whitespace(token_end_), "',' or ']'");
    read_value(element);
  }

  void read_next(Object& object) {
    const bool is_first = !object.is_started;
    if (!advance(object)) return close_container(Kind::EndObject);
    std::size_t offset = skip_whitespace(token_end_);
    if (!is_first) {
      if (!has_byte_at(offset, ',')) throw_unexpected(offset, "',' or '}'");
      offset = skip_whitespace(offset + 1);
    }
    if (!has_byte_at(offset, '"')) throw_unexpected(offset, "a key in double quotes");
    ondemand::field field;
    if ((*object.position).get(field) != simdjson::SUCCESS) {
      const char* location = nullptr;
      throw_unexpected(document_.current_location().get(location) == simdjson::SUCCESS
                           ? get_offset(location)
                           : text_.size(),
                       "':'");
    }
    emit({Kind::Key, check_string(field.unescaped_key(), offset)}, offset);
    read_value(field.value());
  }

  // Moves to the next member of `container`. Returns false at its end.
  static bool advance(auto& container) {
    if (std::exchange(container.is_started, true)) ++container.position;
    return container.position != container.end;
  }

  void read_value(ondemand::value value) {
    std::string_view literal = value.raw_json_token();
    while (!literal.empty() && is_whitespace(literal.back())) literal.remove_suffix(1);
    const std::size_t offset = get_offset(literal.data());
    token_end_ = offset + literal.size();
    const char first = literal.empty() ? '\0' : literal.front();
    if (first == '"') return emit({Kind::String, check_string(value.get_string(), offset)}, offset);
    if (first == '{')
      return open_container<Object>(value.get_object().value(), Kind::BeginObject, offset);
    if (first == '[')
      return open_container<Array>(value.get_array().value(), Kind::BeginArray, offset);
    if (first == '-' || (first >= '0' && first <= '9'))
      return emit(read_number(value, literal, offset), offset);
    if (literal == "true" || literal == "false")
      return emit({Kind::Boolean, literal, first == 't' ? 1 : 0}, offset);
    if (literal == "null") return emit({Kind::Null, literal}, offset);
    if (std::string_view("]},:").contains(first) || first == '\0')
      throw_unexpected(offset, "a value");
    throw_malformed(offset, "invalid literal");
  }

  Token read_number(ondemand::value& value, std::string_view literal, std::size_t offset) const {
    if (std::int64_t integer = 0; value.get_int64().get(integer) == simdjson::SUCCESS)
      return {Kind::Integer, {}, integer};
    if (is_integer_literal(literal)) return {Kind::BigInteger, literal};
    double real = 0;
    if (value.get_double().get(real) == simdjson::SUCCESS) return {Kind::Float, literal, 0, real};
    const bool is_too_large =
        std::from_chars(literal.begin(), literal.end(), real).ec == std::errc::result_out_of_range;
    throw_malformed(offset,
                    is_too_large ? "the number is too large for a float" : "invalid number");
  }

  // Returns the unescaped text of the string token at `offset`, or throws if it has an invalid
  // escape.
  std::string_view check_string(simdjson::simdjson_result<std::string_view> result,
                                std::size_t offset) const {
    if (result.error() == simdjson::SUCCESS) return result.value_unsafe();
    const JsonLexicalError error = find_json_lexical_error(text_.substr(offset))
                                       .value_or(JsonLexicalError{.reason = "invalid string"});
    throw_malformed(offset + error.offset, error.reason);
  }

  template <typename ContainerType>
  void open_container(auto members, Kind kind, std::size_t offset) {
    if (containers_.size() == limits_.json_depth) throw too_large(limits_, &Limits::json_depth);
    emit({kind}, offset);
    containers_.emplace_back(ContainerType{members.begin().value(), members.end().value()});
  }

  void close_container(Kind kind) {
    const std::size_t offset = skip_whitespace(token_end_);
    // The bracket that index_prefix() appended does not close a container of the text.
    if (!has_byte_at(offset, kind == Kind::EndArray ? ']' : '}')) throw_unexpected(offset, "']'");
    token_end_ = offset + 1;
    containers_.pop_back();
    emit({kind}, offset);
  }

  void emit(Token token, std::size_t offset) {
    token.depth = containers_.size();
    token.offset = offset;
    handler_.take(token);
  }

  std::size_t get_offset(const char* buffer_position) const {
    return std::min(static_cast<std::size_t>(buffer_position - buffer_.data() - 1), text_.size());
  }
  bool has_byte_at(std::size_t offset, char byte) const {
    return offset < get_indexed_size() && text_[offset] == byte;
  }
  std::size_t get_indexed_size() const {
    return lexical_error_ ? lexical_error_->token_offset : text_.size();
  }
  std::size_t skip_whitespace(std::size_t offset) const {
    while (offset < text_.size() && is_whitespace(text_[offset])) ++offset;
    return offset;
  }

  [[noreturn]] void throw_unexpected(std::size_t offset, std::string_view expected) const {
    if (lexical_error_ && offset >= lexical_error_->token_offset)
      throw_malformed(lexical_error_->offset, lexical_error_->reason);
    if (has_byte_at(offset, '\0')) throw_malformed(offset, "unexpected zero byte");
    throw_malformed(offset,
                    (offset == text_.size() ? "unexpected end of input; expected " : "expected ") +
                        std::string(expected));
  }

  [[noreturn]] void throw_malformed(std::size_t offset, std::string_view reason) const {
    const Fault diagnostic = make_diagnostic(text_, offset, std::string(reason));
    throw Error{ErrorCode::BadRequest,
                "malformed JSON at line " + std::to_string(diagnostic.line) + ", column " +
                    std::to_string(diagnostic.column) + ": " + diagnostic.message,
                {diagnostic}};
  }

  std::string_view text_;
  const Limits& limits_;
  TokenHandler& handler_;
  std::string buffer_;
  ondemand::parser parser_;
  ondemand::document document_;
  std::vector<std::variant<Array, Object>> containers_;
  // The offset in `text_` after the latest value or bracket.
  std::size_t token_end_ = 0;
  std::optional<JsonLexicalError> lexical_error_;
};

}  // namespace

void read_json(std::string_view text, const Limits& limits, TokenHandler& handler) {
  JsonReader(strip_byte_order_mark(text), limits, handler).read();
}

std::size_t estimate_json_parser_bytes(std::string_view text) {
  std::size_t string_bytes = 0;
  std::size_t token_count = 0;
  bool is_in_literal = false;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char byte = text[offset];
    const bool is_literal =
        byte == '-' || byte == '.' || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z');
    if (!is_whitespace(byte) && !(is_literal && is_in_literal)) ++token_count;
    is_in_literal = is_literal;
    if (byte != '"') continue;
    const std::size_t start = std::exchange(offset, find_closing_quote(text, offset));
    string_bytes += offset - start;
  }
  // The padded copy, the unescaped strings, and one 32-bit offset per token.
  return text.size() + string_bytes + token_count * sizeof(std::uint32_t);
}

Fault fault_at_token(std::string_view text, std::size_t offset, std::string message) {
  return make_diagnostic(strip_byte_order_mark(text), offset, std::move(message));
}

}  // namespace resolvent::protocol
