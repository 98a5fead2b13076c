#include "models/nn/elementwise.h"
#include "models/nn/layer.h"
#include "models/nn/onednn.h"

namespace rowhouse {
namespace {

using onednn::Describe;
using onednn::Layout;
using Tag = dnnl::memory::format_tag;

// Winograd's F(4 x 4, 3 x 3) takes a quarter of the multiplications, but first transforms the
// weights. It also has larger rounding errors, so only training uses it.
bool SuitsWinograd(const LayerSpec& spec, const Slice& slice) {
  constexpr uint32_t kTile = 4;
  constexpr size_t kLeastTiles = 16;
  const Extent& image = spec.input;
  return slice.training && spec.window == 3 && spec.stride == 1 &&
         image.order == ValueOrder::kBlocks &&
         slice.rows * (image.height / kTile) * (image.width / kTile) >= kLeastTiles;
}

Layout WeightLayout(const LayerSpec& spec, Tag order) {
  return onednn::FloatLayout({spec.output.channels, spec.input.channels, spec.window, spec.window},
                             order);
}

// What the three passes of a convolution have in common.
struct Shapes {
  Shapes(const LayerSpec& spec, const Slice& slice)
      : input(onednn::ImageLayout(slice.rows, spec.input)),
        output(onednn::ImageLayout(slice.rows, spec.output)),
        table(WeightLayout(spec, Tag::hwio)),
        any_weights(WeightLayout(spec, Tag::any)),
        bias(spec.has_bias ? onednn::FloatLayout({spec.output.channels}, Tag::x) : Layout()),
        strides(2, spec.stride),
        padding(2, spec.window / 2),
        tries_winograd(SuitsWinograd(spec, slice)) {}

  // Only oneDNN 2 has Winograd's algorithm, and only for some processors.
  auto Quickest(const auto& describe) const {
    if (tries_winograd) {
      auto description = describe(dnnl::algorithm::convolution_winograd, /*may_fail=*/true);
      if (description) return description;
    }
    return describe(dnnl::algorithm::convolution_direct, /*may_fail=*/false);
  }

  dnnl::convolution_forward::primitive_desc Forward() const {
    return Quickest([this](dnnl::algorithm algorithm, bool may_fail) {
      return Describe<dnnl::convolution_forward>(
          std::tuple(dnnl::prop_kind::forward_training, algorithm, input, any_weights, bias, output,
                     strides, padding, padding),
          may_fail);
    });
  }
  dnnl::convolution_backward_data::primitive_desc ToInput() const {
    return Quickest([this](dnnl::algorithm algorithm, bool may_fail) {
      return Describe<dnnl::convolution_backward_data>(
          std::tuple(algorithm, input, any_weights, output, strides, padding, padding), may_fail,
          Forward());
    });
  }
  dnnl::convolution_backward_weights::primitive_desc ToWeights() const {
    return Quickest([this](dnnl::algorithm algorithm, bool may_fail) {
      return Describe<dnnl::convolution_backward_weights>(
          std::tuple(algorithm, input, any_weights, bias, output, strides, padding, padding),
          may_fail, Forward());
    });
  }

  Layout input;
  Layout output;
  Layout table;
  // Leaves each pass to choose the layout that suits it.
  Layout any_weights;
  // Empty if there is none.
  Layout bias;
  dnnl::memory::dims strides;
  dnnl::memory::dims padding;
  bool tries_winograd;
};

// A pass that reads the weights.
class ReadingPlan {
 protected:
  ReadingPlan(const Shapes& shapes, const dnnl::primitive_desc_base& description)
      : shapes_(shapes),
        weights_(description.weights_desc(0)),
        operation_(description),
        arrange_(shapes.table, weights_) {}

  // Always a copy, so that the table's alignment cannot matter.
  const void* Arranged(const float* table, Scratch& scratch) const {
    void* weights = scratch.Take<std::byte>(weights_.get_size());
    arrange_.Run(table, weights);
    return weights;
  }

  Shapes shapes_;
  Layout weights_;
  onednn::Operation operation_;

 private:
  onednn::Reorder arrange_;
};

class ForwardPlan : ReadingPlan {
 public:
  ForwardPlan(const LayerSpec& spec, const Slice& slice)
      : ReadingPlan({spec, slice}, Shapes(spec, slice).Forward()) {}

  void Run(const float* input, const float* table, const float* bias, float* output) const {
    Scratch scratch;
    operation_.Run({{DNNL_ARG_SRC, shapes_.input, input},
                    {DNNL_ARG_WEIGHTS, weights_, Arranged(table, scratch)},
                    {DNNL_ARG_BIAS, shapes_.bias, bias},
                    {DNNL_ARG_DST, shapes_.output, output}});
  }
};

class InputGradientPlan : ReadingPlan {
 public:
  InputGradientPlan(const LayerSpec& spec, const Slice& slice)
      : ReadingPlan({spec, slice}, Shapes(spec, slice).ToInput()) {}

  void Run(const float* gradient, const float* table, float* result) const {
    Scratch scratch;
    operation_.Run({{DNNL_ARG_DIFF_DST, shapes_.output, gradient},
                    {DNNL_ARG_WEIGHTS, weights_, Arranged(table, scratch)},
                    {DNNL_ARG_DIFF_SRC, shapes_.input, result}});
  }
};

class WeightGradientPlan {
 public:
  WeightGradientPlan(const LayerSpec& spec, const Slice& slice)
      : shapes_(spec, slice),
        description_(shapes_.ToWeights()),
        weights_(description_.diff_weights_desc()),
        operation_(description_),
        arrange_(weights_, shapes_.table) {}

  void Run(const float* input, const float* gradient, float* table, float* bias) const {
    Scratch scratch;
    void* weights = scratch.Take<std::byte>(weights_.get_size());
    operation_.Run({{DNNL_ARG_SRC, shapes_.input, input},
                    {DNNL_ARG_DIFF_DST, shapes_.output, gradient},
                    {DNNL_ARG_DIFF_WEIGHTS, weights_, weights},
                    {DNNL_ARG_DIFF_BIAS, shapes_.bias, bias}});
    arrange_.Run(weights, table);
  }

 private:
  Shapes shapes_;
  dnnl::convolution_backward_weights::primitive_desc description_;
  Layout weights_;
  onednn::Operation operation_;
  onednn::Reorder arrange_;
};

class Convolution : public Layer {
 public:
  explicit Convolution(const LayerSpec& spec)
      : spec_(spec), filters_(spec.output.channels), weights_(spec.weight_rows() * filters_) {}

  float* Forward(const Slice& slice, float* input) override {
    input_ = input;
    float* output = slice.scratch.Take(slice.rows * spec_.output.values());
    const float* bias = spec_.has_bias ? slice.parameters[spec_.table + 1].dense.data() : nullptr;
    onednn::PlanFor<ForwardPlan>(spec_, slice)
        .Run(input, slice.parameters[spec_.table].dense.data(), bias, output);
    return output;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) override {
    if (!wanted.gradients.empty()) {
      float* bias = spec_.has_bias ? Whole(wanted.gradients[spec_.table + 1], filters_) : nullptr;
      onednn::PlanFor<WeightGradientPlan>(spec_, slice)
          .Run(input_, gradient, Whole(wanted.gradients[spec_.table], weights_), bias);
    }
    for (size_t row = 0; row < wanted.squares.size(); ++row) {
      wanted.squares[row] += SquareOf(row, gradient);
    }
    if (!wanted.input_gradient) return nullptr;
    float* result = slice.scratch.Take(slice.rows * spec_.input.values());
    onednn::PlanFor<InputGradientPlan>(spec_, slice)
        .Run(gradient, slice.parameters[spec_.table].dense.data(), result);
    return result;
  }

 private:
  // Positions share the weights, so there is no shortcut: this works out the example's gradient.
  double SquareOf(size_t row, const float* gradient) const {
    Scratch scratch;
    float* own = scratch.Take(weights_ + filters_);
    onednn::PlanFor<WeightGradientPlan>(spec_, {.rows = 1, .scratch = scratch})
        .Run(input_ + row * spec_.input.values(), gradient + row * spec_.output.values(), own,
             own + weights_);
    return SquaredLength(own, weights_ + (spec_.has_bias ? filters_ : 0));
  }

  const LayerSpec& spec_;
  size_t filters_;
  size_t weights_;
  const float* input_ = nullptr;
};

}  // namespace

std::unique_ptr<Layer> NewConvolution(const LayerSpec& spec) {
  return std::make_unique<Convolution>(spec);
}

}  // namespace rowhouse
