// A write to a stored theory, and its result.
#pragma once

#include <vector>

#include "server/theories/precondition.hpp"

namespace resolvent::server {

struct TheoryWrite {
  enum class Kind : std::uint8_t { Put, Update, Delete };

  Kind kind = Kind::Put;
  std::string name;
  std::string body;
  // Whether the body of a PUT is Prolog text rather than JSON.
  bool is_text = false;
  // From the URL. A JSON body may also set it.
  bool replace_facts = false;
  Precondition precondition;
  std::optional<std::string> idempotency_key;
  // For --theory: the digest of the file, and the timeout for loading it.
  std::string origin;
  std::optional<std::size_t> timeout_ms;
};

struct WriteResult {
  std::uint64_t version = 0;
  std::size_t added_count = 0;
  std::size_t removed_count = 0;
  std::vector<std::string> warnings;
  std::string output;
};

}  // namespace resolvent::server
