// A client that says exactly what a test tells it to, in the clear or through TLS.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct bio_st;  // NOLINT(readability-identifier-naming): OpenSSL's name

namespace resolvent::e2e {

// A new key, and a self-signed certificate for it, as PEM files.
void make_certificate(const std::string& certificate_file, const std::string& key_file);

// A client's WebSocket frame. `first` holds the final bit and the opcode.
std::string frame(std::uint8_t first, const std::string& payload);

class RawClient {
 public:
  // With TLS if it is given a certificate to trust. Throws std::runtime_error.
  explicit RawClient(std::uint16_t port, const std::string& certificate_file = "");

  // False if the connection has failed.
  bool send(std::string_view bytes);
  // Up to the end of the mark. Without one, or if it never comes, all until the connection ends.
  std::string receive(std::string_view mark = {});
  // Returns what came up to the end of the `hello` event's name.
  std::string open_session();

 private:
  std::unique_ptr<bio_st, void (*)(bio_st*)> stream_;
  std::string unread_;
};

}  // namespace resolvent::e2e
