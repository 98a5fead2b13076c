#ifndef PS_BASE_CGROUP_H_
#define PS_BASE_CGROUP_H_

#include <cstdint>
#include <filesystem>

namespace rowhouse {

// The least memory limit of this process's control group and of those above it, or UINT64_MAX.
// Containers, Slurm and systemd all set one. `root` is where /proc and /sys lie.
uint64_t CgroupMemoryLimit(const std::filesystem::path& root = "/");

}  // namespace rowhouse

#endif  // PS_BASE_CGROUP_H_
