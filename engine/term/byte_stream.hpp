// Integers, strings and tagged sections as bytes. docs/snapshots.md has the format.
//
// Each write_x method of ByteWriter has a read_x method in ByteReader. Both classes also have the
// same transfer_x methods, so that one function template can encode and decode a plain struct.
// Neither class is thread-safe.
#pragma once

#include <concepts>
#include <limits>
#include <optional>
#include <ranges>

#include "engine/term/encoding.hpp"
#include "engine/term/snapshot_error.hpp"

namespace resolvent {

// Identifies a section within one section list. Tags start at 1, and ascend within a list.
using SectionTag = std::uint32_t;

class ByteWriter {
 public:
  std::string_view get_bytes() const { return {bytes_.data(), size_}; }
  std::string take_bytes();

  // LEB128.
  void write_varint(std::uint64_t value) {
    constexpr std::size_t kMaxVarintBytes = 10;
    char* position = reserve(kMaxVarintBytes);
    for (; value >= 0x80; value >>= 7) *position++ = static_cast<char>(value | 0x80);
    *position++ = static_cast<char>(value);
    size_ = position - bytes_.data();
  }
  void write_signed_varint(std::int64_t value) { write_varint(encode_zigzag(value)); }
  // Returns `value`, so that the call can be the condition for writing an optional field.
  bool write_bool(bool value) {
    write_varint(value ? 1 : 0);
    return value;
  }
  template <typename Enum>
  void write_enum(Enum value) {
    write_varint(static_cast<std::uint64_t>(value));
  }
  // Little-endian.
  void write_fixed64(std::uint64_t value) {
    write_raw({reinterpret_cast<const char*>(&value), sizeof value});
  }
  void write_raw(std::string_view bytes);
  // The size, then the bytes.
  void write_string(std::string_view bytes);
  // The item count, then `write_item(item)` for each item.
  template <typename Items, typename WriteItem>
  void write_list(const Items& items, WriteItem write_item) {
    write_varint(items.size());
    for (const auto& item : items) write_item(item);
  }

  // Starts section `tag` if `is_present`, and returns `is_present`; the caller then writes its
  // fields. Omit a section whose fields have their default values.
  bool write_section(SectionTag tag, bool is_present = true) {
    if (is_present) write_varint(tag);
    return is_present;
  }
  // Terminates a section list, which may be empty.
  void end_sections() { write_varint(0); }

  void transfer_varint(std::uint64_t value, std::uint64_t /*max*/ = 0) { write_varint(value); }
  void transfer_varints(auto... values) { (write_varint(values), ...); }
  void transfer_fixed64(std::uint64_t value) { write_fixed64(value); }
  void transfer_signed_varint(std::int64_t value) { write_signed_varint(value); }
  void transfer_bool(bool value) { write_bool(value); }
  template <typename Enum>
  void transfer_enum(Enum value, Enum /*last*/) {
    write_enum(value);
  }
  void transfer_string(std::string_view bytes) { write_string(bytes); }
  void transfer_utf8(std::string_view text) { write_string(text); }
  void transfer_list(const auto& items, auto transfer_item) { write_list(items, transfer_item); }
  void transfer_map(const auto& map, auto transfer_entry) {
    write_list(map, [&](const auto& entry) { transfer_entry(entry.first, entry.second); });
  }
  template <typename Value>
  void transfer_optional(const std::optional<Value>& value, auto transfer_value) {
    write_bool(value.has_value());
    if (value) transfer_value(*value);
  }
  bool transfer_section(SectionTag tag, bool is_present) { return write_section(tag, is_present); }

 private:
  // Returns the write position, with at least `byte_count` bytes of capacity after it.
  char* reserve(std::size_t byte_count) {
    if (bytes_.size() - size_ < byte_count) [[unlikely]] {
      grow(byte_count);
    }
    return bytes_.data() + size_;
  }
  void grow(std::size_t byte_count);

  std::string bytes_;
  std::size_t size_ = 0;
};

// Each throws a BadSnapshot of the kind that it names.
[[noreturn]] void throw_damaged(const char* reason);
[[noreturn]] void throw_mismatched(const std::string& reason);
// BadSnapshot::Kind::OtherEngine, for a `feature` that only a later release knows.
[[noreturn]] void throw_unsupported(const std::string& feature);

// Throws BadSnapshot::Kind::Damaged unless `is_valid`.
inline void validate(bool is_valid, const char* reason) {
  if (!is_valid) [[unlikely]] {
    throw_damaged(reason);
  }
}

// Decodes and validates the output of a ByteWriter. Every method can throw BadSnapshot.
class ByteReader {
 public:
  // `bytes` must outlive the reader and the views that it returns.
  explicit ByteReader(std::string_view bytes)
      : position_(bytes.data()), end_(position_ + bytes.size()) {}

  // The format version of the input; kFormatVersion unless set.
  std::uint8_t get_version() const { return version_; }
  void set_version(std::uint8_t version) { version_ = version; }

  std::size_t get_remaining_size() const { return end_ - position_; }
  void expect_end() const { validate(position_ == end_, "trailing bytes after the last field"); }

  std::uint64_t read_varint() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      validate(position_ != end_ && shift < 64, "unterminated varint");
      const auto byte = static_cast<std::uint8_t>(*position_++);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }
  std::uint64_t read_varint(std::uint64_t max) {
    const std::uint64_t value = read_varint();
    validate(value <= max, "varint out of range");
    return value;
  }
  // The number of following items, each of which takes at least one byte.
  std::size_t read_count() { return read_varint(get_remaining_size()); }
  std::int64_t read_signed_varint() { return decode_zigzag(read_varint()); }
  bool read_bool() { return read_varint(1) != 0; }
  template <typename Enum>
  Enum read_enum(Enum last) {
    return static_cast<Enum>(read_varint(static_cast<std::uint64_t>(last)));
  }
  std::uint64_t read_fixed64();
  std::string_view read_raw(std::size_t size);
  std::string_view read_string() { return read_raw(read_varint()); }
  // A string that must be valid UTF-8.
  std::string_view read_utf8();
  // Calls `read_item()` once for each item.
  template <typename ReadItem>
  void read_list(ReadItem read_item) {
    for (std::size_t remaining = read_count(); remaining > 0; --remaining) read_item();
  }

  // Returns whether section `tag` is next; the caller then reads its fields. Format 1 has no
  // section lists, so there every section is absent.
  bool read_section(SectionTag tag);
  // Throws BadSnapshot::Kind::OtherEngine if the list has a section that was not read.
  void end_sections() {
    if (version_ < kFirstVersionWithSections) return;
    if (const std::uint64_t tag = read_varint(); tag != 0) [[unlikely]] {
      throw_unsupported("section " + std::to_string(tag));
    }
  }

  template <std::integral Integer>
  void transfer_varint(Integer& value, std::uint64_t max = std::numeric_limits<Integer>::max()) {
    value = static_cast<Integer>(read_varint(max));
  }
  void transfer_varints(auto&... values) { (transfer_varint(values), ...); }
  void transfer_fixed64(std::uint64_t& value) { value = read_fixed64(); }
  void transfer_signed_varint(std::int64_t& value) { value = read_signed_varint(); }
  void transfer_bool(bool& value) { value = read_bool(); }
  template <typename Enum>
  void transfer_enum(Enum& value, Enum last) {
    value = read_enum(last);
  }
  void transfer_string(std::string& bytes) { bytes = read_string(); }
  void transfer_utf8(std::string& text) { text = read_utf8(); }
  // These two add to the container, which for a list may be a set.
  template <typename Items, typename TransferItem>
  void transfer_list(Items& items, TransferItem transfer_item) {
    read_list([&] {
      std::ranges::range_value_t<Items> item{};
      transfer_item(item);
      if constexpr (requires { items.push_back(std::move(item)); }) {
        items.push_back(std::move(item));
      } else {
        items.insert(std::move(item));
      }
    });
  }
  template <typename Map, typename TransferEntry>
  void transfer_map(Map& map, TransferEntry transfer_entry) {
    read_list([&] {
      typename Map::key_type key{};
      typename Map::mapped_type value{};
      transfer_entry(key, value);
      map.insert_or_assign(std::move(key), std::move(value));
    });
  }
  template <typename Value>
  void transfer_optional(std::optional<Value>& value, auto transfer_value) {
    value.reset();
    if (read_bool()) transfer_value(value.emplace(Value{}));
  }
  bool transfer_section(SectionTag tag, bool /*is_present*/) { return read_section(tag); }

 private:
  const char* position_;
  const char* end_;
  std::uint8_t version_ = kFormatVersion;
};

}  // namespace resolvent
