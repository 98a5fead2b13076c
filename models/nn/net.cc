#include "models/nn/net.h"

#include <cmath>

#include "models/nn/net_computation.h"

namespace rowhouse {

Net::Net(const NetConfig& config, const Optimizer& optimizer, uint64_t seed, bool names_rows)
    : config_(config), layers_(LayersOf(config)), names_rows_(names_rows) {
  for (const LayerSpec& layer : layers_) {
    if (!layer.has_weights()) continue;
    const uint64_t rows = layer.weight_rows();
    const uint32_t width = layer.output.channels;
    // Glorot's: by how many values an output reads, and how many outputs read a value.
    const uint64_t fans = rows + uint64_t{width} * layer.window * layer.window;
    const auto spread = static_cast<float>(std::sqrt(6.0 / static_cast<double>(fans)));
    tables_.push_back({layer.name + "_w",
                       TableKind::kDense,
                       rows,
                       width,
                       {.spread = spread, .seed = seed},
                       optimizer});
    tables_.push_back({layer.name + "_b", TableKind::kDense, 1, width, {}, optimizer});
  }
}

std::unique_ptr<Computation> Net::NewComputation() const {
  return std::make_unique<NetComputation>(*this, names_rows_);
}

Floats Net::Logits(std::span<const TableView> parameters, std::span<const Example> batch) const {
  NetComputation computation(*this, names_rows_);
  computation.Prepare(batch);
  return computation.Logits(parameters);
}

}  // namespace rowhouse
