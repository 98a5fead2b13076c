#include "worker/data/click/json_cells.h"

#include <algorithm>

#include <glog/logging.h>
#include "ps/base/current_job.h"
#include "ps/base/fail.h"
#include "worker/data/click/cells.h"
#include "worker/data/columns.h"
#include "worker/data/json_fields.h"

namespace rowhouse {
namespace {

// For "user.id": whether the object has a "user" that is null or a list.
bool HasEmptyParent(std::string_view object, const Place& place, std::string_view name) {
  bool found = false;
  VisitJsonFields(object, place, [&](std::string_view outer, std::string_view value) {
    found |= value.empty() && name.starts_with(outer) && name.substr(outer.size()).starts_with('.');
  });
  return found;
}

class ObjectRows final : public CellRows {
 public:
  ObjectRows(LineQueue& lines, ClickUse use, std::vector<Column>& columns)
      : lines_(lines), cells_(use, columns) {}

  bool Next(CellRow& row) override {
    while (const std::optional<std::string_view> line = lines_.Next()) {
      if (Strip(*line).empty()) continue;
      row.line = lines_.line_number();
      cells_.Read(Strip(*line), {lines_.name(), row.line}, row);
      return true;
    }
    return false;
  }

 private:
  LineQueue& lines_;
  ObjectCells cells_;
};

}  // namespace

ObjectCells::ObjectCells(ClickUse use, std::vector<Column>& columns)
    : use_(use), columns_(columns), finder_(FinderOf(columns)), has_read_(!columns.empty()) {}

std::optional<size_t> ObjectCells::ColumnOf(std::string_view name, bool may_add) {
  const std::optional<size_t> known = may_add ? finder_.FindExactly(name) : finder_.Find(name);
  if (known || !may_add || columns_.size() == kMostColumns) return known;
  finder_.Add(name, columns_.size());
  columns_.push_back({.name = std::string(name), .may_be_absent = has_read_});
  return columns_.size() - 1;
}

void ObjectCells::Read(std::string_view object, const Place& place, CellRow& row) {
  const bool may_add = std::ranges::count(columns_, ColumnKind::kLabel, &Column::kind) == 0;
  for (std::string& cell : cells_) cell.clear();
  cells_.resize(columns_.size());
  seen_.assign(columns_.size(), false);
  const auto keep = [&](std::string_view name, std::string_view value) {
    const std::optional<size_t> column = ColumnOf(name, may_add);
    LOG_IF(WARNING, !column && use_ == ClickUse::kTraining && !value.empty() && FirstInJob())
        << fmt::format(
               "{}:{}: the field {} is not among the columns of the first rows, and is left out; "
               "to use it, shuffle the rows",
               place.file, place.line, Quote(name));
    if (!column) return;
    cells_.resize(columns_.size());
    seen_.resize(columns_.size());
    // A name comes once for an array itself, and then for each item.
    if (seen_[*column] && !cells_[*column].starts_with(kArrayMark))
      cells_[*column].insert(0, 1, kArrayMark);
    if (seen_[*column]) cells_[*column] += kArrayMark;
    cells_[*column] += Strip(value);
    seen_[*column] = true;
  };
  VisitJsonFields(object, place, keep);
  row.cells.assign(cells_.begin(), cells_.end());
  has_read_ = true;
  for (size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    if (seen_[i] || column.may_be_absent || !IsNeeded(column, use_)) continue;
    if (use_ != ClickUse::kTraining && HasEmptyParent(object, place, column.name)) continue;
    if (use_ != ClickUse::kTraining) {
      Fail<InputError>("{}:{}: the field {} is missing; give it, as null if it has no value",
                       place.file, place.line, Quote(column.name));
    }
    column.may_be_absent = true;
  }
}

std::unique_ptr<CellRows> JsonCells(LineQueue& lines, ClickUse use, std::vector<Column>& columns) {
  return std::make_unique<ObjectRows>(lines, use, columns);
}

}  // namespace rowhouse
