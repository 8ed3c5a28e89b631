#include "server/util/data_directory.hpp"

#include <cstdlib>

namespace resolvent::server {
namespace {

namespace fs = std::filesystem;

fs::path get_environment_path(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

fs::path get_data_directory(const std::string& configured_directory) {
  if (!configured_directory.empty()) return configured_directory;
  const fs::path data = get_environment_path("XDG_DATA_HOME");
  return (data.empty() ? get_environment_path("HOME") / ".local/share" : data) / "resolvent";
}

void create_private_directory(const fs::path& directory) {
  if (fs::create_directories(directory)) fs::permissions(directory, fs::perms::owner_all);
}

}  // namespace resolvent::server
