#include "protocol/term_decoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace resolvent::protocol {
namespace {

using Kind = Token::Kind;
using Opcode = TermTape::Opcode;

// Indexed by TermDecoder::Key.
constexpr auto kKeyNames = std::to_array<std::string_view>(
    {"functor", "args", "list", "tail", "var", "int", "float", "string", "json", "atom"});

void put_float(double value, TermTape& tape) {
  tape.put(Opcode::Float, std::bit_cast<std::uint64_t>(value));
}

double read_tagged_float(const Token& token) {
  using DoubleLimits = std::numeric_limits<double>;
  if (token.kind == Kind::Float) return token.real;
  if (token.kind == Kind::Integer) return static_cast<double>(token.integer);
  if (token.kind == Kind::BigInteger) {
    const double value = std::strtod(std::string(token.text).c_str(), nullptr);
    if (std::isfinite(value)) return value;
    throw BadValue{"the number is too large for a float"};
  }
  if (token.text == "inf") return DoubleLimits::infinity();
  if (token.text == "-inf") return -DoubleLimits::infinity();
  if (token.text == "nan") return DoubleLimits::quiet_NaN();
  throw BadValue{R"('float' must be a number, "inf", "-inf" or "nan")"};
}

}  // namespace

bool TermDecoder::take(const Token& token, TermTape& tape) {
  if (token.kind == Kind::Key) {
    consume_key(token.text, tape);
    return false;
  }
  if (token.kind == Kind::EndArray || token.kind == Kind::EndObject) {
    close_frame(tape);
  } else if (frames_.empty()) {
    consume_value(token, false, tape);
  } else if (frames_.back().kind == FrameKind::Tagged) {
    consume_tagged(token, tape);
  } else {
    consume_value(token, frames_.back().kind >= FrameKind::DocumentArray, tape);
  }
  if (frames_.empty()) {
    tape.put(Opcode::End);
    return true;
  }
  if (token.kind != Kind::BeginArray && token.kind != Kind::BeginObject) count_value(tape);
  return false;
}

void TermDecoder::reset() {
  frames_.clear();
  document_keys_.clear();
}

void TermDecoder::consume_key(std::string_view name, TermTape& tape) {
  Frame& frame = frames_.back();
  if (frame.kind == FrameKind::DocumentObject) {
    add_key(document_keys_, name, limits_);
    tape.put(Opcode::Text, name);
    return;
  }
  const auto* found = std::ranges::find(kKeyNames, name);
  if (found == kKeyNames.end()) {
    throw BadValue{"unknown key " + in_quotes(name) +
                   R"( in a term; a JSON document goes in {"json": ...})"};
  }
  frame.key = static_cast<Key>(found - kKeyNames.begin());
  if ((frame.key_mask & get_key_bit(frame.key)) != 0) throw duplicate_key(name);
  frame.key_mask |= get_key_bit(frame.key);
}

void TermDecoder::consume_value(const Token& token, bool in_document, TermTape& tape) {
  switch (token.kind) {
    case Kind::Integer: tape.put(Opcode::Integer, static_cast<std::uint64_t>(token.integer)); break;
    case Kind::BigInteger: put_big_integer(token.text, tape); break;
    case Kind::Float: put_float(token.real, tape); break;
    case Kind::BeginArray:
      frames_.push_back({in_document ? FrameKind::DocumentArray : FrameKind::List});
      break;
    case Kind::BeginObject:
      frames_.push_back({in_document ? FrameKind::DocumentObject : FrameKind::Tagged});
      break;
    default:
      tape.put(token.kind == Kind::String ? Opcode::Text : Opcode::Atom, token.text);
      if (in_document && token.kind != Kind::String) tape.put_compound("@", 1);
  }
}

void TermDecoder::consume_tagged(const Token& token, TermTape& tape) {
  const Key key = frames_.back().key;
  const auto require = [&](Kind kind, const char* expected_type) {
    if (token.kind == kind) return;
    throw BadValue{in_quotes(kKeyNames.at(std::to_underlying(key))) + " must be " + expected_type};
  };
  switch (key) {
    case Key::Tail:
    case Key::Json: consume_value(token, key == Key::Json, tape); break;
    case Key::Args:
    case Key::List:
      require(Kind::BeginArray, "an array");
      frames_.push_back({FrameKind::Items});
      break;
    case Key::Functor:
      require(Kind::String, "a string");
      frames_.back().functor = token.text;
      break;
    case Key::Var:
    case Key::String:
      require(Kind::String, "a string");
      tape.put(key == Key::Var ? Opcode::Variable : Opcode::String, token.text);
      break;
    case Key::Atom:
      require(Kind::String, "a string");
      tape.put(Opcode::Atom, token.text);
      break;
    case Key::Float: put_float(read_tagged_float(token), tape); break;
    case Key::Int:
      if (token.kind == Kind::Integer) return consume_value(token, false, tape);
      put_big_integer(token.text, tape);
  }
}

void TermDecoder::put_big_integer(std::string_view text, TermTape& tape) const {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const auto is_digit = [](char character) { return character >= '0' && character <= '9'; };
  if (digits.empty() || !std::ranges::all_of(digits, is_digit)) {
    throw BadValue{"'int' must be a string of decimal digits, with an optional minus sign"};
  }
  if (digits.size() > limits_.integer_digits) throw too_large(limits_, &Limits::integer_digits);
  tape.put(Opcode::BigInteger, text);
}

void TermDecoder::close_frame(TermTape& tape) {
  const Frame& frame = frames_.back();
  switch (frame.kind) {
    case FrameKind::List:
    case FrameKind::DocumentArray: tape.put(Opcode::List, frame.count); break;
    case FrameKind::Items: frames_[frames_.size() - 2].count = frame.count; break;
    case FrameKind::Tagged: close_tagged(frame, tape); break;
    case FrameKind::DocumentObject:
      require_distinct(std::span(document_keys_).last(frame.count));
      document_keys_.resize(document_keys_.size() - frame.count);
      tape.put(Opcode::List, frame.count);
      tape.put_compound("json", 1);
  }
  frames_.pop_back();
}

void TermDecoder::close_tagged(const Frame& frame, TermTape& tape) {
  if (frame.key_mask == (get_key_bit(Key::Functor) | get_key_bit(Key::Args))) {
    if (frame.count == 0 || frame.count > kMaxArity) {
      throw BadValue{"'args' must hold from 1 to " + std::to_string(kMaxArity) + " terms"};
    }
    tape.put_compound(frame.functor, frame.count);
  } else if (frame.key_mask == (get_key_bit(Key::List) | get_key_bit(Key::Tail))) {
    tape.put(frame.key == Key::Tail ? Opcode::PartialList : Opcode::TailFirst, frame.count);
  } else if (frame.key_mask != get_key_bit(frame.key) || frame.key < Key::Var) {
    throw BadValue{
        "an object that is a term has 'functor' and 'args', or 'list' and 'tail', or one of "
        "'var', 'atom', 'int', 'float', 'string' and 'json'"};
  }
}

void TermDecoder::count_value(TermTape& tape) {
  Frame& frame = frames_.back();
  if (frame.kind != FrameKind::Tagged) ++frame.count;
  if (frame.kind == FrameKind::DocumentObject) tape.put_compound("=", 2);
}

}  // namespace resolvent::protocol
