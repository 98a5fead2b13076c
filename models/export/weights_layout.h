// weights.safetensors: a header, the keys of any n-grams, and TagSpace's tables in their order. The
// sizes of the network fix every byte but the weights, so the file can be written as a stream and
// read without parsing.
#ifndef MODELS_EXPORT_WEIGHTS_LAYOUT_H_
#define MODELS_EXPORT_WEIGHTS_LAYOUT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/family.h"
#include "models/tagspace/config.h"
#include "models/tagspace/tagspace.h"
#include "ps/base/floats.h"
#include "ps/table/spec.h"

namespace rowhouse {

struct Tensor {
  std::string name;
  // Of the table, as training has it.
  uint64_t rows;
  uint64_t width;
  // Whether the file holds it as [width, rows].
  bool transposed;
  // Whether its rows are those of the listed keys, and not of every key from 0.
  bool hashed;

  uint64_t values() const { return rows * width; }
};

struct WeightsLayout {
  explicit WeightsLayout(const TagSpaceConfig& config, uint64_t ngram_rows = 0);

  std::vector<Tensor> tensors;
  // All that comes before the first key or weight.
  std::string header;
  uint64_t file_bytes = 0;
};

// TagSpace's weights in memory: the tables in their order, laid out as in training.
struct TagSpaceWeights {
  // Of the rows of the last table, if that is for n-grams. They ascend.
  std::vector<Key> ngram_keys;
  std::array<Floats, TagSpace::kTableCount> tables;

  // Adds a piece of a table, as a ModelSink gets it.
  void Append(size_t table, const TableView& view, size_t width);

  // Adds `factor` times its subwords' share to each word's row. A saved model has done so once, so
  // a known word costs one row when tagging.
  void FoldSubwords(const SubwordIndex& subwords, size_t width, float factor = 1);
};

Floats Transposed(std::span<const float> matrix, size_t rows);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_WEIGHTS_LAYOUT_H_
