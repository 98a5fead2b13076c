#include "models/export/checked_file.h"

#include <algorithm>
#include <utility>

#include "models/export/json_file.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

CheckedFile::CheckedFile(Path path, const FileDigest& digest)
    : path_(std::move(path)), digest_(digest) {
  std::error_code error;
  const uint64_t bytes = std::filesystem::file_size(path_, error);
  if (error) FailDamaged(path_, error.message());
  if (bytes != digest.bytes) {
    FailDamaged(path_, fmt::format("{} bytes, but {} says {}", bytes, kManifestFile, digest.bytes));
  }
  input_.open(path_, std::ios::binary);
  if (!input_) Fail<InputError>("{}: cannot open: {}", path_.string(), LastSystemError());
}

void CheckedFile::ReadBytes(std::span<char> rest) {
  constexpr size_t kPieceBytes = 1 << 18;
  while (!rest.empty()) {
    ThrowIfInterrupted();
    const size_t bytes = std::min(kPieceBytes, rest.size());
    if (!input_.read(rest.data(), static_cast<std::streamsize>(bytes))) {
      FailDamaged(path_, "cannot be read to its end");
    }
    hasher_.Add({rest.data(), bytes});
    rest = rest.subspan(bytes);
  }
}

void CheckedFile::ExpectTensors(const std::string& header, uint64_t file_bytes) {
  if (digest_.bytes != file_bytes || Read<std::string>(header.size()) != header) {
    FailDamaged(path_, fmt::format("not the tensors of the network in {}", kManifestFile));
  }
}

Floats CheckedFile::ReadTensor(const std::string& name, size_t values) {
  auto tensor = Read<Floats>(values);
  if (!AllFinite(tensor)) FailDamaged(path_, name + " is not finite");
  return tensor;
}

void CheckedFile::CheckHash() const {
  if (hasher_.Value() != digest_.hash) {
    FailDamaged(path_, fmt::format("its checksum is not the one in {}", kManifestFile));
  }
}

std::string ReadChecked(const Path& path, const FileDigest& digest) {
  CheckedFile file(path, digest);
  auto text = file.Read<std::string>(digest.bytes);
  file.CheckHash();
  return text;
}

TextNames ReadNames(const Path& folder, const NameFiles& files, uint32_t words, uint32_t tags) {
  const auto read = [](const Path& path, const FileDigest& digest, uint32_t count) {
    Vocabulary names = Vocabulary::Parse(ReadChecked(path, digest), path.string());
    if (names.size() != count) {
      FailDamaged(path,
                  fmt::format("{} names, but {} says {}", names.size(), kManifestFile, count));
    }
    return names;
  };
  return {files.tokenizer, read(folder / kWordsFile, files.words, words),
          read(folder / kTagsFile, files.tags, tags)};
}

}  // namespace rowhouse
