#include "server/util/secure_random.hpp"

#include <unistd.h>

#include <array>
#include <system_error>

namespace resolvent::server {

std::string new_secret() {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  std::string secret;
  secret.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) secret.append({kHex[byte >> 4], kHex[byte & 15]});
  return secret;
}

bool is_hexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool matches_secret(std::string_view candidate, std::string_view secret) {
  if (candidate.size() != secret.size()) return false;
  volatile int difference = 0;
  for (std::size_t index = 0; index < secret.size(); ++index) {
    difference = difference | (candidate[index] ^ secret[index]);
  }
  return difference == 0;
}

}  // namespace resolvent::server
