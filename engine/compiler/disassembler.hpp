// Bytecode as text, for tests and debugging.
#pragma once

#include <string>

#include "engine/compiler/code.hpp"
#include "engine/term/symbols.hpp"

namespace resolvent {

// One instruction per line: its outputs, "<-", then its inputs. Addresses are omitted.
std::string listing(const Code& code, const Symbols& symbols);

}  // namespace resolvent
