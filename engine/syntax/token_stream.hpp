// Tokenizes a text outside any session, with the default syntax flags.
#pragma once

#include "engine/syntax/lexer.hpp"

namespace resolvent {

// Not thread-safe. `text` must be valid UTF-8, and must outlive the stream.
class TokenStream {
 public:
  explicit TokenStream(std::string_view text, std::size_t offset = 0)
      : lexer_(heap_, flags_, text, offset) {}

  // Advances to the next token and returns its kind.
  TokenKind read_next() {
    heap_.undo(heap_base_);
    lexer_.next(token_);
    return token_.kind;
  }
  const Token& get_token() const { return token_; }
  bool is_functor() const {
    return token_.kind == TokenKind::Name && lexer_.is_followed_by_open_paren(token_);
  }
  // Returns the text of an atom token, or "" for any other token.
  std::string_view get_name() const {
    return token_.kind == TokenKind::Name ? heap_.atom_text(token_.value) : "";
  }
  // Returns the text of an atom or string token, or "" for any other token.
  std::string_view get_text() const {
    const bool is_string = token_.kind == TokenKind::Text && heap_.is_string(token_.value);
    return is_string ? heap_.box_text(token_.value) : get_name();
  }

 private:
  MemoryAccount account_{MemoryAccount::kUnlimited, nullptr};
  Symbols symbols_{account_};
  Heap heap_{symbols_, account_};
  Heap::Mark heap_base_ = heap_.mark();
  SyntaxFlags flags_;
  Lexer lexer_;
  Token token_;
};

}  // namespace resolvent
