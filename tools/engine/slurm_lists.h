// Slurm's short forms of lists. Each parser gives nothing for a wrong list, or one of over 65,536.
#ifndef TOOLS_ENGINE_SLURM_LISTS_H_
#define TOOLS_ENGINE_SLURM_LISTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// "a[08-10],b" is a08, a09, a10 and b.
std::optional<std::vector<std::string>> ParseHostList(std::string_view text);

// "2(x3),1" is 2, 2, 2 and 1.
std::optional<std::vector<uint32_t>> ParseTaskCounts(std::string_view text);

// The node of each task. Slurm fills one node after another, or deals the tasks round them.
std::vector<uint32_t> NodesOfTasks(std::vector<uint32_t> tasks_per_node, bool cyclic);

}  // namespace rowhouse

#endif  // TOOLS_ENGINE_SLURM_LISTS_H_
