#include "worker/data/click/bins.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rowhouse {

std::vector<float> EdgesFor(std::vector<float> values) {
  constexpr size_t kBins = ClickColumns::kMostEdges + 1;
  constexpr size_t kLeastInABin = 5;
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  std::vector<std::pair<float, size_t>> runs;
  for (const float value : values) {
    if (runs.empty() || runs.back().first != value) runs.emplace_back(value, 0);
    ++runs.back().second;
  }
  // Bins end where they have `size` values, and before a value that has so many alone.
  const auto edges_at = [&](size_t size) {
    std::vector<float> edges;
    for (size_t i = 0, held = 0; i + 1 < runs.size(); ++i) {
      held += runs[i].second;
      if (held < size && runs[i + 1].second < size) continue;
      const float middle = std::midpoint(runs[i].first, runs[i + 1].first);
      edges.push_back(middle < runs[i + 1].first ? middle : runs[i].first);
      held = 0;
    }
    return edges;
  };
  for (size_t size = kLeastInABin;; size += size / 8 + 1) {
    if (std::vector<float> edges = edges_at(size); edges.size() < kBins) return edges;
  }
}

void FitEdges(const RowCache& rows, ClickColumns& columns) {
  constexpr uint64_t kMostValues = 400'000;
  constexpr uint64_t kLeastRows = 10'000;
  std::vector<std::vector<float>> samples(columns.numbers());
  if (samples.empty()) return;
  rows.Sample(std::max(kLeastRows, kMostValues / std::max<size_t>(samples.size(), 8)),
              [&](const Example& row) {
                for (size_t i = 0; i < samples.size(); ++i) samples[i].push_back(row.numbers[i]);
              });
  for (size_t i = 0; Column & column : columns.all) {
    if (column.has_number()) column.edges = EdgesFor(std::move(samples[i++]));
  }
}

void SetUsualEdges(ClickColumns& columns) {
  std::vector<float> edges;
  for (int power = 20; power >= -6; power -= 2) edges.push_back(-std::ldexp(1.0F, power));
  for (int step = -14; step < 0; ++step)
    edges.push_back(std::ldexp(step % 2 == 0 ? 0.625F : 0.875F, (step + 14) / 2 - 6));
  for (int half = 0; edges.size() < ClickColumns::kMostEdges; half += 1 + half / 7)
    edges.push_back(1.5F + static_cast<float>(half));
  for (Column& column : columns.all) {
    if (column.has_number()) column.edges = edges;
  }
}

}  // namespace rowhouse
