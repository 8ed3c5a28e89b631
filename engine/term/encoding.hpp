// Constants shared by Encoder and Decoder. Their values are part of the format in
// docs/snapshots.md.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace resolvent {

// The version that is written. Every earlier version, from 1, can be read.
inline constexpr std::uint8_t kFormatVersion = 2;
inline constexpr std::uint8_t kFirstVersionWithSections = 2;

// The low three bits of a cell's first varint.
enum class CellTag : std::uint8_t {
  Variable = 0,
  Compound = 1,
  Integer = 2,
  Atom = 3,
  Attributed = 4,
  Pair = 5,
  Extended = 6,  // the next three bits are an ExtendedTag
  Boxed = 7,
};
enum class ExtendedTag : std::uint8_t {
  Functor = 0,
  Float = 1,
  FloatBox = 2,
  PositiveBox = 3,
  NegativeBox = 4,
  StringBox = 5,
  Barrier = 6,
};
inline constexpr int kCellTagBits = 3;

// Symbol codes. From kFirstSymbol on they index the predefined atoms, then the inline ones so far.
inline constexpr std::uint64_t kInlineSymbol = 0;  // the atom's text follows
inline constexpr std::uint64_t kInternalModuleSymbol = 1;
inline constexpr std::uint64_t kFirstSymbol = 2;

enum class ChunkTag : std::uint8_t {
  Inline = 0,    // the content follows, and shares the enclosing symbol table
  Embedded = 1,  // a string follows, with its own symbol table
  External = 2,  // the hash of a chunk in a PartSink follows
};

constexpr std::uint64_t encode_zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t decode_zigzag(std::uint64_t code) {
  return static_cast<std::int64_t>(code >> 1 ^ -(code & 1));
}

// XXH3-64.
std::uint64_t checksum(std::string_view bytes);
// XXH3-128, high half first.
using ChunkHash = std::array<std::uint64_t, 2>;
ChunkHash hash_chunk(std::string_view bytes);
// 32 hexadecimal digits.
std::string format_chunk_hash(const ChunkHash& hash);

}  // namespace resolvent
