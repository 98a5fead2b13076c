#include "tools/report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tools/report/chart.h"
#include "tools/report/drawing.h"

namespace rowhouse {

namespace {

using Names = std::vector<std::string>;

constexpr size_t kLongestText = 60;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>
body { margin: 0; background: #f4f6f8; color: #1d2530; font: 14px/1.45 system-ui, sans-serif }
main { max-width: 1100px; margin: 0 auto; padding: 28px 20px }
h1 { margin: 0; font-size: 24px; font-weight: 600 }
h2 { margin: 0 0 10px; font-size: 15px; font-weight: 600 }
p, dt, th { color: #5d6875 }
p { margin: 2px 0 0 }
section { margin-top: 18px; padding: 18px 20px; background: #fff; border: 1px solid #e0e4e9;
  border-radius: 8px; overflow-x: auto }
.chart { display: block; width: 100%; min-width: 640px }
.swatch { margin-right: 8px; flex: none }
ul { display: flex; flex-wrap: wrap; gap: 4px 26px; max-height: 200px; overflow-y: auto;
  margin: 10px 0 0; padding: 0; list-style: none }
li { display: flex; align-items: center; cursor: default }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 6px 10px; text-align: right; border-bottom: 1px solid #eceff2 }
th { font-weight: 500; vertical-align: bottom; border-color: #c8ced6 }
td { white-space: nowrap }
tbody tr:hover { background: #f4f6f8 }
.setting { text-align: left }
dl { columns: 230px; column-gap: 36px; margin: 0 }
dl div { display: flex; justify-content: space-between; gap: 14px; break-inside: avoid;
  padding: 2px 0 }
dd { margin: 0; overflow-wrap: anywhere }
)";

// The columns but "run" for which `keep` holds.
template <typename Keep>
Names ColumnsWhere(const Sheet& table, const Keep& keep) {
  Names names(table.columns().begin() + 1, table.columns().end());
  std::erase_if(names, [&](const std::string& name) { return !keep(name); });
  return names;
}

bool AnyRowIsNot(const Sheet& table, std::string_view column, std::string_view text) {
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.At(row, column).text != text) return true;
  }
  return false;
}

bool HasValues(const Sheet& table, std::string_view column) {
  return AnyRowIsNot(table, column, "");
}

bool Differs(const Sheet& table, std::string_view column) {
  return table.rows() > 0 && AnyRowIsNot(table, column, table.At(0, column).text);
}

std::string ShowSetting(const Cell& cell) {
  return cell.text.empty() ? "&ndash;" : Escaped(cell.text, kLongestText);
}

std::string ShowResult(std::string_view name, const Cell& cell) {
  if (!cell.number) return "&ndash;";
  const double value = *cell.number;
  if (name.ends_with("accuracy")) return fmt::format("{:.2f}%", 100 * value);
  if (name.starts_with("bytes")) return fmt::format("{:.1f} MB", value / 1e6);
  if (cell.text.find_first_of(".e") == std::string::npos) return cell.text;
  if (name.ends_with("seconds")) return fmt::format("{:.2f}", value);
  return fmt::format("{:.4g}", value);
}

class Page {
 public:
  explicit Page(const Runs& runs)
      : runs_(runs),
        count_(runs.settings.rows()),
        differing_(ColumnsWhere(
            runs.settings, [&](std::string_view name) { return Differs(runs.settings, name); })),
        has_accuracy_(HasValues(runs.rounds, "accuracy")) {}

  std::string Html() const {
    const std::string title = fmt::format("{} by {}", has_accuracy_ ? "Accuracy" : "Loss",
                                          ByKind("round", "pass", "round or pass"));
    return fmt::format(
        "{0}{1}</style>\n<title>{2}</title>\n<main>\n<h1>{2}</h1>\n"
        "<p>{3} run{4} of Rowhouse. The figures are in settings.csv, rounds.csv and "
        "summary.csv.</p>\n"
        "<section>\n{5}</section>\n<section>\n<h2>Runs</h2>\n{6}</section>\n{7}</main>\n</html>\n",
        kHead, Highlights(), title, count_, count_ == 1 ? "" : "s", Figure(), RunTable(),
        CommonSettings());
  }

 private:
  std::string_view ByKind(std::string_view federated, std::string_view other,
                          std::string_view both) const {
    if (runs_.others == 0) return federated;
    return runs_.federated == 0 ? other : both;
  }

  // Pointing at a run, wherever it is shown, fades the lines of the others.
  std::string Highlights() const {
    std::string css;
    for (size_t run = 0; run < count_; ++run) {
      css += fmt::format("main:has(.r{0}:hover) .line:not(.r{0}) {{ opacity: .12 }}\n", run);
    }
    return css;
  }

  std::string NameOf(size_t run) const {
    std::string name;
    for (const std::string& setting : differing_) {
      const std::string& value = runs_.settings.At(run, setting).text;
      if (!value.empty()) name += fmt::format("{}{}={}", name.empty() ? "" : ", ", setting, value);
    }
    return name.empty() ? fmt::format("Run {}", run + 1) : name;
  }

  std::optional<double> Target() const {
    if (!has_accuracy_ || Differs(runs_.settings, "target_accuracy")) return std::nullopt;
    const std::optional<double> target = runs_.settings.At(0, "target_accuracy").number;
    return target > 0 && target <= 1 ? target : std::nullopt;
  }

  std::string Figure() const {
    const std::string_view measure = has_accuracy_ ? "accuracy" : "loss";
    const Sheet& rounds = runs_.rounds;
    if (!HasValues(rounds, measure)) return "<p>No run has a loss or an accuracy to draw.</p>\n";
    Chart chart{.x_title = ByKind("Round", "Pass", "Round or pass"),
                .y_title = has_accuracy_ ? "Test accuracy" : "Training loss",
                .is_share = has_accuracy_,
                .target = Target()};
    std::string legend;
    for (size_t run = 0; run < count_; ++run) {
      chart.lines.push_back({.name = NameOf(run)});
      legend += fmt::format("<li class='r{}'>{}{}</li>\n", run, DrawSwatch(run),
                            Escaped(chart.lines[run].name, 4 * kLongestText));
    }
    for (size_t row = 0; row < rounds.rows(); ++row) {
      const std::optional<double> y = rounds.At(row, measure).number;
      if (!y) continue;
      const auto run = static_cast<size_t>(*rounds.At(row, "run").number);
      chart.lines[run - 1].points.push_back({*rounds.At(row, "index").number, *y});
    }
    return fmt::format("{}<ul>\n{}</ul>\n", DrawChart(chart), legend);
  }

  std::string RunTable() const {
    const Names results = ColumnsWhere(
        runs_.summary, [&](std::string_view name) { return HasValues(runs_.summary, name); });
    std::string html = "<table>\n<thead><tr><th class='setting'>run</th>";
    for (const std::string& name : differing_) {
      html += fmt::format("<th class='setting'>{}</th>", Escaped(name));
    }
    for (std::string name : results) {
      if (name == "rounds") name = ByKind("rounds", "passes", "rounds or passes");
      std::ranges::replace(name, '_', ' ');
      html += fmt::format("<th>{}</th>", Escaped(name));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (size_t run = 0; run < count_; ++run) {
      html += fmt::format("<tr class='r{}'><td class='setting'>{}{}</td>", run, DrawSwatch(run),
                          run + 1);
      for (const std::string& name : differing_) {
        html +=
            fmt::format("<td class='setting'>{}</td>", ShowSetting(runs_.settings.At(run, name)));
      }
      for (const std::string& name : results) {
        html += fmt::format("<td>{}</td>", ShowResult(name, runs_.summary.At(run, name)));
      }
      html += "</tr>\n";
    }
    return html + "</tbody>\n</table>\n";
  }

  std::string CommonSettings() const {
    const Sheet& settings = runs_.settings;
    const auto is_common = [&](std::string_view name) {
      return HasValues(settings, name) && !Differs(settings, name);
    };
    std::string list;
    for (const std::string& name : ColumnsWhere(settings, is_common)) {
      list += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", Escaped(name),
                          ShowSetting(settings.At(0, name)));
    }
    if (list.empty()) return "";
    return fmt::format("<section>\n<h2>{}</h2>\n<dl>\n{}</dl>\n</section>\n",
                       count_ == 1 ? "Settings" : "Settings of every run", list);
  }

  const Runs& runs_;
  size_t count_;
  Names differing_;
  bool has_accuracy_;
};

}  // namespace

std::string ReportPage(const Runs& runs) { return Page(runs).Html(); }

}  // namespace rowhouse
