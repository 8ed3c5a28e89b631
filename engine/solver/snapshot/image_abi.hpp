// The version of everything that a query image depends on, apart from the instruction table and the
// built-in library's image, which engine_fingerprint() hashes itself.
#pragma once

#include <cstdint>

namespace resolvent {

// Increment this when an older image would restore differently: after a change to the image
// encoding, to the code that the compiler emits, or to the meaning of the cells that the machine or
// a C++ built-in keeps on the heap or in a choice point. tests/unit/solver/image_abi_test.cpp
// detects the first two, and the third for its corpus.
inline constexpr std::uint32_t kImageAbi = 1;

}  // namespace resolvent
