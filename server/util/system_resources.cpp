#include "server/util/system_resources.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "server/util/cgroup.hpp"

namespace resolvent::server {

std::size_t usable_cpus() {
  std::size_t cpu_count = std::thread::hardware_concurrency();
  cpu_set_t affinity;
  if (sched_getaffinity(0, sizeof affinity, &affinity) == 0) cpu_count = CPU_COUNT(&affinity);
  return std::clamp<std::size_t>(cpu_count, 1, read_cgroup_limits().cpu_count);
}

std::size_t usable_memory() {
  const auto physical_bytes =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(physical_bytes, read_cgroup_limits().memory_bytes);
}

std::size_t resident_memory() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace resolvent::server
