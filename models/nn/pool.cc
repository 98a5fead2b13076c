#include "models/nn/layer.h"
#include "models/nn/onednn.h"

namespace rowhouse {
namespace {

using onednn::Attributes;
using onednn::Engine;

struct PoolPlan {
  PoolPlan(const LayerSpec& spec, const Slice& slice)
      : input(onednn::ImageLayout(slice.rows, spec.input)),
        output(onednn::ImageLayout(slice.rows, spec.output)) {
    const bool averages = spec.kind == LayerKind::kAveragePool;
    const auto way = averages ? dnnl::algorithm::pooling_avg : dnnl::algorithm::pooling_max;
    const dnnl::memory::dims window{averages ? spec.input.height : spec.window,
                                    averages ? spec.input.width : spec.window};
    const dnnl::memory::dims padding(2, 0);
    const dnnl::pooling_forward::primitive_desc description(
        {dnnl::prop_kind::forward_training, way, input, output, window, window, padding, padding},
        Attributes(), Engine());
    winners = description.workspace_desc();
    forward = onednn::Operation(description);
    backward = onednn::Operation(dnnl::pooling_backward::primitive_desc(
        {way, input, output, window, window, padding, padding}, Attributes(), Engine(),
        description));
  }

  onednn::Layout input;
  onednn::Layout output;
  // Where in its window each maximum was. Empty for an average.
  onednn::Layout winners;
  onednn::Operation forward;
  onednn::Operation backward;
};

class Pool : public Layer {
 public:
  explicit Pool(const LayerSpec& spec) : spec_(spec) {}

  float* Forward(const Slice& slice, float* input) override {
    const auto& plan = onednn::PlanFor<PoolPlan>(spec_, slice);
    float* output = slice.scratch.Take(slice.rows * spec_.output.values());
    winners_ = slice.scratch.Take<std::byte>(plan.winners.get_size());
    plan.forward.Run({{DNNL_ARG_SRC, plan.input, input},
                      {DNNL_ARG_DST, plan.output, output},
                      {DNNL_ARG_WORKSPACE, plan.winners, winners_}});
    return output;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& /*wanted*/) override {
    const auto& plan = onednn::PlanFor<PoolPlan>(spec_, slice);
    float* result = slice.scratch.Take(slice.rows * spec_.input.values());
    plan.backward.Run({{DNNL_ARG_DIFF_DST, plan.output, gradient},
                       {DNNL_ARG_WORKSPACE, plan.winners, winners_},
                       {DNNL_ARG_DIFF_SRC, plan.input, result}});
    return result;
  }

 private:
  const LayerSpec& spec_;
  std::byte* winners_ = nullptr;
};

}  // namespace

std::unique_ptr<Layer> NewPool(const LayerSpec& spec) { return std::make_unique<Pool>(spec); }

}  // namespace rowhouse
