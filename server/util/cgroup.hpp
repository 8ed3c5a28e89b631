// The resource limits of this process's control groups, for cgroup v1 and v2. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace resolvent::server {

// SIZE_MAX means no limit.
struct CgroupLimits {
  // The CPU quota, rounded up to whole CPUs.
  std::size_t cpu_count = SIZE_MAX;
  std::size_t memory_bytes = SIZE_MAX;
};

// Returns the lowest limits of the process's cgroups and their ancestors. `root` is the directory
// that contains /proc and the cgroup mounts.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace resolvent::server
