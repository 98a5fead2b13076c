#include "worker/data/click/click_data.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "worker/data/click/bins.h"
#include "worker/data/click/cells.h"
#include "worker/data/click/click_log.h"
#include "worker/data/click/recognize.h"
#include "worker/data/click/row_coder.h"
#include "worker/data/row_tally.h"

namespace rowhouse {
namespace {

constexpr std::array<uint32_t, 2> kTags = {0, 1};

[[noreturn]] void FailAtNoClicks(const Path& path) {
  Fail<InputError>("{}: no row with a label; check the file, and $tag_column", path.native());
}

// Codes labelled rows. While `columns` lacks a value of the label, a new one takes its place.
class LabelledRows {
 public:
  LabelledRows(ClickColumns& columns, bool adds_fields, ExampleVisitor visit)
      : columns_(columns),
        label_(columns.label()),
        coder_(columns, adds_fields),
        visit_(std::move(visit)) {}

  void Add(const CellRow& row, std::string_view file) {
    ThrowIfInterrupted();
    const Place place{file, row.line};
    if (IsMissing(row.cells[label_])) return unlabelled_.Add(place);
    const uint32_t tag = TagOf(CanonicalLabel(row.cells[label_]), place);
    Example example = coder_.Code(row.cells, place);
    example.tags = {&kTags[tag], 1};
    ++counts_[tag];
    visit_(example);
  }

  void AddRest(ClickLog& log, const Path& path) {
    for (CellRow row; log.Next(row);) Add(row, log.file());
    if (counts_[0] + counts_[1] == 0) FailAtNoClicks(path);
  }

  const std::array<uint64_t, 2>& counts() const { return counts_; }
  const RowTally& unlabelled() const { return unlabelled_; }

 private:
  uint32_t TagOf(const std::string& label, const Place& place) {
    if (label == columns_.negative) return 0;
    if (label == columns_.positive) return 1;
    if (!columns_.negative.empty() && !columns_.positive.empty()) {
      Fail<InputError>(
          "{}:{}: the label {} has a third value, {}, beside {} and {}; give two only, or another "
          "$tag_column",
          place.file, place.line, Quote(columns_.all[label_].name), Quote(label),
          Quote(columns_.negative), Quote(columns_.positive));
    }
    const bool is_positive =
        columns_.positive.empty() && (IsPositiveLabel(label) || !columns_.negative.empty());
    (is_positive ? columns_.positive : columns_.negative) = label;
    return is_positive ? 1 : 0;
  }

  ClickColumns& columns_;
  const size_t label_;
  RowCoder coder_;
  const ExampleVisitor visit_;
  std::array<uint64_t, 2> counts_{};
  RowTally unlabelled_;
};

// The rows by which a log is recognised, kept until they can be coded.
struct FirstRows {
  static constexpr size_t kMostRows = 20'000;
  static constexpr size_t kMostBytes = 12 << 20;

  FirstRows(ClickLog& log, const ClickColumns& columns) {
    CellRow row;
    for (size_t bytes = 0; rows.size() < kMostRows && bytes < kMostBytes && log.Next(row);) {
      if (files.empty() || files.back().second != log.file())
        files.emplace_back(rows.size(), log.file());
      for (const std::string_view cell : row.cells) bytes += sizeof(std::string) + cell.size();
      rows.push_back({{row.cells.begin(), row.cells.end()}, row.line});
    }
    // Later JSON objects may have brought more fields.
    for (Record& kept : rows) kept.fields.resize(std::max(kept.fields.size(), columns.all.size()));
  }

  void AddTo(LabelledRows& labelled) const {
    CellRow row;
    for (size_t i = 0, file = 0; i < rows.size(); ++i) {
      if (file + 1 < files.size() && files[file + 1].first == i) ++file;
      row.cells.assign(rows[i].fields.begin(), rows[i].fields.end());
      row.line = rows[i].line;
      labelled.Add(row, files[file].second);
    }
  }

  std::vector<Record> rows;
  // Each with the number of its first row.
  std::vector<std::pair<size_t, std::string>> files;
};

// Which label is the positive one is known only once both have come.
void OrderLabels(ClickColumns& columns, std::array<uint64_t, 2>& counts, RowCache& rows) {
  const auto order = [](const std::string& label) {
    return std::pair(IsPositiveLabel(label), label);
  };
  if (order(columns.positive) > order(columns.negative)) return;
  std::swap(columns.positive, columns.negative);
  std::swap(counts[0], counts[1]);
  std::exchange(rows, {}).Scan([&](Example row) {
    row.tags = {&kTags[1 - row.tags[0]], 1};
    rows.Add(row);
  });
}

// A trainer's own rows may have one label, if that shows what the other must be.
void CompleteLabels(const ClickOptions& options, ClickColumns& columns) {
  constexpr auto kPairs = std::to_array<std::array<std::string_view, 2>>(
      {{"0", "1"}, {"-1", "1"}, {"false", "true"}, {"no", "yes"}});
  const std::string only = columns.negative + columns.positive;
  const auto* pair =
      std::ranges::find_if(kPairs, [&](auto both) { return std::ranges::count(both, only) > 0; });
  if (!options.is_part || pair == kPairs.end()) {
    Fail<InputError>(
        "{}: the label {} is {} in every row; give rows of two values, or another $tag_column",
        options.input.native(), Quote(columns.all[columns.label()].name), Quote(only));
  }
  // Beside a 1, the test rows may have 0 or -1.
  if (only != "1") columns.negative = (*pair)[0];
  columns.positive = (*pair)[1];
}

void FitToRows(const ClickOptions& options, std::array<uint64_t, 2> counts, RowCache& rows,
               ClickColumns& columns) {
  counts[0] > 0 && counts[1] > 0 ? OrderLabels(columns, counts, rows)
                                 : CompleteLabels(options, columns);
  if (options.is_part) return SetUsualEdges(columns);
  FitEdges(rows, columns);
  const double share = static_cast<double>(counts[1]) / static_cast<double>(rows.rows());
  columns.positive_share = static_cast<float>(std::min(share, 1 - 1e-6));
}

void Recognize(const ClickOptions& options, const FirstRows& first, ClickColumns& columns) {
  if (first.rows.empty()) FailAtNoClicks(options.input);
  if (options.known) return CheckKnownColumns(options, columns.all);
  if (columns.layout == ClickLayout::kTable)
    return RecognizeColumns(first.rows, options, columns.all);
  if (!options.label_column.empty() || !options.id_columns.empty() ||
      !options.ignore_columns.empty()) {
    Fail<InputError>(
        "{}: libsvm and libffm lines have no columns; leave out the flags that name them",
        options.input.native());
  }
}

class ClickLines final : public ExampleLines {
 public:
  ClickLines(const std::optional<Path>& path, InputFormat format, ClickColumns columns)
      : columns_(std::move(columns)),
        log_(path, format, ClickUse::kPredicting, columns_),
        coder_(columns_) {}

  std::optional<Example> Next() override {
    if (!log_.Next(row_)) return std::nullopt;
    return coder_.Code(row_.cells, {log_.file(), row_.line});
  }
  bool RowWaiting() const override { return log_.RowWaiting(); }
  size_t batch_size() const override { return 128; }

 private:
  ClickColumns columns_;
  ClickLog log_;
  RowCoder coder_;
  CellRow row_;
};

}  // namespace

Dataset LoadClicks(const ClickOptions& options) {
  ClickColumns columns = options.known ? *options.known : ClickColumns();
  Dataset data{.tags = 2};
  ClickLog log(options.input, options.format,
               options.known ? ClickUse::kTesting : ClickUse::kTraining, columns);
  std::optional<FirstRows> first(std::in_place, log, columns);
  Recognize(options, *first, columns);
  LabelledRows labelled(columns, /*adds_fields=*/!options.known,
                        [&](const Example& row) { data.train.Add(row); });
  first->AddTo(labelled);
  first.reset();
  labelled.AddRest(log, options.input);
  if (!options.known) FitToRows(options, labelled.counts(), data.train, columns);
  if (!options.test_input.empty()) {
    RowCache& test = data.test.emplace();
    ScanClicks(options.test_input, options.format, columns,
               [&](const Example& row) { test.Add(row); });
  }
  LOG(INFO) << fmt::format("{}: {} rows; {}", options.input.native(), data.train.rows(),
                           columns.Describe());
  labelled.unlabelled().Warn("no label; left out");
  data.rows_skipped = labelled.unlabelled().count();
  data.columns = std::make_shared<ClickColumns>(std::move(columns));
  return data;
}

void ScanClicks(const Path& path, InputFormat format, const ClickColumns& columns,
                const ExampleVisitor& visit) {
  ClickColumns own = columns;
  ClickLog log(path, format, ClickUse::kTesting, own);
  LabelledRows labelled(own, /*adds_fields=*/false, visit);
  labelled.AddRest(log, path);
  labelled.unlabelled().Warn("no label; left out");
}

std::unique_ptr<ExampleLines> OpenClickLines(const std::optional<Path>& path, InputFormat format,
                                             const ClickColumns& columns) {
  return std::make_unique<ClickLines>(path, format, columns);
}

}  // namespace rowhouse
