#include "engine/library/builtins/embedded_prolog.hpp"

#include <optional>
#include <stdexcept>
#include <string>

namespace resolvent {

// Written by engine/embed.cmake.
std::optional<std::string_view> library_file(std::string_view path);

std::string_view embedded_prolog(std::string_view path) {
  if (const std::optional<std::string_view> text = library_file(path)) return *text;
  throw std::out_of_range("no embedded Prolog text " + std::string(path));
}

}  // namespace resolvent
