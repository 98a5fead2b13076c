// Which files of a folder hold the training numbers and the test numbers, by their names.
#ifndef WORKER_DATA_NUMBER_FILES_H_
#define WORKER_DATA_NUMBER_FILES_H_

#include <cstdint>
#include <vector>

#include "ps/base/disk.h"
#include "worker/data/numbers.h"

namespace rowhouse {

enum class NumberFormat : uint8_t { kCsv, kIdx, kCifar };

// For IDX, a list is empty, or the images and then their labels.
struct NumberFiles {
  NumberFormat format = NumberFormat::kCsv;
  std::vector<Path> train{};
  std::vector<Path> test{};
};

// Opens no file. Throws InputError if one that the options need is missing, or the choice unclear.
NumberFiles FindNumberFiles(const NumberOptions& options);

}  // namespace rowhouse

#endif  // WORKER_DATA_NUMBER_FILES_H_
