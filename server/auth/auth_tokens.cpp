#include "server/auth/auth_tokens.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "engine/syntax/position.hpp"
#include "server/util/data_directory.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::server {
namespace {

namespace fs = std::filesystem;

// Writes `file` atomically, with mode 0600 from its creation.
void write_private_file(const fs::path& file, const std::string& text) {
  create_private_directory(file.parent_path());
  std::string temporary_path = file.string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary_path.data());
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  const bool is_written = write(descriptor, text.data(), text.size()) == std::ssize(text);
  const int write_errno = errno;
  close(descriptor);
  if (!is_written) {
    fs::remove(temporary_path);
    throw std::system_error(write_errno, std::generic_category());
  }
  fs::rename(temporary_path, file);
}

// Returns the contents of `file` without surrounding whitespace.
std::string read_token(const fs::path& file) {
  std::ifstream in(file);
  if (!in) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  std::string token;
  std::string extra_text;
  in >> token >> extra_text;
  if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
  if (token.empty() || !extra_text.empty()) {
    throw std::runtime_error(file.string() + " must contain exactly one token");
  }
  return token;
}

std::string get_configured_token(const std::string& token, const std::string& file) {
  if (!token.empty() && !file.empty()) {
    throw std::runtime_error("a token is set both as an option and in the file " + file);
  }
  return file.empty() ? token : read_token(file);
}

std::string load_or_generate_token(const std::string& data_dir, const Log& log) {
  const fs::path file = get_data_directory(data_dir) / "token";
  std::string token;
  if (!(std::ifstream(file) >> token)) {
    token = new_secret();
    try {
      write_private_file(file, token + "\n");
    } catch (const std::system_error& error) {
      log.warning("the token will change at the next start, because " + file.string() +
                  " cannot be written: " + error.code().message());
      return token;
    }
  }
  log.info("the token is stored in " + file.string());
  return token;
}

}  // namespace

Tokens load_tokens(const Options& options, bool is_loopback, const Log& log) {
  Tokens tokens{get_configured_token(options.token, options.token_file),
                get_configured_token(options.query_token, options.query_token_file)};
  if (options.no_auth && !(tokens.full + tokens.query).empty()) {
    throw std::runtime_error("--no-auth cannot be combined with a token option");
  }
  if (tokens.full.empty() && !options.no_auth && (!is_loopback || !tokens.query.empty())) {
    tokens.full = load_or_generate_token(options.data_dir, log);
  }
  if (!std::ranges::all_of(tokens.full + tokens.query,
                           [](char character) { return character > ' ' && character <= '~'; })) {
    throw std::runtime_error("a token must be printable ASCII, without spaces");
  }
  if (!tokens.query.empty() && tokens.query == tokens.full) {
    throw std::runtime_error("--query-token must differ from --token");
  }
  return tokens;
}

}  // namespace resolvent::server
