#ifndef TESTS_WORKER_DATA_LOAD_FILES_H_
#define TESTS_WORKER_DATA_LOAD_FILES_H_

#include <map>
#include <string>

#include "tests/support/files.h"
#include "worker/data/numbers.h"

namespace rowhouse {

// The bytes of each file, by its name.
using Files = std::map<std::string, std::string>;

// Loads them from a folder of their own, within which `options.data_dir` is taken.
inline Dataset LoadFiles(const Files& files, NumberOptions options = {}) {
  const TempFolder folder;
  for (const auto& [name, bytes] : files) folder.Write(name, bytes);
  options.data_dir = folder.path() / options.data_dir;
  return LoadNumbers(options);
}

}  // namespace rowhouse

#endif  // TESTS_WORKER_DATA_LOAD_FILES_H_
