#include "tools/report/runs.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ps/base/fail.h"

namespace rowhouse {

namespace {

using Json = nlohmann::ordered_json;

std::string CsvField(const Cell& cell) {
  std::string text = cell.text;
  if (!cell.number && text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Cell CellOf(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return {.text = value.get<std::string>()};
  if (value.is_number()) return {.text = value.dump(), .number = value.get<double>()};
  return {.text = value.dump()};
}

// Null unless it is there and of that type.
Json Member(const Json& object, const char* name, Json::value_t type) {
  const auto found = object.find(name);
  return found != object.end() && found->type() == type ? *found : Json();
}

void StartRow(Sheet& table, size_t run) {
  table.AddRow();
  table.Set("run", CellOf(run));
}

void SetNumbers(Sheet& table, const Json& object) {
  for (const auto& [name, value] : object.items()) {
    if (name != "run" && (value.is_number() || value.is_null())) table.Set(name, CellOf(value));
  }
}

// Adds the rounds, and what they came to.
void AddHistory(const Json& history, size_t run, Runs& runs) {
  Cell last_index;
  Cell loss;
  Cell accuracy;
  Cell best;
  size_t position = 0;
  for (const Json& entry : history) {
    if (!entry.is_object()) continue;
    StartRow(runs.rounds, run);
    SetNumbers(runs.rounds, entry);
    const auto cell = [&](std::string_view name) {
      return runs.rounds.At(runs.rounds.rows() - 1, name);
    };
    ++position;
    if (!cell("index").number) runs.rounds.Set("index", CellOf(position));
    last_index = cell("index");
    loss = cell("loss");
    if (cell("accuracy").number) accuracy = cell("accuracy");
    if (accuracy.number > best.number) best = accuracy;
  }
  runs.summary.Set("rounds", last_index);
  runs.summary.Set("loss", loss);
  runs.summary.Set("accuracy", accuracy);
  runs.summary.Set("best_accuracy", best);
}

}  // namespace

Sheet::Sheet(std::vector<std::string> columns) : columns_(std::move(columns)) {}

void Sheet::Set(std::string_view column, Cell cell) {
  const size_t index = std::ranges::find(columns_, column) - columns_.begin();
  if (index == columns_.size()) columns_.emplace_back(column);
  rows_.back().resize(columns_.size());
  rows_.back()[index] = std::move(cell);
}

const Cell& Sheet::At(size_t row, std::string_view column) const {
  static const Cell kEmpty;
  const size_t index = std::ranges::find(columns_, column) - columns_.begin();
  return index < rows_[row].size() ? rows_[row][index] : kEmpty;
}

std::string Sheet::ToCsv() const {
  std::string csv;
  for (const std::string& column : columns_) csv += CsvField({.text = column}) + ',';
  csv.back() = '\n';
  for (size_t row = 0; row < rows(); ++row) {
    for (const std::string& column : columns_) csv += CsvField(At(row, column)) + ',';
    csv.back() = '\n';
  }
  return csv;
}

Runs ReadRuns(std::span<const std::string> summaries) {
  Runs runs;
  for (size_t run = 1; run <= summaries.size(); ++run) {
    const Json summary = Json::parse(summaries[run - 1], nullptr, /*allow_exceptions=*/false);
    if (!summary.is_object()) Fail("the summary of run {} is not a JSON object", run);
    StartRow(runs.settings, run);
    const Json settings = Member(summary, "settings", Json::value_t::object);
    for (const auto& [name, value] : settings.items()) {
      if (name != "run") runs.settings.Set(name, CellOf(value));
    }
    StartRow(runs.summary, run);
    AddHistory(Member(summary, "history", Json::value_t::array), run, runs);
    SetNumbers(runs.summary, summary);
    ++(summary.contains("rounds_to_target") ? runs.federated : runs.others);
  }
  return runs;
}

}  // namespace rowhouse
