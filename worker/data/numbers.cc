#include "worker/data/numbers.h"

#include <glog/logging.h>

#include <algorithm>
#include <vector>

#include "ps/base/fail.h"
#include "worker/data/cifar.h"
#include "worker/data/idx.h"
#include "worker/data/number_files.h"
#include "worker/data/number_table.h"

namespace rowhouse {

namespace {

void ReadCifarFiles(const NumberFiles& files, const NumberOptions& options, Dataset& dataset) {
  dataset.input = kCifarShape;
  for (const Path& file : files.train) {
    // The format has no count, but an empty file is what a failed copy leaves.
    if (ReadCifar(file, dataset.train) == 0 && !options.is_part) {
      Fail<InputError>("{}: cut short before its first image; copy it again", file.string());
    }
  }
  if (!files.test.empty()) dataset.test.emplace();
  for (const Path& file : files.test) ReadCifar(file, *dataset.test);
}

void ReadIdxFiles(const NumberFiles& files, Dataset& dataset) {
  if (!files.train.empty()) dataset.input = ReadIdx(files.train[0], files.train[1], dataset.train);
  if (files.test.empty()) return;
  const InputShape shape = ReadIdx(files.test[0], files.test[1], dataset.test.emplace());
  if (dataset.input && *dataset.input != shape) {
    Fail<InputError>(
        "{}: images of {} x {}, but those of {} are {} x {}; use files of one data set",
        files.test[0].string(), shape.height, shape.width, files.train[0].string(),
        dataset.input->height, dataset.input->width);
  }
  dataset.input = shape;
}

// Whether each class has a row, up to the highest that has one.
std::vector<bool> ClassesIn(const RowCache& rows) {
  std::vector<bool> present;
  rows.Scan([&](const Example& row) {
    if (row.tags[0] >= present.size()) present.resize(row.tags[0] + 1);
    present[row.tags[0]] = true;
  });
  return present;
}

void CheckTrainable(const Path& path, const std::vector<bool>& present, uint32_t classes) {
  const auto found = static_cast<size_t>(std::ranges::count(present, true));
  if (found == 0) Fail<InputError>("{}: there are no training rows; check the path", path.string());
  if (found == 1) {
    Fail<InputError>("{}: one class only, {}; training needs rows of two", path.string(),
                     present.size() - 1);
  }
  if (2 * found < classes) {
    LOG(WARNING) << fmt::format(
        "{}: the labels go up to {}, but only {} classes have training rows; number them from 0",
        path.string(), classes - 1, found);
  }
}

}  // namespace

Dataset LoadNumbers(const NumberOptions& options) {
  const NumberFiles files = FindNumberFiles(options);
  Dataset dataset;
  if (files.format == NumberFormat::kCsv) {
    ReadNumberTables(files, options, dataset);
  } else if (!options.tag_column.empty()) {
    Fail<InputError>("{}: {} files have no columns; leave out $tag_column",
                     options.data_dir.string(),
                     files.format == NumberFormat::kIdx ? "IDX" : "CIFAR");
  } else if (files.format == NumberFormat::kIdx) {
    ReadIdxFiles(files, dataset);
  } else {
    ReadCifarFiles(files, options, dataset);
  }
  if (!dataset.input) dataset.input.emplace();
  if (dataset.test && dataset.test->rows() == 0) {
    LOG(WARNING) << files.test[0].string() << ": no rows; there is nothing to test on";
    dataset.test.reset();
  }

  const std::vector<bool> present = ClassesIn(dataset.train);
  dataset.tags = std::max(present.size(), dataset.test ? ClassesIn(*dataset.test).size() : 0);
  if (options.test_only) return dataset;
  if (!options.is_part) CheckTrainable(options.data_dir, present, dataset.tags);
  if (present.empty()) LOG(WARNING) << options.data_dir.string() << ": no rows";
  return dataset;
}

}  // namespace rowhouse
