#include "models/export/weights_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/export/ranking_math.h"
#include "models/export/safetensors.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

std::string Shape(const Tensor& tensor) {
  if (tensor.name == "conv_b" || tensor.name == "fc_b") return fmt::format("{}", tensor.width);
  return tensor.transposed ? fmt::format("{},{}", tensor.width, tensor.rows)
                           : fmt::format("{},{}", tensor.rows, tensor.width);
}

Tensor TensorOf(size_t table, const TableSpec& spec, uint64_t ngram_rows) {
  const bool transposed =
      spec.kind == TableKind::kDense && (table == TagSpace::kConvW || table == TagSpace::kFcW);
  return {spec.name, IsHashed(spec) ? ngram_rows : spec.rows, spec.width, transposed,
          IsHashed(spec)};
}

}  // namespace

WeightsLayout::WeightsLayout(const TagSpaceConfig& config, uint64_t ngram_rows) {
  const TagSpace model(config, Optimizer(), /*seed=*/0);
  for (const TableSpec& spec : model.Tables()) {
    tensors.push_back(TensorOf(tensors.size(), spec, ngram_rows));
  }
  SafetensorsHeader listing;
  // First, where 8-byte values are aligned.
  if (const Tensor& last = tensors.back(); last.hashed) {
    listing.Add(last.name + ".keys", "U64", std::to_string(last.rows), last.rows * sizeof(Key));
  }
  for (const Tensor& tensor : tensors) {
    listing.Add(tensor.name, "F32", Shape(tensor), tensor.values() * sizeof(float));
  }
  header = listing.Serialize();
  file_bytes = listing.FileBytes();
}

void TagSpaceWeights::Append(size_t table, const TableView& view, size_t width) {
  Floats& values = tables.at(table);
  values.insert(values.end(), view.dense.begin(), view.dense.end());
  const size_t before = values.size();
  values.resize(before + view.rows.size() * width);
  GatherRows(Precision::kFloat32, view.rows, width, values.data() + before);
}

void TagSpaceWeights::FoldSubwords(const SubwordIndex& subwords, size_t width, float factor) {
  std::vector<float> weights;
  Floats& words = tables[TagSpace::kTextEmb];
  for (uint32_t word = 0; word < words.size() / width; ++word) {
    const Ids rows = subwords.RowsOf(word);
    weights.resize(std::max(weights.size(), rows.size()), factor * SubwordIndex::kWeight);
    AddMatrixRows(tables[TagSpace::kSubwordEmb].data(), rows, weights.data(),
                  {&words[word * width], width});
  }
}

Floats Transposed(std::span<const float> matrix, size_t rows) {
  const size_t columns = matrix.size() / rows;
  Floats result(matrix.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      result[column * rows + row] = matrix[row * columns + column];
    }
  }
  return result;
}

}  // namespace rowhouse
