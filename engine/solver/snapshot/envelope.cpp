#include "engine/solver/snapshot/envelope.hpp"

namespace resolvent {

void write_header(ByteWriter& out, std::string_view magic) {
  out.write_raw(magic);
  out.write_varint(kFormatVersion);
}

std::string finish_snapshot(ByteWriter& out) {
  out.write_fixed64(checksum(out.get_bytes()));
  return out.take_bytes();
}

std::string_view open_snapshot(std::string_view snapshot, std::string_view magic) {
  constexpr std::size_t kChecksumSize = sizeof(std::uint64_t);
  validate(snapshot.size() > magic.size() + kChecksumSize, "unexpected end of input");
  validate(snapshot.starts_with(magic), "wrong magic number");
  const std::string_view content = snapshot.substr(0, snapshot.size() - kChecksumSize);
  validate(ByteReader(snapshot.substr(content.size())).read_fixed64() == checksum(content),
           "checksum mismatch");
  return content.substr(magic.size());
}

void read_format_version(ByteReader& in) {
  const std::uint64_t version = in.read_varint();
  validate(version != 0, "format version 0");
  if (version > kFormatVersion) throw_unsupported("format version " + std::to_string(version));
  in.set_version(version);
}

}  // namespace resolvent
