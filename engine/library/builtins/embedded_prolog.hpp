// The Prolog sources under engine/library, embedded in the executable.
#pragma once

#include <string_view>

namespace resolvent {

// `path` is relative to engine/library, such as "stdlib/lists.pl". Throws std::out_of_range if no
// such file is embedded.
std::string_view embedded_prolog(std::string_view path);

}  // namespace resolvent
