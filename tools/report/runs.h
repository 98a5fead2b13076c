// The summaries of runs as three tables. Columns come from the summaries, in order of appearance.
#ifndef TOOLS_REPORT_RUNS_H_
#define TOOLS_REPORT_RUNS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// Both are empty where a run has no value.
struct Cell {
  std::string text{};
  std::optional<double> number{};
};

class Sheet {
 public:
  // At least one column.
  explicit Sheet(std::vector<std::string> columns);

  void AddRow() { rows_.emplace_back(); }
  // In the last row. A new name makes a new column.
  void Set(std::string_view column, Cell cell);

  const std::vector<std::string>& columns() const { return columns_; }
  size_t rows() const { return rows_.size(); }
  // Empty if there is no such column.
  const Cell& At(size_t row, std::string_view column) const;

  // Text that a spreadsheet would take for a formula gets an apostrophe before it.
  std::string ToCsv() const;

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<Cell>> rows_;
};

// Runs are numbered from 1.
struct Runs {
  // A row for each run.
  Sheet settings{{"run"}};
  Sheet summary{{"run"}};
  // A row for each entry of each history.
  Sheet rounds{{"run", "index", "loss"}};
  // The runs that have rounds, and those that have passes.
  size_t federated = 0;
  size_t others = 0;
};

// Throws Error if a text is no JSON object.
Runs ReadRuns(std::span<const std::string> summaries);

}  // namespace rowhouse

#endif  // TOOLS_REPORT_RUNS_H_
