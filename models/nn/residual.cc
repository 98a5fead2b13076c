#include <algorithm>

#include "models/nn/elementwise.h"
#include "models/nn/layer.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// Both paths read the input, so the first layer of each must not overwrite it.
class Residual : public Layer {
 public:
  explicit Residual(const LayerSpec& spec)
      : spec_(spec), branch_(NewSequence(spec.branch)), shortcut_(NewSequence(spec.shortcut)) {}

  float* Forward(const Slice& slice, float* input) override {
    output_ = branch_->Forward(slice, input);
    AddAndRectify(shortcut_->Forward(slice, input), slice.rows * spec_.output.values(), output_);
    return output_;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) override {
    const size_t size = slice.rows * spec_.output.values();
    RectifyBackward(output_, size, gradient);
    // Each path may overwrite what it is given.
    const auto copy_in = [=](Scratch& scratch) {
      float* copy = scratch.Take(size);
      std::copy_n(gradient, size, copy);
      return copy;
    };
    float* result = spec_.shortcut.empty()
                        ? gradient
                        : shortcut_->Backward(slice, copy_in(slice.scratch), wanted);
    Scratch scratch;
    const float* part = branch_->Backward(slice.With(scratch), copy_in(scratch), wanted);
    if (!wanted.input_gradient) return nullptr;
    Accumulate(1, {part, slice.rows * spec_.input.values()}, result);
    return result;
  }

 private:
  const LayerSpec& spec_;
  std::unique_ptr<Layer> branch_;
  std::unique_ptr<Layer> shortcut_;
  float* output_ = nullptr;
};

}  // namespace

std::unique_ptr<Layer> NewResidual(const LayerSpec& spec) {
  return std::make_unique<Residual>(spec);
}

}  // namespace rowhouse
