#include <vector>

#include "models/nn/layer.h"

namespace rowhouse {
namespace {

std::unique_ptr<Layer> NewLayer(const LayerSpec& spec) {
  switch (spec.kind) {
    case LayerKind::kDense:
      return NewDense(spec);
    case LayerKind::kRelu:
      return NewRelu(spec);
    case LayerKind::kConvolution:
      return NewConvolution(spec);
    case LayerKind::kBatchNorm:
      return NewBatchNorm(spec);
    case LayerKind::kResidual:
      return NewResidual(spec);
    case LayerKind::kMaxPool:
    case LayerKind::kAveragePool:
      break;
  }
  return NewPool(spec);
}

class Sequence : public Layer {
 public:
  explicit Sequence(std::span<const LayerSpec> specs) {
    layers_.reserve(specs.size());
    for (const LayerSpec& spec : specs) layers_.push_back(NewLayer(spec));
  }

  float* Forward(const Slice& slice, float* input) override {
    for (const auto& layer : layers_) input = layer->Forward(slice, input);
    return input;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) override {
    Wanted inner = wanted;
    inner.input_gradient = true;
    for (size_t i = layers_.size(); i-- > 0;) {
      gradient = layers_[i]->Backward(slice, gradient, i == 0 ? wanted : inner);
    }
    return gradient;
  }

 private:
  std::vector<std::unique_ptr<Layer>> layers_;
};

}  // namespace

std::unique_ptr<Layer> NewSequence(std::span<const LayerSpec> specs) {
  return std::make_unique<Sequence>(specs);
}

}  // namespace rowhouse
