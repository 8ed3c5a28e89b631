#include "clients/cli/remote/reply.hpp"

#include <stdexcept>

#include "protocol/term_decoder.hpp"

namespace resolvent::cli {
namespace {

using protocol::Token;
using Kind = Token::Kind;

// Identifies each value by its key path, such as "/error/details/line".
class ReplyReader final : public protocol::TokenHandler {
 public:
  ReplyReader(std::string_view text, const protocol::Limits& limits, Reply& reply)
      : text_(text), decoder_(limits), reply_(reply) {}

  void take(const Token& token) override {
    if (is_in_term_) {
      is_in_term_ = !decoder_.take(token, reply_.terms);
    } else if (token.kind == Kind::BeginObject) {
      on_begin_object(token);
    } else if (token.kind == Kind::EndObject) {
      on_end_object(token);
    } else if (token.kind == Kind::Key) {
      on_key(token.text);
    } else if (token.kind != Kind::BeginArray && token.kind != Kind::EndArray) {
      on_scalar(token);
    }
  }

 private:
  void on_begin_object(const Token& token) {
    path_lengths_.push_back(path_.size());
    if (path_ == "/error") error_start_ = token.offset;
    if (path_ == "/error/details") reply_.error.details.emplace_back();
    if (path_ == "/error/stack") reply_.error.stack.emplace_back();
    if (path_ == "/theories" || path_ == "/predicates") reply_.items.emplace_back();
  }

  void on_end_object(const Token& token) {
    path_.resize(path_lengths_.back());
    path_lengths_.pop_back();
    if (path_ != "/error") return;
    reply_.error.json = text_.substr(error_start_, token.offset + 1 - error_start_);
  }

  void on_key(std::string_view key) {
    path_.resize(path_lengths_.back());
    const bool is_binding = path_ == "/bindings";
    if (is_binding) reply_.names.emplace_back(key);
    path_.append("/").append(key);
    is_in_term_ = is_binding || path_ == "/constraints";
    reply_.has_constraints |= path_ == "/constraints";
  }

  void on_scalar(const Token& token) {
    if (path_lengths_.empty()) return;
    const std::string_view parent_path = std::string_view(path_).substr(0, path_lengths_.back());
    const std::string_view key = std::string_view(path_).substr(parent_path.size() + 1);
    ErrorInfo& error = reply_.error;
    if (parent_path.empty()) {
      read_top_level_member(key, token);
    } else if (parent_path == "/error") {
      if (key == "code") error.code = token.text;
      if (key == "message") error.message = token.text;
      if (key == "term") error.term = token.integer;
    } else if (parent_path == "/error/details" && !error.details.empty()) {
      read_location_member(error.details.back(), key, token);
      if (key == "column") error.details.back().column = token.integer;
      if (key == "message") error.details.back().message = token.text;
    } else if (parent_path == "/error/stack" && !error.stack.empty()) {
      read_location_member(error.stack.back(), key, token);
      if (key == "predicate") error.stack.back().predicate = token.text;
    } else if ((parent_path == "/theories" || parent_path == "/predicates") &&
               !reply_.items.empty()) {
      read_theory_info_member(reply_.items.back(), key, token);
    }
  }

  void read_top_level_member(std::string_view key, const Token& token) {
    if (key == "event") reply_.event = token.text;
    if (key == "id" && token.kind == Kind::Integer) reply_.id = token.integer;
    if (key == "last_request_id") reply_.last_request_id = token.integer;
    if (key == "seq") reply_.seq = token.integer;
    if (key == "session") reply_.session = token.text;
    if (key == "status") reply_.status = token.text;
    if (key == "halted") reply_.halted = token.text == "true";
    if (key == "text" || key == "output") reply_.output = token.text;
    if (key == "warnings") reply_.warnings.emplace_back(token.text);
    read_theory_info_member(reply_.theory, key, token);
  }

  static void read_location_member(auto& location, std::string_view key, const Token& token) {
    if (key == "source") location.source = token.text;
    if (key == "line") location.line = token.integer;
  }

  static void read_theory_info_member(Reply::TheoryInfo& info, std::string_view key,
                                      const Token& token) {
    if (key == "name") info.name = token.text;
    if (key == "version") info.version = token.integer;
    if (key == "bytes") info.bytes = token.integer;
    if (key == "added") info.added = token.integer;
    if (key == "removed") info.removed = token.integer;
    if (key == "arity") info.arity = token.integer;
    if (key == "clauses") info.clauses = token.integer;
    if (key == "dynamic") info.dynamic = token.text == "true";
  }

  std::string_view text_;
  protocol::TermDecoder decoder_;
  Reply& reply_;
  std::string path_;
  // The length of `path_` at the start of each open object.
  std::vector<std::size_t> path_lengths_;
  std::size_t error_start_ = 0;
  bool is_in_term_ = false;
};

std::runtime_error make_parse_error(const std::string& reason) {
  return std::runtime_error("cannot parse the server's reply: " + reason);
}

}  // namespace

Reply parse_reply(std::string_view text) {
  // No limits: `text` is already in memory, and its size bounds the depth and the digit count.
  const protocol::Limits limits{.json_depth = text.size(), .integer_digits = text.size()};
  Reply reply;
  ReplyReader reader(text, limits, reply);
  try {
    protocol::read_json(text, limits, reader);
  } catch (const protocol::Error& error) {
    throw make_parse_error(error.message);
  } catch (const protocol::BadValue& invalid) {
    throw make_parse_error(invalid.message);
  }
  return reply;
}

}  // namespace resolvent::cli
