#include "worker/data/number_table.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <memory>
#include <optional>

#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/data/column_names.h"
#include "worker/data/columns.h"
#include "worker/data/label_column.h"
#include "worker/data/number_csv.h"

namespace rowhouse {

namespace {

// Columns that number the rows, as pandas and R write them. They would drown the values.
constexpr auto kIdNames =
    std::to_array<std::string_view>({"", "unnamed:0", "id", "index", "rowid"});

// Test rows alone show what the labels look like if there are this many.
constexpr uint64_t kTellingTestRows = 100;

// What all files of a data set have in common.
struct Layout {
  // The file that it is taken from.
  std::string source{};
  std::vector<std::string> header{};
  size_t width = 0;
  // Unless the values must tell.
  std::optional<size_t> label{};
  // The columns that are read, the label's too.
  std::vector<size_t> columns{};
};

std::optional<size_t> NamedLabel(const Layout& layout, std::string_view tag_column) {
  size_t number = 0;
  if (!tag_column.empty() &&
      std::from_chars(tag_column.begin(), tag_column.end(), number).ptr == tag_column.end()) {
    if (number >= 1 && number <= layout.width) return number - 1;
    Fail<InputError>("{}: no column {}; give $tag_column a number from 1 to {}", layout.source,
                     tag_column, layout.width);
  }
  const std::vector<size_t> named = LabelColumnsOf(layout.header, tag_column);
  if (named.size() > 1) {
    Fail<InputError>("{}: columns {} may each be the labels; give $tag_column the number of one",
                     layout.source, DescribeColumns(named, layout.header));
  }
  if (!named.empty()) return named[0];
  if (tag_column.empty()) return std::nullopt;
  Fail<InputError>("{}: no column is named {}; give $tag_column a name in the header, or a number",
                   layout.source, Quote(tag_column));
}

Layout LayoutOf(const NumberCsv& file, std::string_view tag_column) {
  Layout layout{.source = file.name(), .header = file.header(), .width = file.width()};
  layout.label = NamedLabel(layout, tag_column);
  for (size_t column = 0; column < layout.width; ++column) {
    if (!layout.header.empty() && column != layout.label &&
        std::ranges::count(kIdNames, PlainName(layout.header[column])) > 0) {
      LOG(INFO) << fmt::format("{}: column {} is taken for the rows' ids, and left out",
                               layout.source, DescribeColumns({&column, 1}, layout.header));
    } else {
      layout.columns.push_back(column);
    }
  }
  if (layout.columns.size() < 2) {
    Fail<InputError>("{}: no values but ids and labels; add a column of numbers", layout.source);
  }
  return layout;
}

uint64_t HashNames(const Layout& layout) {
  if (layout.header.empty()) return 0;
  uint64_t set = 0;
  uint64_t order = 0;
  for (const size_t column : layout.columns) {
    if (column == layout.label) continue;
    const uint64_t name = HashBytes(PlainName(layout.header[column]));
    set += name;
    order = Mix(order, name);
  }
  return set << 32 | order >> 32;
}

void CheckFits(const NumberCsv& file, const Layout& layout) {
  if (file.width() != layout.width) {
    Fail<InputError>("{}: {} columns, but {} has {}; all files need the same, the label's too",
                     file.name(), file.width(), layout.source, layout.width);
  }
  for (size_t column = 0; column < file.header().size(); ++column) {
    if (PlainName(file.header()[column]) == PlainName(layout.header[column])) continue;
    Fail<InputError>("{}: column {} is {}, but in {} it is {}; put the columns in one order",
                     file.name(), column + 1, Quote(file.header()[column]), layout.source,
                     Quote(layout.header[column]));
  }
}

// Until the labels are known, rows are kept whole and without a tag.
class TableReader {
 public:
  explicit TableReader(Layout layout)
      : layout_(std::move(layout)),
        ends_{LabelCandidate(layout_.columns.front()), LabelCandidate(layout_.columns.back())} {}

  void Read(NumberCsv& file, RowCache& rows) {
    if (file.width() > 0) CheckFits(file, layout_);
    std::vector<float> numbers;
    while (file.Next()) {
      numbers.clear();
      for (const size_t column : layout_.columns) {
        if (column != layout_.label) numbers.push_back(file.Value(column));
      }
      if (layout_.label) {
        rows.Add({.tags = std::array{LabelIn(file)}, .numbers = numbers});
        continue;
      }
      for (LabelCandidate& end : ends_) {
        end.Add(file.Value(end.column()), file.text(end.column()), file.place());
      }
      rows.Add({.numbers = numbers});
    }
  }

  void Finish(const NumberOptions& options, Dataset& dataset) const {
    dataset.input = InputShape{.width = static_cast<uint32_t>(layout_.columns.size() - 1)};
    dataset.column_names = HashNames(layout_);
    if (layout_.label || ends_[0].rows() == 0) return;
    const bool is_whole =
        options.test_only ? ends_[0].rows() >= kTellingTestRows : !options.is_part;
    const size_t column = ChooseLabelColumn(ends_[0], ends_[1], is_whole, layout_.source);
    LOG(INFO) << fmt::format("{}: the labels are column {}, by their values", layout_.source,
                             DescribeColumns({&column, 1}, layout_.header));
    const bool is_first = column == ends_[0].column();
    dataset.train = Labelled(dataset.train, is_first);
    if (dataset.test) dataset.test = Labelled(*dataset.test, is_first);
  }

 private:
  uint32_t LabelIn(NumberCsv& file) const {
    const float label = file.Value(*layout_.label);
    if (!IsLabel(label)) FailAtLabel(file.place(), file.text(*layout_.label));
    return static_cast<uint32_t>(label);
  }

  static RowCache Labelled(const RowCache& whole_rows, bool label_is_first) {
    RowCache rows;
    whole_rows.Scan([&](const Example& row) {
      const float label = label_is_first ? row.numbers.front() : row.numbers.back();
      rows.Add({.tags = std::array{static_cast<uint32_t>(label)},
                .numbers = row.numbers.subspan(label_is_first ? 1 : 0, row.numbers.size() - 1)});
    });
    return rows;
  }

  Layout layout_;
  std::array<LabelCandidate, 2> ends_;
};

// The first file with a header, or else the first that is not blank.
std::unique_ptr<NumberCsv> OpenMostTelling(const std::vector<Path>& paths,
                                           std::string_view tag_column) {
  std::unique_ptr<NumberCsv> first;
  for (const Path& path : paths) {
    auto file = std::make_unique<NumberCsv>(path, tag_column);
    if (!file->header().empty()) return file;
    if (!first && file->width() > 0) first = std::move(file);
  }
  return first;
}

}  // namespace

void ReadNumberTables(const NumberFiles& files, const NumberOptions& options, Dataset& dataset) {
  std::vector<Path> paths = files.train;
  paths.insert(paths.end(), files.test.begin(), files.test.end());
  if (!files.test.empty()) dataset.test.emplace();
  // It stays open, since a lone file may be a pipe.
  const std::unique_ptr<NumberCsv> telling = OpenMostTelling(paths, options.tag_column);
  if (!telling) return;
  TableReader reader(LayoutOf(*telling, options.tag_column));
  for (size_t i = 0; i < paths.size(); ++i) {
    RowCache& rows = i < files.train.size() ? dataset.train : *dataset.test;
    std::optional<NumberCsv> other;
    reader.Read(
        paths[i] == telling->name() ? *telling : other.emplace(paths[i], options.tag_column), rows);
  }
  reader.Finish(options, dataset);
}

void WriteNumberTable(Disk& disk, const Path& file, const InputShape& shape, const RowCache& rows) {
  const std::unique_ptr<FileWriter> writer = disk.Create(file);
  std::string line = "label";
  for (size_t i = 1; i <= shape.values(); ++i) fmt::format_to(std::back_inserter(line), ",x{}", i);
  writer->Append(line += '\n');
  rows.Scan([&](const Example& row) {
    line = std::to_string(row.tags[0]);
    for (const float number : row.numbers) {
      std::array<char, 32> text = {','};
      // The shortest text that gives this float.
      line.append(text.begin(), std::to_chars(text.begin() + 1, text.end(), number).ptr);
    }
    writer->Append(line += '\n');
  });
  writer->Close();
}

}  // namespace rowhouse
