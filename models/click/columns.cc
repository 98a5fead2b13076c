#include "models/click/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "ps/base/fail.h"
#include "ps/base/hash.h"

namespace rowhouse {

NLOHMANN_JSON_SERIALIZE_ENUM(ColumnKind, {{ColumnKind::kLabel, "label"},
                                          {ColumnKind::kIgnored, "ignored"},
                                          {ColumnKind::kCategory, "category"},
                                          {ColumnKind::kList, "list"},
                                          {ColumnKind::kNumber, "number"},
                                          {ColumnKind::kNumberAndId, "number and id"},
                                          {ColumnKind::kSparse, "sparse"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ClickLayout, {{ClickLayout::kTable, "table"},
                                           {ClickLayout::kLibsvm, "libsvm"},
                                           {ClickLayout::kLibffm, "libffm"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, name, kind, separator, may_be_absent, edges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClickColumns, layout, all, negative, positive, positive_share)

namespace {

bool IsValid(const ClickColumns& columns) {
  const auto is_valid = [&](const Column& column) {
    const bool fits_layout =
        (column.kind == ColumnKind::kSparse) == (columns.layout != ClickLayout::kTable);
    return (fits_layout || !column.is_field()) && column.edges.size() <= ClickColumns::kMostEdges &&
           (column.kind != ColumnKind::kList || column.separator.size() == 1) &&
           std::ranges::adjacent_find(column.edges, std::greater_equal()) == column.edges.end();
  };
  return std::ranges::all_of(columns.all, is_valid) && columns.fields() > 0 &&
         columns.fields() <= ClickColumns::kMostFields &&
         std::ranges::count(columns.all, ColumnKind::kLabel, &Column::kind) == 1 &&
         columns.positive_share > 0 && columns.positive_share < 1;
}

}  // namespace

size_t ClickColumns::fields() const { return std::ranges::count_if(all, &Column::is_field); }
size_t ClickColumns::numbers() const { return std::ranges::count_if(all, &Column::has_number); }
size_t ClickColumns::label() const {
  return std::ranges::find(all, ColumnKind::kLabel, &Column::kind) - all.begin();
}

uint64_t ClickColumns::Checksum() const {
  // A trainer's own rows may lack a negative label, and may or may not leave fields out.
  ClickColumns shared = *this;
  shared.negative.clear();
  std::erase_if(shared.all, std::not_fn(&Column::is_field));
  for (Column& column : shared.all) column.may_be_absent = false;
  return HashBytes(shared.ToJson());
}

std::string ClickColumns::Describe() const {
  const std::string values =
      fmt::format("{} for positive and {} for negative", Quote(positive), Quote(negative));
  if (layout != ClickLayout::kTable) {
    return fmt::format("{} lines of {} field(s), with {}",
                       nlohmann::json(layout).get<std::string>(), fields(), values);
  }
  std::string text = fmt::format("the label is {}, with {}", Quote(all[label()].name), values);
  constexpr std::array kHeadings = {"",      "ignored", "categories and ids",
                                    "lists", "numbers", "numbers that may be ids"};
  for (const size_t kind : {2, 3, 4, 5, 1}) {
    std::vector<std::string> names;
    for (const Column& column : all) {
      if (static_cast<size_t>(column.kind) == kind) names.push_back(Quote(column.name));
    }
    if (!names.empty()) text += fmt::format("; {}: {}", kHeadings[kind], fmt::join(names, ", "));
  }
  return text;
}

std::string ClickColumns::ToJson() const { return nlohmann::json(*this).dump(); }

ClickColumns ClickColumns::FromJson(std::string_view text, std::string_view source) {
  ClickColumns columns;
  try {
    nlohmann::json::parse(text).get_to(columns);
  } catch (const nlohmann::json::exception&) {
    columns = {};
  }
  if (!IsValid(columns))
    Fail<InputError>("{}: not a description of columns that this release knows; update Rowhouse",
                     source);
  return columns;
}

}  // namespace rowhouse
