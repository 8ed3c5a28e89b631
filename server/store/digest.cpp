#include "server/store/digest.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

namespace resolvent::server {

std::string digest(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  if (SHA256(data, bytes.size(), hash.data()) == nullptr) throw std::bad_alloc();
  std::array<unsigned char, 2 * hash.size()> text{};
  const int size = EVP_EncodeBlock(text.data(), hash.data(), hash.size());
  return {text.begin(), text.begin() + size};
}

}  // namespace resolvent::server
