// Atoms whose cells are compile-time constants: "is"_atom. Other atoms come from Heap::atom.
#pragma once

#include <array>
#include <string_view>

#include "engine/term/cell.hpp"

namespace resolvent {

// The atom of one ASCII character has that character's code as its id.
inline constexpr std::uint32_t kAsciiAtoms = 128;

// clang-format off
inline constexpr auto kKnownAtoms = std::to_array<std::string_view>({
    "", "[]", "{}", "true", "false", "fail", "otherwise", ":-", "?-", "-->", "=>", "->", "*->",
    "\\+", "call", "catch", "findall", "phrase", ">>", "<<", "\\=", "==", "\\==", "@<", "@>", "@=<",
    "@>=", "=..", "is", "=:=", "=\\=", "=<", ">=", "//", "/\\", "\\/", "**", "mod", "rem", "div",
    "xor", "abs", "min", "max", "inf", "infinite", "nan", "var", "nonvar", "atom", "number",
    "atomic", "compound", "callable", "integer", "float", "string", "compare", "arg", "functor",
    "error", "context", "system", "user", "end_of_file", "none", "on", "off", "codes", "chars",
    "att", "json", "null", "user_input", "user_output", "user_error", "$VAR", "$stream", "$choice",
    "$cut", "$body", "$and", "$or", "$if", "$soft_if", "$wake", "$wakeup", "$cleanup", "$constant",
    "$query", "$det", "$user", "$unknown", "$throw", "$caught", "$soft_cut", "$opaque", "$call",
    "$solution", "$after", "$qualified", "throw", "time", "inferences", "$arg", "$pop", "$try_unify", "$can_unify",
    "$run_cleanup", "$tabled", "$table_fill", "$table_answers", "$variables",
});
// clang-format on

constexpr Cell ascii_atom(char character) { return atom_with_id(character); }

consteval Cell operator""_atom(const char* characters, std::size_t size) {
  const std::string_view text(characters, size);
  if (size == 1) return ascii_atom(text[0]);
  std::uint32_t position = 0;
  while (kKnownAtoms.at(position) != text) ++position;  // an unlisted atom does not compile
  return atom_with_id(kAsciiAtoms + position);
}

// Written as `system`, but the reader never produces it. Module:Goal with this module can call
// internal predicates.
inline constexpr Cell kInternalModule = atom_with_id(kAsciiAtoms + kKnownAtoms.size());
inline constexpr Cell kNil = "[]"_atom;
inline constexpr Cell kPairFunctor = functor("."_atom, 2);

}  // namespace resolvent
