#include "tools/bench/figures.h"

#include <fmt/format.h>

#include <algorithm>

namespace rowhouse {
namespace {

std::string Rounded(double value) { return fmt::format("{:.{}f}", value, value < 1000 ? 2 : 0); }

}  // namespace

Figures LatencyFigures(std::vector<Duration> waits) {
  std::sort(waits.begin(), waits.end());
  const auto percentile = [&](size_t percent) {
    return 1e6 * ToSeconds(waits[waits.size() * percent / 100]);
  };
  return {{"median_microseconds", percentile(50)}, {"p99_microseconds", percentile(99)}};
}

std::string ToJson(const Figures& figures) {
  std::string json = "{";
  for (const auto& [name, value] : figures) {
    json += fmt::format(R"({}"{}":{})", json.size() > 1 ? "," : "", name, Rounded(value));
  }
  return json + "}\n";
}

std::string ToText(const Figures& figures) {
  std::string text;
  for (const auto& [name, value] : figures)
    text += fmt::format("{:<22}{:>12}\n", name, Rounded(value));
  return text;
}

}  // namespace rowhouse
