#include "models/nn/elementwise.h"
#include "models/nn/layer.h"
#include "models/nn/onednn.h"

namespace rowhouse {
namespace {

using onednn::Attributes;
using onednn::Engine;
using onednn::Layout;
using Order = dnnl::memory::format_tag;

constexpr auto kDirect = dnnl::algorithm::convolution_direct;

// What the three passes of a convolution have in common.
struct Shapes {
  Shapes(const LayerSpec& spec, size_t rows)
      : input(onednn::ImageLayout(rows, spec.input)),
        output(onednn::ImageLayout(rows, spec.output)),
        table(onednn::FloatLayout(
            {spec.output.channels, spec.input.channels, spec.window, spec.window}, Order::hwio)),
        any_weights(onednn::FloatLayout(table.dims(), Order::any)),
        bias(onednn::FloatLayout({spec.output.channels}, Order::x)),
        padding(2, spec.window / 2) {}

  dnnl::convolution_forward::primitive_desc Forward() const {
    return {{dnnl::prop_kind::forward_training, kDirect, input, any_weights, bias, output, strides,
             padding, padding},
            Attributes(),
            Engine()};
  }
  dnnl::convolution_backward_data::primitive_desc ToInput() const {
    return {{kDirect, input, any_weights, output, strides, padding, padding},
            Attributes(),
            Engine(),
            Forward()};
  }
  dnnl::convolution_backward_weights::primitive_desc ToWeights() const {
    return {{kDirect, input, any_weights, bias, output, strides, padding, padding},
            Attributes(),
            Engine(),
            Forward()};
  }

  Layout input;
  Layout output;
  Layout table;
  // Leaves each pass to choose the layout that suits it.
  Layout any_weights;
  Layout bias;
  dnnl::memory::dims strides{1, 1};
  dnnl::memory::dims padding;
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
  ForwardPlan(const LayerSpec& spec, size_t rows)
      : ReadingPlan({spec, rows}, Shapes(spec, rows).Forward()) {}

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
  InputGradientPlan(const LayerSpec& spec, size_t rows)
      : ReadingPlan({spec, rows}, Shapes(spec, rows).ToInput()) {}

  void Run(const float* gradient, const float* table, float* result) const {
    Scratch scratch;
    operation_.Run({{DNNL_ARG_DIFF_DST, shapes_.output, gradient},
                    {DNNL_ARG_WEIGHTS, weights_, Arranged(table, scratch)},
                    {DNNL_ARG_DIFF_SRC, shapes_.input, result}});
  }
};

class WeightGradientPlan {
 public:
  WeightGradientPlan(const LayerSpec& spec, size_t rows)
      : shapes_(spec, rows),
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
    onednn::PlanFor<ForwardPlan>(spec_, slice.rows)
        .Run(input, slice.parameters[spec_.table].dense.data(),
             slice.parameters[spec_.table + 1].dense.data(), output);
    return output;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) override {
    if (!wanted.gradients.empty()) {
      onednn::PlanFor<WeightGradientPlan>(spec_, slice.rows)
          .Run(input_, gradient, Whole(wanted.gradients[spec_.table], weights_),
               Whole(wanted.gradients[spec_.table + 1], filters_));
    }
    for (size_t row = 0; row < wanted.squares.size(); ++row) {
      wanted.squares[row] += SquareOf(row, gradient);
    }
    if (!wanted.input_gradient) return nullptr;
    float* result = slice.scratch.Take(slice.rows * spec_.input.values());
    onednn::PlanFor<InputGradientPlan>(spec_, slice.rows)
        .Run(gradient, slice.parameters[spec_.table].dense.data(), result);
    return result;
  }

 private:
  static float* Whole(Gradient& gradient, size_t size) {
    gradient.keys.clear();
    gradient.values.resize(size);
    return gradient.values.data();
  }

  // Positions share the weights, so there is no shortcut: this works out the example's gradient.
  double SquareOf(size_t row, const float* gradient) const {
    Scratch scratch;
    float* own = scratch.Take(weights_ + filters_);
    onednn::PlanFor<WeightGradientPlan>(spec_, 1).Run(input_ + row * spec_.input.values(),
                                                      gradient + row * spec_.output.values(), own,
                                                      own + weights_);
    return SquaredLength(own, weights_ + filters_);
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
