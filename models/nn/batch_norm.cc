#include <algorithm>

#include "models/nn/layer.h"
#include "models/nn/onednn.h"

namespace rowhouse {
namespace {

using onednn::Describe;
using onednn::Layout;
using Flags = dnnl::normalization_flags;

struct NormPlan {
  NormPlan(const LayerSpec& spec, const Slice& slice)
      : image(onednn::ImageLayout(slice.rows, spec.input)),
        channels(onednn::FloatLayout({spec.input.channels}, dnnl::memory::format_tag::x)) {
    Flags flags = Flags::use_scale | Flags::use_shift;
    if (spec.rectifies) flags |= Flags::fuse_norm_relu;
    if (!slice.training) flags |= Flags::use_global_stats;
    const auto pass =
        slice.training ? dnnl::prop_kind::forward_training : dnnl::prop_kind::forward_inference;
#if DNNL_VERSION_MAJOR >= 3
    // It asks for the layout of the output too.
    const std::tuple ahead(pass, image, image, kNormEpsilon, flags);
    const std::tuple back(dnnl::prop_kind::backward, image, image, image, kNormEpsilon, flags);
#else
    const std::tuple ahead(pass, image, kNormEpsilon, flags);
    const std::tuple back(dnnl::prop_kind::backward, image, image, kNormEpsilon, flags);
    backward_shift = channels;
#endif
    const auto description = Describe<dnnl::batch_normalization_forward>(ahead, /*may_fail=*/false);
    signs = description.workspace_desc();
    forward = onednn::Operation(description);
    if (!slice.training) return;
    backward = onednn::Operation(
        Describe<dnnl::batch_normalization_backward>(back, /*may_fail=*/false, description));
  }

  Layout image;
  Layout channels;
  // Empty for oneDNN 3, whose backward pass may refuse the shift.
  Layout backward_shift;
  // Which outputs the ReLU let through. Empty without one.
  Layout signs;
  onednn::Operation forward;
  onednn::Operation backward;
};

class BatchNorm : public Layer {
 public:
  explicit BatchNorm(const LayerSpec& spec) : spec_(spec), channels_(spec.input.channels) {}

  float* Forward(const Slice& slice, float* input) override {
    const auto& plan = onednn::PlanFor<NormPlan>(spec_, slice);
    input_ = input;
    // Copies, so that the tables' alignment cannot matter.
    values_ = slice.scratch.Take(kTables * channels_);
    for (size_t table = 0; table < kTables; ++table) {
      std::ranges::copy(slice.parameters[spec_.table + table].dense, Values(table));
    }
    float* output = slice.training ? slice.scratch.Take(slice.rows * spec_.output.values()) : input;
    signs_ = slice.scratch.Take<std::byte>(plan.signs.get_size());
    plan.forward.Run({{DNNL_ARG_SRC, plan.image, input},
                      {DNNL_ARG_SCALE, plan.channels, Values(kScale)},
                      {DNNL_ARG_SHIFT, plan.channels, Values(kShift)},
                      {DNNL_ARG_MEAN, plan.channels, Values(kMean)},
                      {DNNL_ARG_VARIANCE, plan.channels, Values(kVariance)},
                      {DNNL_ARG_WORKSPACE, plan.signs, signs_},
                      {DNNL_ARG_DST, plan.image, output}});
    return output;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) override {
    const auto& plan = onednn::PlanFor<NormPlan>(spec_, slice);
    const std::span<Gradient> own = wanted.gradients.subspan(spec_.table, kTables);
    plan.backward.Run({{DNNL_ARG_SRC, plan.image, input_},
                       {DNNL_ARG_SCALE, plan.channels, Values(kScale)},
                       {DNNL_ARG_SHIFT, plan.backward_shift, Values(kShift)},
                       {DNNL_ARG_MEAN, plan.channels, Values(kMean)},
                       {DNNL_ARG_VARIANCE, plan.channels, Values(kVariance)},
                       {DNNL_ARG_WORKSPACE, plan.signs, signs_},
                       {DNNL_ARG_DIFF_DST, plan.image, gradient},
                       {DNNL_ARG_DIFF_SRC, plan.image, gradient},
                       {DNNL_ARG_DIFF_SCALE, plan.channels, Whole(own[kScale], channels_)},
                       {DNNL_ARG_DIFF_SHIFT, plan.channels, Whole(own[kShift], channels_)}});
    // The running variance stands for all of the data, and so is the unbiased one.
    const auto count = static_cast<float>(slice.rows * spec_.input.height * spec_.input.width);
    PullTowardsSlice(slice, kMean, 1, own[kMean]);
    PullTowardsSlice(slice, kVariance, count / std::max(count - 1, 1.0F), own[kVariance]);
    return gradient;
  }

 private:
  enum Table : uint8_t { kScale, kShift, kMean, kVariance, kTables };

  float* Values(size_t table) const { return values_ + table * channels_; }

  void PullTowardsSlice(const Slice& slice, Table table, float factor, Gradient& gradient) const {
    const std::span<const float> running = slice.parameters[spec_.table + table].dense;
    float* result = Whole(gradient, channels_);
    for (size_t i = 0; i < channels_; ++i) {
      result[i] = slice.share * (running[i] - factor * Values(table)[i]);
    }
  }

  const LayerSpec& spec_;
  size_t channels_;
  const float* input_ = nullptr;
  // A row for each table. In training, the mean and the variance are the slice's.
  float* values_ = nullptr;
  std::byte* signs_ = nullptr;
};

}  // namespace

std::unique_ptr<Layer> NewBatchNorm(const LayerSpec& spec) {
  return std::make_unique<BatchNorm>(spec);
}

}  // namespace rowhouse
