// Generates and compares secrets: cursors, session ids and tokens. Thread-safe.
#pragma once

#include <string>
#include <string_view>

namespace resolvent::server {

// Returns 128 random bits from the operating system as lowercase hexadecimal.
std::string new_secret();

// Returns true if `text` contains only lowercase hexadecimal digits.
bool is_hexadecimal(std::string_view text);

// Compares in constant time for inputs of equal length.
bool matches_secret(std::string_view candidate, std::string_view secret);

}  // namespace resolvent::server
