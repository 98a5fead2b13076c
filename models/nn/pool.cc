#include "models/nn/layer.h"
#include "models/nn/onednn.h"

namespace rowhouse {
namespace {

using onednn::Describe;

struct PoolPlan {
  PoolPlan(const LayerSpec& spec, const Slice& slice)
      : input(onednn::ImageLayout(slice.rows, spec.input)),
        output(onednn::ImageLayout(slice.rows, spec.output)) {
    const bool averages = spec.kind == LayerKind::kAveragePool;
    const auto way =
        averages ? dnnl::algorithm::pooling_avg_exclude_padding : dnnl::algorithm::pooling_max;
    const dnnl::memory::dims window{averages ? spec.input.height : spec.window,
                                    averages ? spec.input.width : spec.window};
    const dnnl::memory::dims none(2, 0);
    // The window is also the stride. There is no padding, nor the dilation that oneDNN 3 asks for.
#if DNNL_VERSION_MAJOR >= 3
    const std::tuple shapes(way, input, output, window, window, none, none, none);
#else
    const std::tuple shapes(way, input, output, window, window, none, none);
#endif
    const auto description = Describe<dnnl::pooling_forward>(
        std::tuple_cat(std::tuple(dnnl::prop_kind::forward_training), shapes), /*may_fail=*/false);
    winners = description.workspace_desc();
    forward = onednn::Operation(description);
    backward = onednn::Operation(
        Describe<dnnl::pooling_backward>(shapes, /*may_fail=*/false, description));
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
