// One version of a stored theory.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/solver/program.hpp"

namespace resolvent::server {

// Immutable once it is shared, and then safe to read on any thread.
struct TheoryVersion {
  std::string name;
  std::uint64_t number;
  // The program that the latest PUT stored, and its version. `program` is `root`, or layers of fact
  // updates on it.
  std::uint64_t root_number;
  Program root;
  Program program;
  // The size of the newest checkpoint in the store, and the replay cost of the updates after it.
  std::size_t checkpoint_bytes = 0;
  std::size_t log_bytes = 0;

  // The layers above the root, from the top down.
  std::vector<Program> layers() const;
  // The memory of the root and of those layers, including the indexes built so far.
  std::size_t count_bytes() const;
};

// Keeps the version in memory.
using VersionPtr = std::shared_ptr<const TheoryVersion>;

}  // namespace resolvent::server
