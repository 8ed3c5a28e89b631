#include "engine/term/byte_stream.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "engine/term/utf8.hpp"

namespace resolvent {

static_assert(std::endian::native == std::endian::little);

std::string ByteWriter::take_bytes() {
  bytes_.resize(std::exchange(size_, 0));
  return std::move(bytes_);
}

void ByteWriter::grow(std::size_t byte_count) {
  constexpr std::size_t kInitialCapacity = 256;
  bytes_.resize(std::max({size_ + byte_count, 2 * size_, kInitialCapacity}));
}

void ByteWriter::write_raw(std::string_view bytes) {
  std::ranges::copy(bytes, reserve(bytes.size()));
  size_ += bytes.size();
}

void ByteWriter::write_string(std::string_view bytes) {
  write_varint(bytes.size());
  write_raw(bytes);
}

void throw_damaged(const char* reason) {
  throw BadSnapshot(BadSnapshot::Kind::Damaged,
                    std::string("The snapshot is damaged: ") + reason + ".");
}

void throw_mismatched(const std::string& reason) {
  throw BadSnapshot(BadSnapshot::Kind::Mismatched, "The snapshot " + reason + ".");
}

void throw_unsupported(const std::string& feature) {
  throw BadSnapshot(BadSnapshot::Kind::OtherEngine,
                    "The snapshot uses " + feature + ", which requires a later release.");
}

std::string_view ByteReader::read_raw(std::size_t size) {
  validate(size <= get_remaining_size(), "unexpected end of input");
  return {std::exchange(position_, position_ + size), size};
}

std::uint64_t ByteReader::read_fixed64() {
  std::uint64_t value = 0;
  std::memcpy(&value, read_raw(sizeof value).data(), sizeof value);
  return value;
}

std::string_view ByteReader::read_utf8() {
  const std::string_view text = read_string();
  validate(find_invalid_utf8(text) == std::string_view::npos, "a string is not valid UTF-8");
  return text;
}

bool ByteReader::read_section(SectionTag tag) {
  if (version_ < kFirstVersionWithSections) return false;
  const char* const start = position_;
  if (read_varint() == tag) return true;
  position_ = start;
  return false;
}

}  // namespace resolvent
