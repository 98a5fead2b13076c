// Which files a path names, and a place in one of them.
#ifndef WORKER_DATA_INPUT_FILES_H_
#define WORKER_DATA_INPUT_FILES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"

namespace rowhouse {

bool IsHidden(const Path& path);

// The file's name, less any ".gz".
Path UnpackedName(const Path& file);

// What a pattern such as "part-*.csv" matches, in the order of the names. A path that exists, or
// that matches nothing, stands for itself.
std::vector<Path> PathsMatching(const Path& pattern);

// Each file that the path or pattern names, and each such folder's files in the order of their
// names, without the hidden ones. Throws InputError if there is none.
std::vector<Path> InputFiles(const Path& path);

// The first of those files that cannot be read twice, if there is one: a pipe or a terminal.
std::optional<Path> FindPipe(const Path& path);

// Throws the InputError for a file or folder that gave no usable row.
[[noreturn]] void FailAtNoRows(const Path& path);

// Where a row starts.
struct Place {
  std::string_view file;
  uint64_t line = 0;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_INPUT_FILES_H_
