#include "protocol/term_tape.hpp"

#include "engine/term/bigint_conversion.hpp"

namespace resolvent::protocol {
namespace {

using Opcode = TermTape::Opcode;

// The estimated size of an entry of `variables_`.
constexpr std::size_t kBytesPerVariableName = 64;

// Pops the top `count` cells of `stack`, and returns the compound or list built from them.
Cell build_compound(Heap& heap, WorkStack& stack, Opcode opcode, std::size_t count) {
  const std::span<const Cell> operands = stack.cells().last(count);
  Cell term = kNoCell;
  switch (opcode) {
    case Opcode::Compound: term = heap.make(operands.back(), operands.first(count - 1)); break;
    case Opcode::PartialList:
      term = heap.make_list(operands.first(count - 1), operands.back());
      break;
    case Opcode::TailFirst: term = heap.make_list(operands.subspan(1), operands.front()); break;
    default: term = heap.make_list(operands);
  }
  stack.truncate(stack.size() - count);
  return term;
}

}  // namespace

void TermTape::put(Opcode opcode, std::uint64_t number) {
  out_.write_enum(opcode);
  out_.write_varint(number);
}

void TermTape::put(Opcode opcode, std::string_view text) {
  out_.write_enum(opcode);
  out_.write_string(text);
}

void TermTape::put_compound(std::string_view name, std::size_t arity) {
  put(Opcode::Atom, name);
  put(Opcode::Compound, arity);
}

Cell TermLoader::next(Heap& heap) {
  WorkStack stack(heap);
  for (;;) {
    const Opcode opcode = in_.read_enum(Opcode::Text);
    const std::uint64_t number = in_.read_varint();
    if (opcode == Opcode::End) return stack.pop();
    heap.spend(4);
    const Cell term = build(heap, stack, opcode, number);
    if (on_text_ && (opcode == Opcode::Text || opcode == Opcode::String)) on_text_(term);
    stack.push(term);
  }
}

Cell TermLoader::build(Heap& heap, WorkStack& stack, Opcode opcode, std::uint64_t number) {
  switch (opcode) {
    case Opcode::Text:
    case Opcode::Atom: return heap.atom(in_.read_raw(number));
    case Opcode::String: return heap.make_string(in_.read_raw(number));
    case Opcode::BigInteger:
      return integer_from_digits(heap, std::string(in_.read_raw(number)), 10);
    case Opcode::Integer: return heap.make_integer(static_cast<std::int64_t>(number));
    case Opcode::Float: return heap.make_float(std::bit_cast<double>(number));
    case Opcode::List: return build_compound(heap, stack, opcode, number);
    case Opcode::Variable: {
      const std::string_view name = in_.read_raw(number);
      if (name == "_") return heap.new_var();
      Cell& variable = variables_[name];
      if (variable != kNoCell) return variable;
      heap.account().require(variables_.size() * kBytesPerVariableName);
      return variable = heap.new_var();
    }
    default: return build_compound(heap, stack, opcode, number + 1);
  }
}

}  // namespace resolvent::protocol
