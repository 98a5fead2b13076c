// A factorisation machine (Rendle, 2010), or DeepFM (Guo et al., 2017), which adds a network over
// the same embeddings. docs/clicks.md has the formula.
#ifndef MODELS_CLICK_CLICK_MODEL_H_
#define MODELS_CLICK_CLICK_MODEL_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/click/columns.h"
#include "models/model.h"

namespace rowhouse {

struct ClickConfig {
  std::shared_ptr<const ClickColumns> columns{};
  uint32_t factors = 1;
  // The width of the first hidden layer; the second has half. 0 for a plain factorisation machine.
  uint32_t hidden = 0;
  uint32_t admit_after = 1;

  // Of a row: a linear weight, and then the factors.
  uint32_t width() const { return 1 + factors; }
};

// Its tables are "bias"; "bins", if any column has numbers; DeepFM's three layers; and "features",
// whose keys are hashes.
class ClickModel final : public Model {
 public:
  static constexpr size_t kBias = 0;
  static constexpr size_t kBins = 1;

  // The pairs of an example count fully while the squares of its terms' weights sum to no more than
  // this, and in inverse proportion beyond. So wide tables train at the same rate as narrow ones.
  static constexpr float kFullPairsUpTo = 4;

  // Throws InputError if the network would be too large.
  ClickModel(ClickConfig config, const Optimizer& optimizer, uint64_t seed);

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override;

  const ClickConfig& config() const { return config_; }
  size_t fields() const { return fields_; }
  size_t bins() const { return bins_; }
  // The sum of squares that kFullPairsUpTo limits, for any row of a table: 1 for each column's
  // keys, and 1 for each number.
  float table_squares() const { return table_squares_; }
  size_t first_layer() const { return bins_ > 0 ? kBins + 1 : kBins; }
  size_t layers() const { return tables_.size() - 1 - first_layer(); }

  // Turns the table "bins" into the embeddings of the bins, or their gradient into the table's.
  // Each is a mixture of its neighbours, so that a bin learns from rows that fall near it.
  void SmoothBins(const float* in, float* out) const;

 private:
  ClickConfig config_;
  size_t fields_;
  size_t bins_ = 0;
  float table_squares_ = 0;
  std::vector<TableSpec> tables_;
};

}  // namespace rowhouse

#endif  // MODELS_CLICK_CLICK_MODEL_H_
