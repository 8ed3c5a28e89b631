#include "server/theories/version.hpp"

#include "engine/solver/session/program_delta.hpp"

namespace resolvent::server {

std::vector<Program> TheoryVersion::layers() const {
  std::vector<Program> result;
  for (Program layer = program; layer.layer() != root.layer(); layer = parent_of(layer)) {
    result.push_back(layer);
  }
  return result;
}

std::size_t TheoryVersion::count_bytes() const {
  std::size_t bytes = root.bytes();
  for (const Program& layer : layers()) bytes += layer.bytes();
  return bytes;
}

}  // namespace resolvent::server
