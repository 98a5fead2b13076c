#include "models/export/inference_model.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <string>

#include "models/export/json_file.h"
#include "models/export/manifest.h"
#include "models/export/weights_layout.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// Reads a file from start to end, and holds it to its digest.
class CheckedFile {
 public:
  // Checks the size, so that no memory is taken on the word of model.json alone.
  CheckedFile(Path path, const FileDigest& digest) : path_(std::move(path)), digest_(digest) {
    std::error_code error;
    const uint64_t bytes = std::filesystem::file_size(path_, error);
    if (error) FailDamaged(path_, error.message());
    if (bytes != digest.bytes) {
      FailDamaged(path_,
                  fmt::format("{} bytes, but {} says {}", bytes, kManifestFile, digest.bytes));
    }
    input_.open(path_, std::ios::binary);
    if (!input_) Fail<InputError>("{}: cannot open: {}", path_.string(), LastSystemError());
  }

  // The next `count` items, as a string or an array.
  template <typename Items>
  Items Read(size_t count) {
    constexpr size_t kPieceBytes = 1 << 18;
    Items items;
    items.resize(count);
    std::span rest(reinterpret_cast<char*>(items.data()), count * sizeof(items[0]));
    while (!rest.empty()) {
      ThrowIfInterrupted();
      const size_t bytes = std::min(kPieceBytes, rest.size());
      if (!input_.read(rest.data(), static_cast<std::streamsize>(bytes))) {
        FailDamaged(path_, "cannot be read to its end");
      }
      hasher_.Add({rest.data(), bytes});
      rest = rest.subspan(bytes);
    }
    return items;
  }

  void CheckHash() const {
    if (hasher_.Value() != digest_.hash) {
      FailDamaged(path_, fmt::format("its checksum is not the one in {}", kManifestFile));
    }
  }

 private:
  Path path_;
  FileDigest digest_;
  std::ifstream input_;
  Hasher hasher_;
};

struct Weights {
  std::vector<Key> ngram_keys;
  std::array<Floats, TagSpace::kTableCount> tables;
};

Weights ReadWeights(const Path& path, const Manifest& manifest) {
  CheckedFile file(path, manifest.weights);
  const WeightsLayout layout(manifest.config, manifest.ngram_rows);
  if (manifest.weights.bytes != layout.file_bytes ||
      file.Read<std::string>(layout.header.size()) != layout.header) {
    FailDamaged(path, fmt::format("not the tensors of the network in {}", kManifestFile));
  }
  Weights weights{file.Read<std::vector<Key>>(manifest.ngram_rows), {}};
  for (size_t table = 0; table < layout.tensors.size(); ++table) {
    const Tensor& tensor = layout.tensors[table];
    Floats& values = weights.tables[table] = file.Read<Floats>(tensor.values());
    if (tensor.transposed) values = Transposed(values, tensor.width);
    if (!AllFinite(values)) FailDamaged(path, tensor.name + " is not finite");
  }
  file.CheckHash();
  const std::vector<Key>& keys = weights.ngram_keys;
  if (std::ranges::adjacent_find(keys, std::greater_equal()) != keys.end()) {
    FailDamaged(path, "the keys of its n-grams do not ascend");
  }
  return weights;
}

Vocabulary ReadNames(const Path& path, const FileDigest& digest, uint32_t count) {
  CheckedFile file(path, digest);
  const auto text = file.Read<std::string>(digest.bytes);
  file.CheckHash();
  Vocabulary names = Vocabulary::Parse(text, path.string());
  if (names.size() != count) {
    FailDamaged(path, fmt::format("{} names, but {} says {}", names.size(), kManifestFile, count));
  }
  return names;
}

}  // namespace

InferenceModel::InferenceModel(const Path& folder) {
  const Manifest manifest = Manifest::Read(folder / kManifestFile);
  config_ = manifest.config;
  Weights weights = ReadWeights(folder / kWeightsFile, manifest);
  tables_ = std::move(weights.tables);
  ngram_keys_ = std::move(weights.ngram_keys);
  ngram_index_ = NgramIndex(ngram_keys_);
  tag_directions_ = TagDirections(tables_[TagSpace::kTagEmb], config_.emb_dim);
  if (manifest.names) {
    names_ = TextNames{manifest.names->tokenizer,
                       ReadNames(folder / kWordsFile, manifest.names->words, config_.words),
                       ReadNames(folder / kTagsFile, manifest.names->tags, config_.tags)};
  }
}

}  // namespace rowhouse
