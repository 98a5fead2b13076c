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

}  // namespace

InferenceModel::InferenceModel(const Path& folder) {
  const Manifest manifest = Manifest::Read(folder / kManifestFile);
  config_ = manifest.config;
  Weights weights = ReadWeights(folder / kWeightsFile, manifest);
  tables_ = std::move(weights.tables);
  ngram_keys_ = std::move(weights.ngram_keys);
  ngram_index_ = NgramIndex(ngram_keys_);
  tag_directions_ = TagDirections(tables_[TagSpace::kTagEmb], config_.emb_dim);
  if (manifest.names) names_ = ReadNames(folder, *manifest.names, config_.words, config_.tags);
}

}  // namespace rowhouse
