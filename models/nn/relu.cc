#include "models/nn/elementwise.h"
#include "models/nn/layer.h"

namespace rowhouse {
namespace {

class Relu : public Layer {
 public:
  explicit Relu(const LayerSpec& spec) : width_(spec.input.values()) {}

  float* Forward(const Slice& slice, float* input) override {
    Rectify(slice.rows * width_, input);
    output_ = input;
    return input;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& /*wanted*/) override {
    RectifyBackward(output_, slice.rows * width_, gradient);
    return gradient;
  }

 private:
  size_t width_;
  const float* output_ = nullptr;
};

}  // namespace

std::unique_ptr<Layer> NewRelu(const LayerSpec& spec) { return std::make_unique<Relu>(spec); }

}  // namespace rowhouse
