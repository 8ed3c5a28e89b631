// The directory for the default store, the generated token and the REPL history.
#pragma once

#include <filesystem>
#include <string>

namespace resolvent::server {

// Returns `configured_directory`, or $XDG_DATA_HOME/resolvent if that is empty.
std::filesystem::path get_data_directory(const std::string& configured_directory);
// Creates `directory` with mode 0700; an existing one is not changed. Throws
// std::filesystem::filesystem_error.
void create_private_directory(const std::filesystem::path& directory);

}  // namespace resolvent::server
