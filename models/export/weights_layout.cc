#include "models/export/weights_layout.h"

#include <fmt/core.h>

#include "models/export/safetensors.h"
#include "models/tagspace/tagspace.h"

namespace rowhouse {
namespace {

std::string Shape(size_t table, const Tensor& tensor) {
  if (table == TagSpace::kConvB || table == TagSpace::kFcB) return fmt::format("{}", tensor.width);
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
  for (size_t table = 0; table < tensors.size(); ++table) {
    const Tensor& tensor = tensors[table];
    listing.Add(tensor.name, "F32", Shape(table, tensor), tensor.values() * sizeof(float));
  }
  header = listing.Serialize();
  file_bytes = header.size() + listing.data_bytes();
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
