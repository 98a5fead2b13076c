#include "models/nn/net.h"

#include <cmath>

#include "models/nn/net_computation.h"

namespace rowhouse {
namespace {

// Glorot's: by how many values an output reads, and how many outputs read a value.
float SpreadOf(const LayerSpec& layer) {
  const uint64_t fans =
      layer.weight_rows() + uint64_t{layer.output.channels} * layer.window * layer.window;
  return static_cast<float>(std::sqrt(6.0 / static_cast<double>(fans)));
}

TableSpec SpecOf(const LayerTable& table, const Optimizer& optimizer, uint64_t seed) {
  using enum TableRole;
  TableSpec spec{table.name(), TableKind::kDense, table.rows(), table.width(), {}, optimizer};
  if (table.role == kWeights) spec.initializer = {.spread = SpreadOf(*table.layer), .seed = seed};
  if (table.role == kScale || table.role == kVariance) spec.initializer.mean = 1;
  if (table.role == kScale || table.role == kShift) spec.optimizer.weight_decay = 0;
  if (table.holds_statistics()) {
    // Their gradient is (running - batch's), so a step moves them a tenth of the way.
    spec.optimizer = {.kind = OptimizerKind::kSgd, .rate = 0.1F};
    spec.holds_statistics = true;
  }
  return spec;
}

}  // namespace

Net::Net(const NetConfig& config, const Optimizer& optimizer, uint64_t seed, bool names_rows,
         uint32_t threads)
    : config_(config), layers_(LayersOf(config)), names_rows_(names_rows), threads_(threads) {
  for (const LayerTable& table : TablesOf(layers_)) {
    tables_.push_back(SpecOf(table, optimizer, seed));
  }
}

std::unique_ptr<Computation> Net::NewComputation() const {
  return std::make_unique<NetComputation>(*this);
}

Floats Net::Logits(std::span<const TableView> parameters, std::span<const Example> batch) const {
  NetComputation computation(*this);
  computation.Prepare(batch);
  return computation.Logits(parameters);
}

}  // namespace rowhouse
