// What a query keeps about its last image, to tell whether that image can still be restored.
#pragma once

#include "engine/machine/code_reference_codec.hpp"
#include "engine/solver/snapshot/session_history.hpp"

namespace resolvent {

struct ImageRecord {
  // The session's version when the image was saved.
  SessionVersion session_version;
  ImageDependencies dependencies;
  // Layer::get_replacement_count() when `dependencies` were last found to be unchanged.
  mutable std::uint64_t validated_replacement_count = 0;
};

}  // namespace resolvent
