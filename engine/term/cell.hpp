// The 64-bit tagged word that every term is made of.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace resolvent {

// A term, or a component of one. Cells refer to each other by byte offset from the start of their
// heap, so a heap can be moved, copied and saved without relocation. The low three bits are the
// Tag.
enum class Cell : std::uint64_t {};

enum class Tag : std::uint8_t {
  Ref = 0,     // offset of a variable; an unbound variable refers to itself
  Struct = 1,  // offset of a functor, followed by its arguments
  Int = 2,     // 61-bit signed integer
  Symbol = 3,  // atom, functor, or an internal value: see SymbolKind
  AttVar = 4,  // as Ref; the next cell holds the attributes
  List = 5,    // offset of a head and a tail; '.'/2 is never a Struct
  Float = 6,   // a double whose exponent is in the common range
  Box = 7,     // offset of a box header, followed by raw words
};

// The low byte of a cell tagged Symbol. Only atoms and barriers are terms.
enum class SymbolKind : std::uint8_t {
  Atom = 0x03,       // id << 32
  Functor = 0x0B,    // id << 32 | arity << 8
  BoxHeader = 0x13,  // bytes << 16 | BoxKind << 8
  Barrier = 0x1B,    // the target of a cut; never visible to a user's program
  Handle = 0x23,     // address << 8: a clause table, in a choice point
};

enum class BoxKind : std::uint8_t { Float, PositiveInteger, NegativeInteger, String };

inline constexpr std::size_t kCellBytes = sizeof(Cell);
inline constexpr std::int64_t kMaxSmallInt = (std::int64_t{1} << 60) - 1;
inline constexpr std::int64_t kMinSmallInt = -kMaxSmallInt - 1;
inline constexpr std::size_t kMaxArity = (std::size_t{1} << 24) - 1;

// The null term: the first cell of a heap is never a variable.
inline constexpr Cell kNoCell{0};

constexpr std::uint64_t bits(Cell cell) { return static_cast<std::uint64_t>(cell); }
constexpr Tag tag_of(Cell cell) { return static_cast<Tag>(bits(cell) & 7); }
constexpr bool has_kind(Cell cell, SymbolKind kind) {
  return static_cast<SymbolKind>(bits(cell) & 0xFF) == kind;
}

// These classify a dereferenced cell.
constexpr bool is_var(Cell cell) { return (bits(cell) & 3) == 0; }
constexpr bool is_attvar(Cell cell) { return tag_of(cell) == Tag::AttVar; }
constexpr bool is_compound(Cell cell) { return (bits(cell) & 3) == 1; }
constexpr bool is_struct(Cell cell) { return tag_of(cell) == Tag::Struct; }
constexpr bool is_pair(Cell cell) { return tag_of(cell) == Tag::List; }
constexpr bool is_atomic(Cell cell) { return (bits(cell) & 2) != 0; }
constexpr bool is_atom(Cell cell) { return has_kind(cell, SymbolKind::Atom); }
constexpr bool is_callable(Cell cell) { return is_atom(cell) || is_compound(cell); }
constexpr bool is_small_int(Cell cell) { return tag_of(cell) == Tag::Int; }
constexpr bool is_small_float(Cell cell) { return tag_of(cell) == Tag::Float; }
constexpr bool is_box(Cell cell) { return tag_of(cell) == Tag::Box; }
// Whether `cell` contains a heap offset, and so is valid only with its heap.
constexpr bool is_pointer(Cell cell) { return ((0b10110011U >> (bits(cell) & 7)) & 1) != 0; }

constexpr Cell pointer_to(std::size_t index, Tag tag) {
  return Cell{index * kCellBytes + static_cast<std::uint64_t>(tag)};
}
constexpr std::size_t index_of(Cell pointer) { return bits(pointer) / kCellBytes; }

constexpr bool fits_small_int(std::int64_t value) {
  return value >= kMinSmallInt && value <= kMaxSmallInt;
}
constexpr Cell small_int(std::int64_t value) {
  return Cell{static_cast<std::uint64_t>(value) << 3 | static_cast<std::uint64_t>(Tag::Int)};
}
constexpr std::int64_t small_int_value(Cell cell) {
  return static_cast<std::int64_t>(bits(cell)) >> 3;
}

// Self-tagged floats: a bias and a rotation leave Tag::Float in the low bits of zero, infinity and
// every magnitude from 2^-63 to 2^65. Any other result is not a valid cell, and the float is boxed.
inline constexpr std::uint64_t kFloatBias = (1 + 2 * static_cast<std::uint64_t>(Tag::Float)) << 58;
inline constexpr int kFloatRotation = 5;
constexpr Cell try_small_float(double value) {
  return Cell{std::rotl(std::bit_cast<std::uint64_t>(value) + kFloatBias, kFloatRotation)};
}
constexpr double small_float_value(Cell cell) {
  return std::bit_cast<double>(std::rotr(bits(cell), kFloatRotation) - kFloatBias);
}

constexpr Cell atom_with_id(std::uint32_t id) {
  return Cell{std::uint64_t{id} << 32 | static_cast<std::uint64_t>(SymbolKind::Atom)};
}
// The id of an atom, or of a functor's name.
constexpr std::uint32_t atom_id(Cell symbol) { return bits(symbol) >> 32; }

// A name and an arity. Arity 0 names a predicate or a function; no compound term has it.
constexpr Cell functor(Cell name, std::size_t arity) {
  return Cell{std::uint64_t{atom_id(name)} << 32 | arity << 8 |
              static_cast<std::uint64_t>(SymbolKind::Functor)};
}
constexpr Cell functor_name(Cell functor) { return atom_with_id(atom_id(functor)); }
constexpr std::size_t functor_arity(Cell functor) { return (bits(functor) >> 8) & kMaxArity; }

constexpr Cell box_header(BoxKind kind, std::size_t bytes) {
  return Cell{bytes << 16 | static_cast<std::uint64_t>(kind) << 8 |
              static_cast<std::uint64_t>(SymbolKind::BoxHeader)};
}
constexpr bool is_box_header(Cell cell) { return has_kind(cell, SymbolKind::BoxHeader); }
constexpr BoxKind box_kind(Cell header) { return static_cast<BoxKind>((bits(header) >> 8) & 0x7F); }
// Set in the header of a string that is not all ASCII. Other strings are indexed by byte.
inline constexpr std::uint64_t kWideString = 0x8000;
constexpr std::size_t box_bytes(Cell header) { return bits(header) >> 16; }
// The cell count of a box, including its header. Bytes past box_bytes() are zero.
constexpr std::size_t box_cells(Cell header) {
  return 1 + (box_bytes(header) + kCellBytes - 1) / kCellBytes;
}

// Multiplicative hash. Hash tables use the high bits of the result.
constexpr std::uint64_t mix(std::uint64_t word) {
  return (word ^ (word >> 32)) * 0x9E3779B97F4A7C15ULL;
}

}  // namespace resolvent
