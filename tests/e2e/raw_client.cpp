#include "tests/e2e/raw_client.hpp"

#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "tests/e2e/client.hpp"

namespace resolvent::e2e {
namespace {

template <typename Type, typename Free>
auto owned(Type* pointer, Free free) {
  if (pointer == nullptr) throw std::runtime_error("OpenSSL failed");
  return std::unique_ptr<Type, Free>(pointer, free);
}

}  // namespace

void make_certificate(const std::string& certificate_file, const std::string& key_file) {
  const auto key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const auto certificate = owned(X509_new(), X509_free);
  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("localhost"), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -60);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), EVP_sha256());
  PEM_write_bio_X509(owned(BIO_new_file(certificate_file.c_str(), "w"), BIO_free_all).get(),
                     certificate.get());
  PEM_write_bio_PrivateKey(owned(BIO_new_file(key_file.c_str(), "w"), BIO_free_all).get(),
                           key.get(), nullptr, nullptr, 0, nullptr, nullptr);
}

std::string frame(std::uint8_t first, const std::string& payload) {
  if (payload.size() > 125) throw std::length_error("the payload needs a longer header");
  // A mask of zeros changes nothing.
  return std::string{
             static_cast<char>(first), static_cast<char>(0x80 | payload.size()), 0, 0, 0, 0} +
         payload;
}

RawClient::RawClient(std::uint16_t port, const std::string& certificate_file)
    : stream_(BIO_new_connect(("127.0.0.1:" + std::to_string(port)).c_str()), BIO_free_all) {
  std::signal(SIGPIPE, SIG_IGN);
  BIO_set_conn_mode(stream_.get(), BIO_SOCK_NODELAY);
  if (!certificate_file.empty()) {
    const auto context = owned(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    SSL_CTX_load_verify_file(context.get(), certificate_file.c_str());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    stream_.reset(BIO_push(BIO_new_ssl(context.get(), 1), stream_.release()));
  }
  if (BIO_do_connect(stream_.get()) != 1) throw std::runtime_error("cannot connect");
}

bool RawClient::send(std::string_view bytes) {
  for (std::size_t size = 0; !bytes.empty(); bytes.remove_prefix(size)) {
    if (BIO_write_ex(stream_.get(), bytes.data(), bytes.size(), &size) != 1) return false;
  }
  return true;
}

std::string RawClient::receive(std::string_view mark) {
  std::array<char, 65'536> part{};
  for (std::size_t from = 0, size = 0;; unread_.append(part.data(), size)) {
    const std::size_t found = mark.empty() ? std::string::npos : unread_.find(mark, from);
    if (found != std::string::npos) {
      std::string text = unread_.substr(0, found + mark.size());
      unread_.erase(0, text.size());
      return text;
    }
    from = unread_.size() - std::min(unread_.size(), mark.size());
    if (BIO_read_ex(stream_.get(), part.data(), part.size(), &size) != 1) {
      return std::exchange(unread_, {});
    }
  }
}

std::string RawClient::open_session() {
  send(http_request("GET", "/v1/session", "",
                    {{"Connection", "keep-alive, Upgrade"},
                     {"Upgrade", "h2c, WebSocket"},
                     {"Sec-WebSocket-Version", "13"},
                     {"Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="}}));
  return receive(R"("hello")");
}

}  // namespace resolvent::e2e
