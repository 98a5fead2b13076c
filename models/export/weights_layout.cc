#include "models/export/weights_layout.h"

#include <fmt/core.h>

#include <array>

#include "models/tagspace/tagspace.h"
#include "ps/base/bytes.h"

namespace rowhouse {
namespace {

std::string Shape(size_t table, const Tensor& tensor) {
  if (table == TagSpace::kConvB || table == TagSpace::kFcB) return fmt::format("{}", tensor.width);
  return tensor.transposed ? fmt::format("{},{}", tensor.width, tensor.rows)
                           : fmt::format("{},{}", tensor.rows, tensor.width);
}

}  // namespace

WeightsLayout::WeightsLayout(const TagSpaceConfig& config) {
  const TagSpace model(config, Optimizer(), /*seed=*/0);
  std::string json;
  uint64_t data_bytes = 0;
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    const TableSpec& spec = model.Tables()[table];
    const bool transposed = table == TagSpace::kConvW || table == TagSpace::kFcW;
    const Tensor tensor{spec.name, spec.rows, spec.width, transposed};
    const uint64_t start = data_bytes;
    data_bytes += tensor.values() * sizeof(float);
    json += table == 0 ? '{' : ',';
    json += fmt::format(R"("{}":{{"dtype":"F32","shape":[{}],"data_offsets":[{},{}]}})", spec.name,
                        Shape(table, tensor), start, data_bytes);
    tensors.push_back(tensor);
  }
  json += '}';
  // Spaces align the weights, for readers that map the file.
  while (json.size() % 8 != 0) json += ' ';
  header = std::string(AsBytes(std::array<uint64_t, 1>{json.size()})) + json;
  file_bytes = header.size() + data_bytes;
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
