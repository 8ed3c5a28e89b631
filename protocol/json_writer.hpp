// JSON values, appended to a buffer.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

namespace resolvent::protocol {

// `text` is valid UTF-8.
void append_string(std::string& out, std::string_view text);
// Appends the shortest round-trip representation of the finite `value`, with a point or an
// exponent.
void append_float(std::string& out, double value);

void append_integer(std::string& out, std::integral auto value) {
  std::array<char, 24> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

// Calls `append` on each item, and writes commas between them.
template <typename Items, typename Append>
void append_joined(std::string& out, const Items& items, Append append) {
  bool is_first = true;
  for (const auto& item : items) {
    if (!is_first) out += ',';
    is_first = false;
    append(item);
  }
}

}  // namespace resolvent::protocol
