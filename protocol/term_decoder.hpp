// Decodes JSON tokens into terms.
#pragma once

#include <string>
#include <vector>

#include "protocol/json_reader.hpp"
#include "protocol/term_tape.hpp"

namespace resolvent::protocol {

// Not thread-safe. `limits` must outlive the decoder.
class TermDecoder {
 public:
  explicit TermDecoder(const Limits& limits) : limits_(limits) {}

  // Appends to `tape`, and returns true if `token` completed a term. Throws Error or BadValue;
  // after either, call reset() before the next term.
  bool take(const Token& token, TermTape& tape);
  void reset();

 private:
  enum class Key : std::uint8_t { Functor, Args, List, Tail, Var, Int, Float, String, Json, Atom };
  enum class FrameKind : std::uint8_t {
    List,
    Items,  // the array under "args" or "list"
    Tagged,
    DocumentArray,
    DocumentObject,
  };
  // An open array or object.
  struct Frame {
    FrameKind kind;
    Key key = Key::Functor;  // the most recent key
    unsigned key_mask = 0;   // a mask of the keys seen
    std::size_t count = 0;
    std::string functor;
  };

  static constexpr unsigned get_key_bit(Key key) { return 1U << static_cast<unsigned>(key); }

  void consume_key(std::string_view name, TermTape& tape);
  void consume_value(const Token& token, bool in_document, TermTape& tape);
  void consume_tagged(const Token& token, TermTape& tape);
  void put_big_integer(std::string_view text, TermTape& tape) const;
  void close_frame(TermTape& tape);
  static void close_tagged(const Frame& frame, TermTape& tape);
  void count_value(TermTape& tape);

  const Limits& limits_;
  std::vector<Frame> frames_;
  std::vector<std::string> document_keys_;
};

}  // namespace resolvent::protocol
