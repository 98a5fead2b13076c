#include "models/export/inference_model.h"

#include <algorithm>
#include <functional>
#include <string>

#include "models/export/checked_file.h"
#include "models/export/json_file.h"
#include "models/export/manifest.h"
#include "models/export/weights_layout.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

struct Weights {
  std::vector<Key> ngram_keys;
  std::array<Floats, TagSpace::kTableCount> tables;
};

Weights ReadWeights(const Path& path, const Manifest& manifest) {
  CheckedFile file(path, manifest.weights);
  const WeightsLayout layout(manifest.config, manifest.ngram_rows);
  file.ExpectTensors(layout.header, layout.file_bytes);
  Weights weights{file.Read<std::vector<Key>>(manifest.ngram_rows), {}};
  for (size_t table = 0; table < layout.tensors.size(); ++table) {
    const Tensor& tensor = layout.tensors[table];
    Floats& values = weights.tables[table] = file.ReadTensor(tensor.name, tensor.values());
    if (tensor.transposed) values = Transposed(values, tensor.width);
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
