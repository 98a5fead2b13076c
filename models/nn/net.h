// The networks that tell classes apart, with softmax cross-entropy for a loss. docs/networks.md
// describes them.
#ifndef MODELS_NN_NET_H_
#define MODELS_NN_NET_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/nn/architecture.h"
#include "models/nn/config.h"

namespace rowhouse {

// Every table is dense. An example fits config().input and has one tag, which in test data
// may be a class that the network lacks: a miss, without loss. The computations are also Tests and
// ClipsExamples, but with batch norm clipping throws InputError. Between calls they hold next to no
// memory.
class Net : public Model {
 public:
  // With `names_rows`, Run gives for a dense layer's weights only the rows whose input is not zero
  // in every example. `threads` share the work of each layer on images, and the result depends on
  // their number. Throws InputError if the network cannot take the config's sizes.
  Net(const NetConfig& config, const Optimizer& optimizer, uint64_t seed, bool names_rows = false,
      uint32_t threads = 1);

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override;

  const NetConfig& config() const { return config_; }
  const std::vector<LayerSpec>& layers() const { return layers_; }
  bool names_rows() const { return names_rows_; }
  uint32_t threads() const { return threads_; }

  // For each example, a logit for each class. Tags are not read.
  Floats Logits(std::span<const TableView> parameters, std::span<const Example> batch) const;

 private:
  NetConfig config_;
  std::vector<LayerSpec> layers_;
  std::vector<TableSpec> tables_;
  bool names_rows_;
  uint32_t threads_;
};

}  // namespace rowhouse

#endif  // MODELS_NN_NET_H_
