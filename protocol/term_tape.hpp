// The validated terms of a request, stored until a heap is available.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "engine/term/byte_stream.hpp"
#include "engine/term/heap.hpp"

namespace resolvent::protocol {

// A sequence of terms in postfix order, in one flat buffer. A request's terms are parsed before its
// query exists, and an object's keys can be in any order; postfix order supports both.
class TermTape {
 public:
  enum class Opcode : std::uint8_t {
    Atom,         // text
    String,       // text
    Variable,     // text
    BigInteger,   // text
    Integer,      // number
    Float,        // number: the bit pattern
    Compound,     // number: the arity; operands: the arguments, then the name
    List,         // number: the length; operands: the items
    PartialList,  // number: the length; operands: the items, then the tail
    TailFirst,    // number: the length; operands: the tail, then the items
    End,          // number: unused; one term is complete
    Text,         // text: an atom that was a JSON string
  };

  void put(Opcode opcode, std::uint64_t number = 0);
  void put(Opcode opcode, std::string_view text);
  void put_compound(std::string_view name, std::size_t arity);

  std::string_view bytes() const { return out_.get_bytes(); }

 private:
  ByteWriter out_;
};

// Builds the terms of a tape one at a time. The tape must outlive the loader. Not thread-safe.
class TermLoader {
 public:
  // Called with each string, and each atom that was a JSON string.
  using TextHandler = std::function<void(Cell)>;

  explicit TermLoader(const TermTape& tape, TextHandler on_text = {})
      : in_(tape.bytes()), on_text_(std::move(on_text)) {}

  // Throws LimitReached.
  Cell next(Heap& heap);
  // Starts a new variable scope. Within a scope, equal names denote the same variable.
  void clear_variables() { variables_.clear(); }

 private:
  Cell build(Heap& heap, WorkStack& stack, TermTape::Opcode opcode, std::uint64_t number);

  ByteReader in_;
  TextHandler on_text_;
  std::map<std::string_view, Cell> variables_;
};

}  // namespace resolvent::protocol
