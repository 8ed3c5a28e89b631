#include "server/util/cgroup.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace resolvent::server {
namespace {

namespace fs = std::filesystem;

bool has_list_item(const std::string& comma_separated, const std::string& item) {
  return ("," + comma_separated + ",").contains("," + item + ",");
}

// Returns the process's cgroup in the v1 hierarchy of `controller`, or in v2 if `controller` is
// empty.
std::optional<fs::path> find_cgroup(const fs::path& root, const std::string& controller) {
  std::ifstream file(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (has_list_item(controllers, controller)) return path;
  }
  return std::nullopt;
}

// Returns the directories of that cgroup and of its visible ancestors. In a container, the mount
// point is usually a descendant of the hierarchy's root.
std::vector<fs::path> list_cgroup_directories(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> directories;
  const std::optional<fs::path> cgroup = find_cgroup(root, controller);
  if (!cgroup) return directories;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // ID PARENT DEVICE MOUNT_ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS
    std::istringstream fields(line);
    std::string skipped;
    std::string mount_root;
    std::string mount_point;
    std::string type;
    std::string options;
    fields >> skipped >> skipped >> skipped >> mount_root >> mount_point;
    while (fields >> skipped && skipped != "-") continue;
    fields >> type >> skipped >> options;
    if (controller.empty() ? type != "cgroup2"
                           : type != "cgroup" || !has_list_item(options, controller))
      continue;
    directories.push_back(root / fs::path(mount_point).relative_path());
    for (const fs::path& name : cgroup->lexically_relative(mount_root)) {
      if (name == "..") break;
      directories.push_back(directories.back() / name);
    }
  }
  return directories;
}

// Returns the first two numbers in `file`, with 0 for any that is missing. For no limit, v2 has
// "max", which gives 0, and v1 has -1.
std::array<std::int64_t, 2> read_numbers(const fs::path& file) {
  std::array<std::int64_t, 2> numbers{};
  std::ifstream(file) >> numbers[0] >> numbers[1];
  return numbers;
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  const auto apply_cpu_quota = [&](std::int64_t quota, std::int64_t period) {
    if (quota <= 0 || period <= 0) return;
    limits.cpu_count = std::min<std::size_t>(limits.cpu_count, (quota + period - 1) / period);
  };
  const auto apply_memory_limit = [&](const fs::path& file) {
    if (const std::int64_t bytes = read_numbers(file)[0]; bytes > 0)
      limits.memory_bytes = std::min<std::size_t>(limits.memory_bytes, bytes);
  };
  for (const fs::path& directory : list_cgroup_directories(root, "")) {
    const auto [quota, period] = read_numbers(directory / "cpu.max");
    apply_cpu_quota(quota, period);
    apply_memory_limit(directory / "memory.max");
  }
  for (const fs::path& directory : list_cgroup_directories(root, "cpu")) {
    apply_cpu_quota(read_numbers(directory / "cpu.cfs_quota_us")[0],
                    read_numbers(directory / "cpu.cfs_period_us")[0]);
  }
  for (const fs::path& directory : list_cgroup_directories(root, "memory")) {
    apply_memory_limit(directory / "memory.limit_in_bytes");
  }
  return limits;
}

}  // namespace resolvent::server
