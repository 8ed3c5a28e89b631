// The framing of every snapshot: a magic number, the format version, a body and a checksum.
#pragma once

#include "engine/term/byte_stream.hpp"

namespace resolvent {

inline constexpr std::string_view kProgramMagic = "RsvP";
inline constexpr std::string_view kSessionMagic = "RsvS";
inline constexpr std::string_view kChangesMagic = "RsvC";
inline constexpr std::string_view kQueryMagic = "RsvQ";

void write_header(ByteWriter& out, std::string_view magic);
// Appends the checksum, and returns all that was written.
std::string finish_snapshot(ByteWriter& out);

// Validates the magic number and the checksum of `snapshot`, and returns the bytes between them.
// Throws BadSnapshot.
std::string_view open_snapshot(std::string_view snapshot, std::string_view magic);
// Reads the start of what open_snapshot returned, and sets the version of `in`. Throws BadSnapshot.
void read_format_version(ByteReader& in);

}  // namespace resolvent
