#include "models/export/inference_model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "models/export/checked_file.h"
#include "models/export/json_file.h"
#include "models/export/quantized.h"

namespace rowhouse {
namespace {

TagSpaceWeights ReadFloats(CheckedFile& file, const WeightsLayout& layout, size_t ngram_rows) {
  file.ExpectTensors(layout.header, layout.file_bytes);
  TagSpaceWeights weights{file.Read<std::vector<Key>>(ngram_rows), {}};
  for (size_t table = 0; table < layout.tensors.size(); ++table) {
    const Tensor& tensor = layout.tensors[table];
    Floats& values = weights.tables[table] = file.ReadTensor(tensor.name, tensor.values());
    if (tensor.transposed) values = Transposed(values, tensor.width);
  }
  file.CheckHash();
  return weights;
}

TagSpaceWeights ReadWeights(const Path& path, const Manifest& manifest) {
  CheckedFile file(path, manifest.weights);
  TagSpaceWeights weights =
      manifest.quantized_bytes != 0
          ? ReadQuantized(file, path, manifest)
          : ReadFloats(file, WeightsLayout(manifest.config, manifest.ngram_rows),
                       manifest.ngram_rows);
  const std::vector<Key>& keys = weights.ngram_keys;
  if (std::ranges::adjacent_find(keys, std::greater_equal()) != keys.end()) {
    FailDamaged(path, "the keys of its n-grams do not ascend");
  }
  return weights;
}

}  // namespace

InferenceModel::InferenceModel(const Path& folder)
    : InferenceModel(folder, Manifest::Read(folder / kManifestFile)) {}

InferenceModel::InferenceModel(const Path& folder, const Manifest& manifest)
    : InferenceModel(manifest, ReadWeights(folder / kWeightsFile, manifest), std::nullopt,
                     nullptr) {
  if (manifest.names) names_ = ReadNames(folder, *manifest.names, config().words, config().tags);
}

InferenceModel::InferenceModel(const Manifest& manifest, TagSpaceWeights weights,
                               std::optional<TextNames> names,
                               std::shared_ptr<const SubwordIndex> subwords)
    : manifest_(manifest),
      weights_(std::move(weights)),
      names_(std::move(names)),
      ngram_index_(weights_.ngram_keys) {
  subwords_->index = std::move(subwords);
  if (!config().has_axes())
    tag_directions_ = TagDirections(table(TagSpace::kTagEmb), config().emb_dim);
}

Calibration InferenceModel::calibration() const {
  return manifest_.calibration.value_or(UsualCalibration(config(), /*independent=*/false));
}

const SubwordIndex& InferenceModel::subwords() const {
  const std::lock_guard lock(subwords_->mutex);
  if (!subwords_->index)
    subwords_->index = std::make_shared<SubwordIndex>(names()->words, manifest_.subwords);
  if (subwords_->index->rows() != config().subword_rows)
    FailDamaged(kManifestFile, "/network/subword_rows does not fit the words");
  return *subwords_->index;
}

Calibration UsualCalibration(const TagSpaceConfig& config, bool independent) {
  Calibration usual{.independent = independent};
  if (!config.has_axes()) {
    usual.scale = independent ? 10 : 15;
    usual.offset = -5;
  } else if (config.loss == Loss::kSquaredHinge) {
    usual.scale = 3;
    usual.offset = -3;
  } else {
    usual.offset = -std::log(static_cast<float>(config.tags - 1));
  }
  return usual;
}

}  // namespace rowhouse
