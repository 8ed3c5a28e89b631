// Content hashes. They are stored, so the algorithm must never change.
#pragma once

#include <string>
#include <string_view>

namespace resolvent::server {

// Returns the base64-encoded SHA-256 of `bytes`. Collision-resistant, so safe for untrusted input.
std::string digest(std::string_view bytes);

}  // namespace resolvent::server
