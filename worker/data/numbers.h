// Examples that are numbers: images in IDX or CIFAR files, or rows of CSV. docs/networks.md has the
// formats.
#ifndef WORKER_DATA_NUMBERS_H_
#define WORKER_DATA_NUMBERS_H_

#include <cstdint>
#include <string>

#include "models/nn/input.h"
#include "ps/base/disk.h"
#include "worker/data/dataset.h"

namespace rowhouse {

// In one example.
inline constexpr size_t kMostValues = 1'000'000;

struct NumberOptions {
  // A folder, a pattern, or one CSV or CIFAR file.
  Path data_dir{};
  // Other trainers have other rows, so these may be of one class, or none at all.
  bool is_part = false;
  // Opens only the test files, of which there may be none.
  bool test_only = false;
  // For CSV: a name in the header, or a number from 1. Recognised if empty.
  std::string tag_column{};
};

// Sets `train`, `test` if there are test rows, `input`, and `tags` to the highest class that was
// read + 1, which for a part may be below the job's. The input's width is 0 if no file tells it.
// Throws InputError.
Dataset LoadNumbers(const NumberOptions& options);

}  // namespace rowhouse

#endif  // WORKER_DATA_NUMBERS_H_
