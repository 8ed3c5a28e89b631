// The error that restoring a snapshot throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace resolvent {

class BadSnapshot : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Damaged,      // truncated, altered, or not a snapshot of the expected kind
    OtherEngine,  // valid, but saved under another fingerprint, or with a later release's features
    Mismatched,   // valid, but given the wrong program, session, chunk or library
  };

  BadSnapshot(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace resolvent
