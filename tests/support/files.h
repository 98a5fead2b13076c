// Files for tests.
#ifndef TESTS_SUPPORT_FILES_H_
#define TESTS_SUPPORT_FILES_H_

#include <string>
#include <string_view>

#include "ps/base/disk.h"
#include "ps/base/scratch_folder.h"

namespace rowhouse {

// A scratch folder in the place that Bazel gives a test, with files to write and read.
class TempFolder : public ScratchFolder {
 public:
  TempFolder();

  // Writes a file, with any folders that lead to it, and returns its full path.
  Path Write(const Path& name, std::string_view bytes) const;
  std::string Read(const Path& name) const;
};

// The folder of Fashion-MNIST: FASHION_MNIST_DIR, or else where Debian puts it.
std::string FashionMnist();

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_FILES_H_
