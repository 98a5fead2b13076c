#include "tools/engine/slurm_lists.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tools/engine/environment.h"

namespace rowhouse {
namespace {

constexpr size_t kLongestList = 65536;

// Cuts at the commas that are not in brackets.
std::vector<std::string_view> Items(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  bool inside = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' || text[i] == ']') inside = text[i] == '[';
    if (text[i] != ',' || inside) continue;
    items.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  items.push_back(text.substr(start));
  return items;
}

// Adds each host whose name is `stem` and then what `pattern` stands for.
bool Expand(const std::string& stem, std::string_view pattern, std::vector<std::string>& hosts) {
  constexpr size_t kLongestName = 255;
  if (stem.size() > kLongestName) return false;
  const size_t open = pattern.find('[');
  const size_t close = pattern.find(']');
  if (open == close) {
    hosts.push_back(stem + std::string(pattern));
    return !hosts.back().empty() && hosts.size() <= kLongestList;
  }
  if (close == std::string_view::npos || close < open) return false;
  for (const std::string_view range : Items(pattern.substr(open + 1, close - open - 1))) {
    const size_t dash = std::min(range.find('-'), range.size());
    const std::optional<uint32_t> first = WholeNumber(range.substr(0, dash));
    const std::optional<uint32_t> last =
        dash == range.size() ? first : WholeNumber(range.substr(dash + 1));
    if (!first || !last || *last < *first) return false;
    for (uint64_t number = *first; number <= *last; ++number) {
      const std::string name =
          fmt::format("{}{}{:0{}}", stem, pattern.substr(0, open), number, dash);
      if (!Expand(name, pattern.substr(close + 1), hosts)) return false;
    }
  }
  return true;
}

}  // namespace

std::optional<std::vector<std::string>> ParseHostList(std::string_view text) {
  std::vector<std::string> hosts;
  for (const std::string_view pattern : Items(text)) {
    if (!Expand("", pattern, hosts)) return std::nullopt;
  }
  return hosts;
}

std::optional<std::vector<uint32_t>> ParseTaskCounts(std::string_view text) {
  std::vector<uint32_t> counts;
  uint64_t tasks = 0;
  for (const std::string_view item : Items(text)) {
    const size_t open = item.ends_with(')') ? item.find("(x") : std::string_view::npos;
    const uint32_t count = WholeNumber(item.substr(0, open)).value_or(0);
    const uint32_t nodes =
        open == std::string_view::npos
            ? 1
            : WholeNumber(item.substr(open + 2, item.size() - open - 3)).value_or(0);
    tasks += uint64_t{count} * nodes;
    if (count == 0 || nodes == 0 || tasks > kLongestList) return std::nullopt;
    counts.insert(counts.end(), nodes, count);
  }
  return counts;
}

std::vector<uint32_t> NodesOfTasks(std::vector<uint32_t> tasks_per_node, bool cyclic) {
  const size_t tasks = std::accumulate(tasks_per_node.begin(), tasks_per_node.end(), size_t{0});
  std::vector<uint32_t> nodes;
  for (uint32_t node = 0; nodes.size() < tasks; node = (node + 1) % tasks_per_node.size()) {
    const uint32_t taken = cyclic ? std::min(tasks_per_node[node], 1U) : tasks_per_node[node];
    nodes.insert(nodes.end(), taken, node);
    tasks_per_node[node] -= taken;
  }
  return nodes;
}

}  // namespace rowhouse
