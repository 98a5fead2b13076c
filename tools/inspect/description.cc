#include "tools/inspect/description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "ps/table/spec_text.h"

namespace rowhouse {
namespace {

// A table's name may hold any bytes.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Text loses its quotes but keeps its escapes, so it stays on its line.
std::string Cell(const Json& value) {
  if (value.is_null()) return "none";
  const std::string text = Dump(value);
  return value.is_string() ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Json DescribeTable(const ServerReport::Table& table) {
  const TableSpec spec = ToTableSpec(table.spec);
  const Settings settings = ToSettings(spec);
  Json json = {{"name", spec.name},   {"kind", *FindSetting(settings, "kind")},
               {"width", spec.width}, {"optimizer", *FindSetting(settings, "optimizer")},
               {"rows", table.rows},  {"bytes", table.bytes},
               {"step", table.step}};
  if (const std::optional<TierCounts>& tier = table.tier) {
    json.update({{"hit_rate", std::round(tier->hit_rate() * 1e4) / 1e4},
                 {"disk_reads", tier->reads},
                 {"disk_writes", tier->writes},
                 {"disk_bytes", tier->disk_bytes}});
  }
  return json;
}

void ShareFields(Json& list) {
  Json blank = Json::object();
  for (const Json& entry : list) {
    for (const auto& field : entry.items()) blank[field.key()] = nullptr;
  }
  for (Json& entry : list) {
    const Json own = std::exchange(entry, blank);
    entry.update(own);
  }
}

std::string ToJsonLine(const Json& description) { return Dump(description) + "\n"; }

std::string ToText(const Json& description) {
  std::string text;
  for (const auto& field : description.items()) {
    const Json& value = field.value();
    text +=
        fmt::format("{}: {}\n", field.key(), Cell(value.is_array() ? Json(value.size()) : value));
    if (value.is_array() && !value.empty()) text += ToColumns(value);
  }
  return text;
}

std::string ToColumns(const Json& list) {
  std::vector<std::string> lines(1 + list.size());
  for (const auto& field : list.front().items()) {
    std::vector<std::string> cells = {field.key()};
    for (const Json& entry : list) cells.push_back(Cell(entry.at(field.key())));
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t i = 0; i < lines.size(); ++i) {
      lines[i] += field.value().is_number() ? fmt::format("  {:>{}}", cells[i], width)
                                            : fmt::format("  {:<{}}", cells[i], width);
    }
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace rowhouse
