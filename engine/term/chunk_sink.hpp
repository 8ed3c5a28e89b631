// Storage for the chunks of a session snapshot.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace resolvent {

// Stores the large sections of a session outside its snapshot, as chunks named by the hash of their
// content, so that a small change adds few new bytes. The hash is not cryptographic: do not share
// chunks between sessions. Called on the thread that calls save_session.
class PartSink {
 public:
  virtual ~PartSink() = default;
  // Called for each chunk that the snapshot needs; chunks of earlier saves for which it is not
  // called may be deleted. Returns whether the chunk is already stored. If not, put() follows.
  virtual bool has(std::string_view name) = 0;
  virtual void put(std::string_view name, std::string bytes) = 0;
};

// Returns the chunk that a PartSink stored under `name`, or nullopt if it is missing.
using PartSource = std::function<std::optional<std::string>(std::string_view name)>;

}  // namespace resolvent
