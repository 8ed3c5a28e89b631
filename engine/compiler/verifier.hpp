// Checks compiled code against the instruction table. compile() runs it in builds with assertions.
#pragma once

#include <optional>
#include <string>

#include "engine/compiler/code.hpp"

namespace resolvent {

// Returns a description of the first violation in the code of a predicate with `arity` arguments,
// or nothing if it is valid. It checks:
// - encoding: opcodes, lengths, constants, register and slot ranges, switch tables, jump targets;
// - sites: each belongs to `code`, and has the kind and resume point that its operand requires;
// - on every path: no operand is read or listed as live before it is written; frames and marks are
//   balanced; and at most Heap::kSlack cells are built between two tests of the heap's space.
// A callee's address is dereferenced, so this is no defence against untrusted code. Thread-safe.
std::optional<std::string> find_bytecode_error(const Code& code, std::size_t arity);

}  // namespace resolvent
