#include "server/theories/theory_preload.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "engine/syntax/source_encoding.hpp"
#include "server/store/digest.hpp"
#include "server/theories/theory_name.hpp"

namespace resolvent::server {

TheoryWrite read_theory_file(const std::string& option) {
  const std::size_t separator = option.find('=');
  if (separator == std::string::npos) throw protocol::Error{.message = "expected NAME=FILE"};
  TheoryWrite write{.name = option.substr(0, separator), .is_text = true};
  check_theory_name(write.name);
  const std::string path = option.substr(separator + 1);
  if (std::filesystem::is_directory(path)) {
    throw protocol::Error{.message = "FILE is a directory; expected a Prolog source file"};
  }
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw protocol::Error{.message = std::generic_category().message(errno)};
  std::ostringstream text;
  text << file.rdbuf();
  try {
    write.body = decode_source(path, text.view()).text;
  } catch (const std::runtime_error& error) {
    throw protocol::Error{.message = error.what()};
  }
  write.origin = digest(write.body);
  return write;
}

}  // namespace resolvent::server
