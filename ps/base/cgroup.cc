#include "ps/base/cgroup.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace rowhouse {
namespace {

using std::filesystem::path;

// A container sees its own group as the top, whatever name it is told, so folders may be missing.
uint64_t LeastOnTheWay(path folder, const path& group, const char* file) {
  uint64_t least = UINT64_MAX;
  for (const path& part : "." / group.relative_path()) {
    folder /= part;
    // Without a limit, version 2 says "max".
    if (uint64_t limit = 0; std::ifstream(folder / file) >> limit) least = std::min(least, limit);
  }
  return least;
}

}  // namespace

uint64_t CgroupMemoryLimit(const path& root) {
  path in_version_1;
  path in_version_2;
  // Each line is NUMBER:CONTROLLERS:GROUP.
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    if (controllers == "memory") in_version_1 = group;
    if (controllers.empty()) in_version_2 = group;
  }
  const path top = root / "sys/fs/cgroup";
  return std::min(LeastOnTheWay(top / "memory", in_version_1, "memory.limit_in_bytes"),
                  LeastOnTheWay(top, in_version_2, "memory.max"));
}

}  // namespace rowhouse
