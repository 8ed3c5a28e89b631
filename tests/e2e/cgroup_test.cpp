// Reading cgroup limits from a mock /proc and /sys.
#include "server/util/cgroup.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "tests/e2e/services.hpp"

namespace resolvent::server {
namespace {

CgroupLimits read_mock_limits(const std::map<std::string, std::string>& files) {
  const e2e::Scratch root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return read_cgroup_limits(root / "");
}

TEST(Cgroup, NoCgroupMeansNoLimit) {
  EXPECT_THAT(read_mock_limits({}), testing::FieldsAre(SIZE_MAX, SIZE_MAX));
}

TEST(Cgroup, Version2UsesTheLowestAncestorLimit) {
  EXPECT_THAT(read_mock_limits({
                  {"proc/self/cgroup", "0::/pod/app"},
                  {"proc/self/mountinfo", "3 2 0:3 / /cg rw shared:9 - cgroup2 cgroup2 rw"},
                  {"cg/pod/cpu.max", "250000 100000"},
                  {"cg/pod/memory.max", "max"},
                  {"cg/pod/app/cpu.max", "max 100000"},
                  {"cg/pod/app/memory.max", "4096"},
              }),
              testing::FieldsAre(3, 4096));
}

TEST(Cgroup, Version1IsReadRelativeToTheContainerMount) {
  EXPECT_THAT(
      read_mock_limits({
          {"proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/1\n3:cpu,cpuacct:/docker/1/app\n0::/"},
          {"proc/self/mountinfo",
           "3 2 0:3 /docker/1 /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
           "4 2 0:4 /docker/1 /cg/memory ro - cgroup cgroup rw,memory"},
          {"cg/cpu,cpuacct/cpu.cfs_quota_us", "-1"},
          {"cg/cpu,cpuacct/cpu.cfs_period_us", "100000"},
          {"cg/cpu,cpuacct/app/cpu.cfs_quota_us", "50000"},
          {"cg/cpu,cpuacct/app/cpu.cfs_period_us", "100000"},
          {"cg/memory/memory.limit_in_bytes", "8192"},
      }),
      testing::FieldsAre(1, 8192));
}

}  // namespace
}  // namespace resolvent::server
