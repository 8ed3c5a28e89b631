// Reads the value of one request field, token by token.
#pragma once

#include "protocol/fields.hpp"
#include "protocol/term_decoder.hpp"

namespace resolvent::protocol {

// Not thread-safe. `request` and `limits` must outlive the reader.
class FieldReader {
 public:
  FieldReader(Request& request, const Limits& limits)
      : request_(request), limits_(limits), term_decoder_(limits) {}

  void begin(Field field);
  // Throws BadValue or Error.
  void consume(const Token& token);

 private:
  void consume_scalar(const Token& token);
  void consume_member(const Token& token);
  void consume_facts(const Token& token);
  void begin_table(std::string_view key);
  void end_row();
  Facts& get_target_facts() { return field_ == Field::Remove ? request_.removals : request_.facts; }

  std::string get_quoted_name() const;
  void require(const Token& token, Token::Kind kind, std::string_view expected_type) const;
  std::string_view read_string(const Token& token) const;
  bool read_boolean(const Token& token) const;
  // Returns false if `token` is `first` and true if it is `second`. Throws otherwise.
  bool read_choice(const Token& token, std::string_view first, std::string_view second) const;
  std::size_t read_count(const Token& token, std::size_t min_value) const;
  std::size_t read_count(const Token& token, std::size_t min_value,
                         std::size_t Limits::* limit) const;
  std::string read_id(const Token& token) const;
  Op read_op(const Token& token) const;

  Request& request_;
  const Limits& limits_;
  TermDecoder term_decoder_;
  Field field_ = Field::Theory;
  std::vector<std::string> keys_;
  std::size_t row_width_ = 0;
};

}  // namespace resolvent::protocol
