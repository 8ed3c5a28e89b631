#include "protocol/field_reader.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "protocol/json_writer.hpp"

namespace resolvent::protocol {
namespace {

using Kind = Token::Kind;

// Token depths. The braces of the request object are at depth 0.
constexpr std::size_t kValueDepth = 1;
constexpr std::size_t kMemberDepth = 2;
constexpr std::size_t kRowDepth = 3;

std::string read_flag_value(const Token& token) {
  if (token.kind == Kind::Integer) return std::to_string(token.integer);
  if (token.kind == Kind::BeginArray || token.kind == Kind::BeginObject) {
    throw BadValue{"a flag's value must be a string, a number or a boolean"};
  }
  return std::string(token.text);
}

std::size_t check_arity(std::size_t arity) {
  if (arity > kMaxArity) throw BadValue{"an arity is at most " + std::to_string(kMaxArity)};
  return arity;
}

}  // namespace

void FieldReader::begin(Field field) {
  field_ = field;
  term_decoder_.reset();
  keys_.clear();
}

void FieldReader::consume(const Token& token) {
  switch (field_) {
    case Field::Solutions:
    case Field::Error:
      request_.answer_is_error = field_ == Field::Error;
      term_decoder_.take(token, request_.answer);
      break;
    case Field::Bindings:
    case Field::Facts:
    case Field::Add:
    case Field::Remove:
    case Field::Files:
    case Field::Flags:
      if (token.depth > kValueDepth) {
        consume_member(token);
      } else if (token.kind == Kind::EndObject) {
        require_distinct(keys_);
      } else {
        require(token, Kind::BeginObject, "an object");
      }
      break;
    default: consume_scalar(token);
  }
}

void FieldReader::consume_scalar(const Token& token) {
  QuerySettings& settings = request_.settings;
  Paging& paging = settings.paging;
  switch (field_) {
    case Field::Theory: request_.theory = read_string(token); break;
    case Field::Goal: request_.goal = read_string(token); break;
    case Field::Input: request_.input = read_string(token); break;
    case Field::Limit: paging.limit = read_count(token, 0, &Limits::solutions); break;
    case Field::TimeoutMs: paging.timeout_ms = read_count(token, 1, &Limits::timeout_ms); break;
    case Field::OnTimeout: paging.suspend_on_timeout = read_choice(token, "halt", "suspend"); break;
    case Field::MemoryMb: settings.memory_mb = read_count(token, 1, &Limits::memory_mb); break;
    case Field::Keep: settings.keep = read_boolean(token); break;
    case Field::Terms:
      settings.terms = read_choice(token, "json", "text") ? TermFormat::Text : TermFormat::Json;
      break;
    case Field::Engine: settings.concurrent = read_choice(token, "classic", "concurrent"); break;
    case Field::Ordered: settings.ordered = read_boolean(token); break;
    case Field::OnError: settings.continue_on_error = read_choice(token, "halt", "continue"); break;
    case Field::Effects: settings.effects = read_boolean(token); break;
    case Field::Use: request_.use = read_string(token); break;
    case Field::MinVersion: request_.min_version = read_count(token, 0); break;
    case Field::Version: request_.version = read_count(token, 1); break;
    case Field::ReplaceFacts: request_.replace_facts = read_boolean(token); break;
    case Field::Create: request_.create = read_boolean(token); break;
    case Field::Id: request_.id = read_id(token); break;
    case Field::Op: request_.op = read_op(token); break;
    case Field::Cursor: request_.cursor = read_string(token); break;
    case Field::Target: request_.target = read_id(token); break;
    case Field::Name: request_.name = read_string(token); break;
    case Field::Arity: request_.arity = check_arity(read_count(token, 0)); break;
    case Field::Call: request_.call = read_count(token, 1); break;
    case Field::Trace: settings.trace = read_count(token, 0); break;
    case Field::Explain: settings.explain = read_boolean(token); break;
    case Field::Steps: paging.steps = read_count(token, 1); break;
    default: break;  // not a scalar
  }
}

void FieldReader::consume_member(const Token& token) {
  if (token.kind == Kind::Key && token.depth == kMemberDepth) {
    add_key(keys_, token.text, limits_);
    if ((make_mask(field_) & (make_mask(Field::Facts) | kFactsFields)) != 0)
      begin_table(token.text);
    if (field_ == Field::Bindings) request_.bindings.names.emplace_back(token.text);
    return;
  }
  switch (field_) {
    case Field::Bindings: term_decoder_.take(token, request_.bindings.values); break;
    case Field::Flags: request_.flags.emplace_back(keys_.back(), read_flag_value(token)); break;
    case Field::Files:
      require(token, Kind::String, "an object of strings");
      request_.files.emplace_back(keys_.back(), token.text);
      break;
    default: consume_facts(token);
  }
}

void FieldReader::consume_facts(const Token& token) {
  if (token.depth > kRowDepth) {
    if (term_decoder_.take(token, get_target_facts().terms)) ++row_width_;
  } else if (token.kind == Kind::BeginArray) {
    row_width_ = 0;
  } else if (token.kind != Kind::EndArray) {
    throw BadValue{"the facts of " + in_quotes(keys_.back()) +
                   " must be an array of rows, each an array of terms"};
  } else if (token.depth == kRowDepth) {
    end_row();
  } else if (!get_target_facts().tables.back().arity) {
    throw BadValue{"the facts of " + in_quotes(keys_.back()) +
                   " have no rows, so the key must give the arity, as in 'edge/2'"};
  }
}

void FieldReader::begin_table(std::string_view key) {
  Facts::Table& table = get_target_facts().tables.emplace_back(Facts::Table{std::string(key)});
  const std::size_t slash = key.rfind('/');
  if (slash == std::string_view::npos || slash == 0) return;
  const char* end = key.data() + key.size();
  std::size_t arity = kMaxArity + 1;  // unchanged if the digits overflow
  const auto [digits_end, parse_error] = std::from_chars(key.data() + slash + 1, end, arity);
  if (parse_error == std::errc::invalid_argument || digits_end != end) return;
  table.name.resize(slash);
  table.arity = check_arity(arity);
}

void FieldReader::end_row() {
  Facts::Table& table = get_target_facts().tables.back();
  ++table.rows;
  const std::size_t arity = table.arity.value_or(check_arity(row_width_));
  table.arity = arity;
  if (row_width_ == arity) return;
  throw BadValue{"row " + std::to_string(table.rows) + " of " + in_quotes(keys_.back()) + " has " +
                 std::to_string(row_width_) + " terms, but the arity is " + std::to_string(arity)};
}

std::string FieldReader::get_quoted_name() const {
  return in_quotes(kFields.at(std::to_underlying(field_)).name);
}

void FieldReader::require(const Token& token, Kind kind, std::string_view expected_type) const {
  if (token.kind != kind)
    throw BadValue{get_quoted_name() + " must be " + std::string(expected_type)};
}

std::string_view FieldReader::read_string(const Token& token) const {
  require(token, Kind::String, "a string");
  return token.text;
}

bool FieldReader::read_boolean(const Token& token) const {
  require(token, Kind::Boolean, "true or false");
  return token.integer != 0;
}

bool FieldReader::read_choice(const Token& token, std::string_view first,
                              std::string_view second) const {
  if (token.text == first || token.text == second) return token.text == second;
  throw BadValue{get_quoted_name() + " must be " + in_quotes(first) + " or " + in_quotes(second)};
}

std::size_t FieldReader::read_count(const Token& token, std::size_t min_value) const {
  if (token.kind == Kind::BigInteger && !token.text.starts_with('-')) return SIZE_MAX;
  if (token.kind != Kind::Integer || std::cmp_less(token.integer, min_value)) {
    throw BadValue{get_quoted_name() + " must be an integer, " + std::to_string(min_value) +
                   " or more"};
  }
  return static_cast<std::size_t>(token.integer);
}

std::size_t FieldReader::read_count(const Token& token, std::size_t min_value,
                                    std::size_t Limits::* limit) const {
  const std::size_t value = read_count(token, min_value);
  if (value > limits_.*limit)
    throw BadValue{get_quoted_name() + " is over " + describe_limit(limits_, limit)};
  return value;
}

std::string FieldReader::read_id(const Token& token) const {
  // Limited because every event of the request repeats the id.
  constexpr std::size_t kMaxIdBytes = 256;
  if (token.text.size() > kMaxIdBytes) {
    throw BadValue{get_quoted_name() + " must be at most " + std::to_string(kMaxIdBytes) +
                   " bytes long"};
  }
  if (token.kind == Kind::Integer) return std::to_string(token.integer);
  if (token.kind == Kind::BigInteger || token.kind == Kind::Float) return std::string(token.text);
  require(token, Kind::String, "a number or a string");
  std::string json;
  append_string(json, token.text);
  return json;
}

Op FieldReader::read_op(const Token& token) const {
  const std::string_view op_name = read_string(token);
  const auto* found = std::ranges::find(kOpNames, op_name);
  if (found != kOpNames.end()) return static_cast<Op>(found - kOpNames.begin());
  throw BadValue{"unknown op " + in_quotes(op_name)};
}

}  // namespace resolvent::protocol
