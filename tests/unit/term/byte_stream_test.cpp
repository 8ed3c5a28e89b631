#include "engine/term/byte_stream.hpp"

#include <gtest/gtest.h>

namespace resolvent {
namespace {

using namespace std::string_view_literals;

TEST(ByteStream, HasAStableEncoding) {
  constexpr auto kBytes = "\x7F\xAC\x02\x03\x02hi\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"sv;
  ByteWriter out;
  out.write_varint(127);
  out.write_varint(300);
  out.write_signed_varint(-2);
  out.write_string("hi");
  out.write_varint(UINT64_MAX);
  EXPECT_EQ(out.take_bytes(), kBytes);

  ByteReader in(kBytes);
  EXPECT_EQ(in.read_varint(), 127U);
  EXPECT_EQ(in.read_varint(), 300U);
  EXPECT_EQ(in.read_signed_varint(), -2);
  EXPECT_EQ(in.read_utf8(), "hi");
  EXPECT_EQ(in.read_varint(), UINT64_MAX);
  EXPECT_EQ(in.get_remaining_size(), 0U);
}

TEST(ByteStream, RejectsTruncatedOrMalformedInput) {
  EXPECT_THROW(ByteReader("\x80").read_varint(), BadSnapshot);
  EXPECT_THROW(ByteReader("\x03hi").read_string(), BadSnapshot);
  EXPECT_THROW(ByteReader("\x01\xFF").read_utf8(), BadSnapshot);
  EXPECT_EQ(ByteReader("\x01\xFF").read_string(), "\xFF");
}

// A struct as three successive releases encode it. Release N knows sections 1 to N.
struct Sample {
  std::uint32_t id = 0;
  std::string label = "default";
  bool is_enabled = false;

  bool operator==(const Sample&) const = default;
};

void transfer_sample(auto& codec, auto& sample, SectionTag last_known_tag) {
  codec.transfer_varint(sample.id);
  if (last_known_tag >= 1 && codec.transfer_section(1, sample.label != Sample{}.label)) {
    codec.transfer_utf8(sample.label);
  }
  if (last_known_tag >= 2 && codec.transfer_section(2, sample.is_enabled)) {
    codec.transfer_bool(sample.is_enabled);
  }
  codec.end_sections();
}

Sample round_trip(const Sample& sample, SectionTag writer_last_tag, SectionTag reader_last_tag) {
  ByteWriter out;
  transfer_sample(out, sample, writer_last_tag);
  ByteReader in(out.get_bytes());
  Sample decoded;
  transfer_sample(in, decoded, reader_last_tag);
  in.expect_end();
  return decoded;
}

TEST(Sections, AbsentSectionsTakeTheirDefaults) {
  const Sample sample{7, "label", true};
  EXPECT_EQ(round_trip(sample, 0, 2), (Sample{.id = 7}));
  EXPECT_EQ(round_trip(sample, 1, 2), (Sample{.id = 7, .label = "label"}));
  EXPECT_EQ(round_trip(sample, 2, 2), sample);
  EXPECT_EQ(round_trip({.is_enabled = true}, 2, 2), (Sample{.is_enabled = true}));
}

TEST(Sections, AnOlderReaderAcceptsDefaultsAndRejectsAnUnknownSection) {
  EXPECT_EQ(round_trip({.id = 7}, 2, 0), (Sample{.id = 7}));
  try {
    round_trip({.is_enabled = true}, 2, 1);
    FAIL() << "expected BadSnapshot";
  } catch (const BadSnapshot& error) {
    EXPECT_EQ(error.kind(), BadSnapshot::Kind::OtherEngine);
    EXPECT_STREQ(error.what(), "The snapshot uses section 2, which requires a later release.");
  }
}

TEST(Sections, FormatOneHasNoSectionList) {
  ByteReader in("\x07\x01");
  in.set_version(1);
  Sample decoded;
  transfer_sample(in, decoded, 2);
  EXPECT_EQ(decoded, (Sample{.id = 7}));
  EXPECT_EQ(in.read_varint(), 1U);
}

}  // namespace
}  // namespace resolvent
