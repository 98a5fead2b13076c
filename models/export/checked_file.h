#ifndef MODELS_EXPORT_CHECKED_FILE_H_
#define MODELS_EXPORT_CHECKED_FILE_H_

#include <cstddef>
#include <fstream>
#include <span>
#include <string>

#include "models/export/model_files.h"
#include "models/text/text_names.h"
#include "ps/base/disk.h"
#include "ps/base/floats.h"
#include "ps/base/hash.h"

namespace rowhouse {

// Reads a model's file from start to end, and checks it against its digest. Throws InputError.
class CheckedFile {
 public:
  // Checks the size, so that a wrong model.json cannot cause a huge allocation.
  CheckedFile(Path path, const FileDigest& digest);

  // The next `count` items, as a string or an array.
  template <typename Items>
  Items Read(size_t count) {
    Items items;
    items.resize(count);
    ReadBytes({reinterpret_cast<char*>(items.data()), count * sizeof(items[0])});
    return items;
  }

  // For a file of weights, which must have that size and start with those bytes.
  void ExpectTensors(const std::string& header, uint64_t file_bytes);
  // The next tensor, which must be finite.
  Floats ReadTensor(const std::string& name, size_t values);
  void CheckHash() const;

 private:
  void ReadBytes(std::span<char> rest);

  Path path_;
  FileDigest digest_;
  std::ifstream input_;
  Hasher hasher_;
};

// The whole of a file, through a CheckedFile.
std::string ReadChecked(const Path& path, const FileDigest& digest);

// The vocabularies in a model's folder, which must have these sizes.
TextNames ReadNames(const Path& folder, const NameFiles& files, uint32_t words, uint32_t tags);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_CHECKED_FILE_H_
