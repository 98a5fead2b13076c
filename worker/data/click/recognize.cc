#include "worker/data/click/recognize.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <glog/logging.h>
#include "ps/base/fail.h"
#include "ps/base/settings.h"
#include "worker/data/click/cells.h"
#include "worker/data/click/column_finder.h"
#include "worker/data/column_names.h"

namespace rowhouse {
namespace {

// With fewer rows, that no value comes twice says little.
constexpr size_t kTellingRows = 1000;

// The cells of one column that are not missing.
class Survey {
 public:
  Survey(std::span<const Record> rows, size_t column) {
    for (const Record& row : rows) {
      const std::string_view cell = CanonicalValue(row.fields[column]);
      if (cell.empty()) continue;
      const uint32_t id = values_.Add(cell);
      counts_.resize(values_.size());
      ++counts_[id];
      ++cells_;
    }
  }

  size_t cells() const { return cells_; }
  size_t distinct() const { return values_.size(); }
  bool NeverRepeats() const { return cells_ >= kTellingRows && distinct() == cells_; }

  // The shares of the cells, and of the distinct values, of which the predicate holds.
  struct Shares {
    double cells = 0;
    double values = 0;
  };
  Shares Where(const std::function<bool(std::string_view)>& predicate) const {
    Shares shares;
    for (uint32_t id = 0; id < values_.size(); ++id) {
      if (!predicate(values_.Name(id))) continue;
      shares.cells += static_cast<double>(counts_[id]) / static_cast<double>(cells_);
      shares.values += 1 / static_cast<double>(distinct());
    }
    return shares;
  }

  double ShareHaving(char sign) const {
    return Where([=](std::string_view cell) { return cell.find(sign) != std::string_view::npos; })
        .cells;
  }

  // The share of the cells that the commonest values take.
  double ShareOfTop(size_t values) const {
    std::vector<size_t> counts = counts_;
    std::ranges::sort(counts, std::greater());
    counts.resize(values);
    return static_cast<double>(std::reduce(counts.begin(), counts.end())) /
           static_cast<double>(cells_);
  }

  // Whether each value is one more than the one before, as row numbers are.
  bool CountsUp() const {
    const auto number = [&](uint32_t id) {
      return std::strtoll(std::string(values_.Name(id)).c_str(), nullptr, 10);
    };
    for (uint32_t id = 1; id < values_.size(); ++id) {
      if (number(id) - 1 != number(id - 1)) return false;
    }
    return NeverRepeats();
  }

  // How many values it would have as a label, up to `most`.
  size_t Labels(size_t most) const {
    Vocabulary labels;
    for (uint32_t id = 0; id < values_.size() && labels.size() < most; ++id)
      labels.Add(CanonicalLabel(values_.Name(id)));
    return labels.size();
  }

 private:
  Vocabulary values_;
  std::vector<size_t> counts_;
  size_t cells_ = 0;
};

// As in "user", "ad_id", "movieId" or "Zip code".
bool IsNamedAsId(std::string_view name) {
  size_t start = name.size();
  const auto is_letter = [&](size_t i) {
    return std::isalpha(static_cast<unsigned char>(name[i])) != 0;
  };
  while (start > 0 && is_letter(start - 1) &&
         (start == name.size() || !(name[start] <= 'Z' && name[start - 1] >= 'a')))
    --start;
  return IsListed(PlainName(name.substr(start)), "id ids uid uuid key code zip sku hash") ||
         IsListed(PlainName(name),
                  "user item movie product customer ad userid itemid movieid productid customerid "
                  "adid zipcode");
}

bool IsWhole(std::string_view value) {
  return value.find_first_not_of("-0123456789") == std::string_view::npos;
}

// Empty if the cells are no lists.
std::string ListSeparatorOf(const Survey& survey) {
  const auto is_array = [](std::string_view cell) { return cell[0] == '[' && ParseTagList(cell); };
  if (survey.ShareHaving(kArrayMark) > 0 || survey.Where(is_array).cells > 0.5 ||
      survey.ShareHaving('|') > 0.02)
    return "|";
  if (survey.ShareHaving(';') > 0.1) return ";";
  if (survey.ShareHaving(',') > 0.3) return ",";
  // A name of several words comes again and again. Ids with spaces between, or free text, do not.
  const bool is_varied = survey.distinct() > std::max<size_t>(survey.cells() / 4, 50);
  return is_varied && survey.ShareHaving(' ') > 0.3 ? " " : "";
}

ColumnKind KindOfNumbers(const Survey& survey, bool is_part) {
  const auto is_padded = [](std::string_view value) {
    return value.size() > 1 && value[0] == '0' && IsWhole(value);
  };
  if (survey.Where(is_padded).cells > 0) return ColumnKind::kCategory;
  if (is_part || survey.Where(std::not_fn(IsWhole)).cells > 0) return ColumnKind::kNumber;
  if (survey.CountsUp()) return ColumnKind::kIgnored;
  // Ids come again, and are too many for each to have a bin.
  const bool repeats = survey.distinct() < survey.cells() - survey.cells() / 50;
  return repeats && survey.ShareOfTop(ClickColumns::kMostEdges / 2) < 0.8 ? ColumnKind::kNumberAndId
                                                                          : ColumnKind::kNumber;
}

void RecognizeKind(const Survey& survey, bool is_given_as_id, bool is_part, Column& column) {
  // A few words among numbers are taken for mistakes, which RowCoder will report with their line.
  const Survey::Shares words =
      survey.Where([](std::string_view cell) { return !NumberInCell(cell); });
  const bool has_numbers = survey.cells() > 0 && words.cells <= 0.02 && words.values <= 0.1;
  if (has_numbers && !is_given_as_id && !IsNamedAsId(column.name)) {
    column.kind = KindOfNumbers(survey, is_part);
    // Commas part thousands if each is followed by three digits, and some cell is a whole number
    // or has a decimal point.
    const double commas = survey.ShareHaving(',');
    const bool has_whole = survey.Where(IsWhole).cells > 0 || survey.ShareHaving('.') > 0;
    if (commas > 0 && has_whole && survey.Where(MayGroupByCommas).cells == commas)
      column.separator = ",";
    return;
  }
  column.separator = ListSeparatorOf(survey);
  column.kind = column.separator.empty() ? ColumnKind::kCategory : ColumnKind::kList;
  // A value that never comes again can only be learnt by heart.
  if (column.separator.empty() && survey.NeverRepeats() && !is_given_as_id && !is_part)
    column.kind = ColumnKind::kIgnored;
}

// A label, 13 counts and 26 ids, without a header. The first rows of a column may all be empty, or
// happen to have only digits, so they alone would not tell.
constexpr size_t kLastCriteoCount = 13;
bool IsCriteo(std::span<const Column> columns, std::span<const Survey> surveys, size_t label) {
  constexpr size_t kCriteoColumns = 40;
  const auto is_hash = [](std::string_view cell) {
    return cell.size() == 8 && cell.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  };
  if (columns.size() != kCriteoColumns || label != 0 || columns.back().name != "40") return false;
  for (size_t i = 1; i < kCriteoColumns; ++i) {
    const double others = i <= kLastCriteoCount ? surveys[i].Where(std::not_fn(IsWhole)).cells
                                                : surveys[i].Where(std::not_fn(is_hash)).cells;
    if (others > 0.02) return false;
  }
  return true;
}

size_t NamedColumn(std::span<const Column> columns, std::string_view name, std::string_view setting,
                   const Path& file) {
  if (const std::optional<size_t> found = FinderOf(columns).Find(name)) return *found;
  const size_t number = IsWhole(name) ? std::strtoull(std::string(name).c_str(), nullptr, 10) : 0;
  if (number >= 1 && number <= columns.size()) return number - 1;
  std::vector<std::string> names;
  for (const Column& column : columns.first(std::min<size_t>(columns.size(), 40)))
    names.push_back(Quote(column.name));
  Fail<InputError>("{}: {} has no column {}; give a number from 1 to {}, or one of {}",
                   SpellSettings(setting), file.native(), Quote(name), columns.size(),
                   fmt::join(names, ", "));
}

// The column of a usual name, or else the one of the outer two that has two values.
size_t FindLabel(std::span<const Column> columns, std::span<const Survey> surveys,
                 const ClickOptions& options) {
  if (!options.label_column.empty())
    return NamedColumn(columns, options.label_column, "$tag_column", options.input);
  for (const std::string_view usual :
       {"label", "click clicked isclick", "target y", "class outcome tag"}) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const bool is_sure = usual == "label" || usual.starts_with("click");
      if (IsListed(PlainName(columns[i].name), usual) && (is_sure || surveys[i].Labels(3) <= 2))
        return i;
    }
  }
  // An index of rows may come before it.
  const size_t first =
      columns.size() > 2 && surveys[0].distinct() == surveys[0].cells() && surveys[0].cells() > 2
          ? 1
          : 0;
  size_t last = columns.size() - 1;
  while (last > first && surveys[last].cells() == 0) --last;
  for (const size_t values : {2, 1}) {
    const bool is_first = surveys[first].Labels(3) == values;
    const bool is_last = surveys[last].Labels(3) == values;
    if (is_first != is_last) return is_first ? first : last;
    if (is_first) break;
  }
  const auto values_of = [&](size_t column) {
    return surveys[column].Labels(3) > 2 ? surveys[column].distinct() : surveys[column].Labels(3);
  };
  Fail<InputError>(
      "{}: cannot tell the label, a column of two values: {} has {}, and {} has {}; give "
      "$tag_column",
      options.input.native(), Quote(columns[first].name), values_of(first),
      Quote(columns[last].name), values_of(last));
}

// Those that the options make ids, or leave out.
std::vector<std::optional<ColumnKind>> GivenKinds(const ClickOptions& options,
                                                  std::span<const Column> columns, size_t label) {
  std::vector<std::optional<ColumnKind>> kinds(columns.size());
  const auto give = [&](const std::vector<std::string>& names, std::string_view setting,
                        ColumnKind kind) {
    for (const std::string& name : names) {
      const size_t column = NamedColumn(columns, name, setting, options.input);
      if (column == label || kinds[column].value_or(kind) != kind)
        Fail<InputError>("{}: {} is {}; leave it out", SpellSettings(setting), Quote(name),
                         column == label ? "the label" : "also named as an id");
      kinds[column] = kind;
    }
  };
  give(options.id_columns, "$id_columns", ColumnKind::kCategory);
  give(options.ignore_columns, "$ignore_columns", ColumnKind::kIgnored);
  return kinds;
}

void CheckFields(std::span<const Column> columns, const Path& file) {
  Vocabulary names;
  for (const Column& column : columns) {
    const uint32_t known = names.size();
    if (column.kind != ColumnKind::kIgnored && names.Add(column.name) < known)
      Fail<InputError>("{}: two columns are named {}; rename one", file.native(),
                       Quote(column.name));
  }
  if (const size_t fields = names.size() - 1; fields == 0 || fields > ClickColumns::kMostFields) {
    Fail<InputError>(
        "{}: {} columns to learn from, and a model takes 1 to {}; see $id_columns and "
        "$ignore_columns",
        file.native(), fields, ClickColumns::kMostFields);
  }
}

}  // namespace

void RecognizeColumns(std::span<const Record> rows, const ClickOptions& options,
                      std::vector<Column>& columns) {
  if (columns.size() < 2)
    Fail<InputError>("{}: each row needs a label and another field", options.input.native());
  std::vector<Survey> surveys;
  surveys.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) surveys.emplace_back(rows, i);
  const size_t label = FindLabel(columns, surveys, options);
  const std::vector<std::optional<ColumnKind>> given = GivenKinds(options, columns, label);
  const bool is_criteo = IsCriteo(columns, surveys, label);
  for (size_t i = 0; i < columns.size(); ++i) {
    // A separator at the end of each line leaves such a column, in a table with a header.
    const bool is_spare =
        surveys[i].cells() == 0 && IsWhole(columns[i].name) && !IsWhole(columns[label].name);
    if (i == label || is_spare || given[i] == ColumnKind::kIgnored) {
      columns[i].kind = i == label ? ColumnKind::kLabel : ColumnKind::kIgnored;
    } else if (is_criteo) {
      columns[i].kind =
          i <= kLastCriteoCount && !given[i] ? ColumnKind::kNumber : ColumnKind::kCategory;
    } else {
      LOG_IF(WARNING, surveys[i].cells() == 0 && !given[i]) << fmt::format(
          "{}: column {} is empty in the first {} rows, so it is taken for categories; if it has "
          "numbers, shuffle the rows",
          options.input.native(), Quote(columns[i].name), rows.size());
      RecognizeKind(surveys[i], given[i].has_value(), options.is_part, columns[i]);
    }
  }
  CheckFields(columns, options.input);
}

void CheckKnownColumns(const ClickOptions& options, std::span<const Column> columns) {
  const ColumnFinder finder = FinderOf(columns);
  const auto check = [&](std::span<const std::string> names, std::string_view setting,
                         const auto& agrees) {
    for (const std::string& name : names) {
      const std::optional<size_t> column = finder.Find(name);
      if (!column || agrees(columns[*column])) continue;
      Fail<InputError>(
          "{}: the model of $init_from takes {} otherwise, and its columns stay; leave the flag "
          "out",
          SpellSettings(setting), Quote(name));
    }
  };
  check({&options.label_column, 1}, "$tag_column",
        [](const Column& column) { return column.kind == ColumnKind::kLabel; });
  check(options.id_columns, "$id_columns", [](const Column& column) { return column.has_keys(); });
  check(options.ignore_columns, "$ignore_columns",
        [](const Column& column) { return column.kind == ColumnKind::kIgnored; });
}

}  // namespace rowhouse
