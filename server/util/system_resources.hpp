// The CPUs and memory available to this process, including affinity and cgroup limits. Thread-safe.
#pragma once

#include <cstddef>

namespace resolvent::server {

std::size_t usable_cpus();
// In bytes.
std::size_t usable_memory();

// The resident set size in bytes.
std::size_t resident_memory();

}  // namespace resolvent::server
