#include <format>

#include "engine/compiler/instruction.hpp"
#include "engine/library/loader/built_in_image.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/snapshot/image_abi.hpp"
#include "engine/term/byte_stream.hpp"
#include "engine/term/predefined_atoms.hpp"

namespace resolvent {
namespace {

std::string compute_fingerprint() {
  ByteWriter out;
  out.write_varint(kImageAbi);
  out.write_list(kOps, [&](const OpInfo& op) {
    out.write_string(op.format);
    out.write_enum(op.flow);
  });
  // An image refers to these atoms, and to those of the library, by id.
  out.write_list(kKnownAtoms, [&](std::string_view text) { out.write_string(text); });
  out.write_fixed64(built_in_image().hash);
  return std::format("{:016x}", checksum(out.get_bytes()));
}

}  // namespace

std::string_view engine_fingerprint() {
  static const std::string kFingerprint = compute_fingerprint();
  return kFingerprint;
}

}  // namespace resolvent
