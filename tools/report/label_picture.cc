#include "tools/report/label_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "tools/report/drawing.h"

namespace rowhouse {

namespace {

// The colours of thinner bars run together.
constexpr size_t kMostBars = 200;
constexpr size_t kLongestName = 20;
constexpr Plot kPicturePlot = {.left = 76, .top = 76, .right = 960, .bottom = 476};
constexpr std::string_view kOthersColour = "#dde1e6";

// The labels that have a colour of their own, ascending.
struct Legend {
  std::vector<uint32_t> labels;
  size_t others = 0;

  // The others come last.
  size_t size() const { return labels.size() + (others > 0 ? 1 : 0); }
  size_t PlaceOf(uint32_t label) const { return std::ranges::find(labels, label) - labels.begin(); }
  std::string_view ColourAt(size_t i) const {
    return i < labels.size() ? Colour(i) : kOthersColour;
  }
};

Legend LegendOf(std::span<const RowCache> parts) {
  std::map<uint32_t, uint64_t> rows_of;
  for (const RowCache& part : parts) part.Scan([&](const Example& row) { ++rows_of[row.tags[0]]; });
  Legend legend;
  for (const auto& [label, rows] : rows_of) legend.labels.push_back(label);
  if (rows_of.size() <= kColours) return legend;
  std::ranges::stable_sort(legend.labels, std::greater(), [&](uint32_t l) { return rows_of[l]; });
  legend.labels.resize(kColours - 1);
  std::ranges::sort(legend.labels);
  legend.others = rows_of.size() - legend.labels.size();
  return legend;
}

std::string Axes(size_t clients, const std::vector<double>& row_ticks) {
  std::string svg = kPicturePlot.Titles("Client", "Rows");
  for (const double rows : row_ticks) {
    svg += kPicturePlot.YTick(rows / row_ticks.back(), fmt::format("{:.0f}", rows));
  }
  const auto bars = static_cast<double>(clients);
  const double step = clients <= 24 ? 1 : Ticks(0, bars / 2)[1];
  for (size_t client = 0; client < clients; client += static_cast<size_t>(step)) {
    svg += kPicturePlot.XTick((static_cast<double>(client) + 0.5) / bars, std::to_string(client));
  }
  return svg;
}

std::string Bars(std::span<const RowCache> parts, const Legend& legend, double most_rows) {
  const double pitch = (kPicturePlot.right - kPicturePlot.left) / static_cast<double>(parts.size());
  const double width = std::min(0.84 * pitch, 120.0);
  std::vector<std::string> paths(legend.size());
  double x = kPicturePlot.left + (pitch - width) / 2;
  for (const RowCache& part : parts) {
    std::vector<double> rows(legend.size());
    part.Scan([&](const Example& row) { ++rows[legend.PlaceOf(row.tags[0])]; });
    double below = 0;
    for (size_t i = 0; i < rows.size(); below += rows[i++]) {
      if (rows[i] == 0) continue;
      paths[i] += fmt::format("M{0:.2f} {1:.2f}H{2:.2f}V{3:.2f}H{0:.2f}z", x,
                              kPicturePlot.Y(below / most_rows), x + width,
                              kPicturePlot.Y((below + rows[i]) / most_rows));
    }
    x += pitch;
  }
  std::string svg;
  for (size_t i = 0; i < paths.size(); ++i) {
    svg += fmt::format("<path class='rows' fill='{}' d='{}'/>\n", legend.ColourAt(i), paths[i]);
  }
  return svg;
}

std::string ColourKey(const Legend& legend, const Vocabulary* names) {
  std::string svg;
  for (size_t i = 0; i < legend.size(); ++i) {
    std::string name = fmt::format("{} others", legend.others);
    if (i < legend.labels.size()) {
      name = names != nullptr ? Escaped(names->Name(legend.labels[i]), kLongestName)
                              : fmt::format("Label {}", legend.labels[i]);
    }
    // In the order of the stack, from the bottom.
    const double y = kPicturePlot.top + 20 * static_cast<double>(legend.size() - 1 - i);
    svg += fmt::format(
        "<rect x='{}' y='{}' width='13' height='13' rx='2' fill='{}'/>"
        "<text x='{}' y='{}'>{}</text>\n",
        kPicturePlot.right + 22, y, legend.ColourAt(i), kPicturePlot.right + 42, y + 11, name);
  }
  return svg;
}

}  // namespace

std::string DrawLabels(std::span<const RowCache> parts, const Vocabulary* names,
                       std::string_view caption) {
  const std::string cut =
      parts.size() > kMostBars ? fmt::format(" (the first {} of {})", kMostBars, parts.size()) : "";
  parts = parts.first(std::min(parts.size(), kMostBars));
  const Legend legend = LegendOf(parts);
  double most_rows = 1;
  for (const RowCache& part : parts)
    most_rows = std::max(most_rows, static_cast<double>(part.rows()));
  const std::vector<double> ticks = Ticks(0, most_rows, 1);
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='1180' height='536' viewBox='0 0 1180 536' "
      "font-family='system-ui, sans-serif' font-size='13' fill='#1d2530'>\n"
      "<title>Labels by client</title>\n"
      "<rect width='100%' height='100%' fill='#fff'/>\n"
      "<text x='{0}' y='32' font-size='19' font-weight='600'>Labels by client{1}</text>\n"
      "<text x='{0}' y='54' fill='#5d6875'>{2}</text>\n{3}{4}{5}</svg>\n",
      kPicturePlot.left, cut, Escaped(caption), Axes(parts.size(), ticks),
      Bars(parts, legend, ticks.back()), ColourKey(legend, names));
}

}  // namespace rowhouse
