// The option --theory.
#pragma once

#include "server/theories/theory_write.hpp"

namespace resolvent::server {

// Reads the file of `option`, which is NAME=FILE, as a PUT. Throws protocol::Error.
TheoryWrite read_theory_file(const std::string& option);

}  // namespace resolvent::server
