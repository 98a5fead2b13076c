// The kernel from the hidden layer to the loss, and back. ranking_loss.h and pooled_loss.h define
// the losses.
#ifndef MODELS_TAGSPACE_CUDA_LOSS_CUH_
#define MODELS_TAGSPACE_CUDA_LOSS_CUH_

#include "models/tagspace/cuda/warp.cuh"

namespace rowhouse::cuda {

// As InverseLength in dense_math.h.
__device__ inline float WarpInverseLength(const float* vector, uint32_t size) {
  const float square = WarpDot(vector, vector, size);
  return square < 1e-24F ? 0 : sqrtf(square) / square;
}

// One text's loss, computed by one warp. Each lane has every 32nd candidate.
class WarpLoss {
 public:
  __device__ WarpLoss(const KernelArgs& args, const Text& text)
      : args_(args),
        text_(text),
        cosines_(&args.cosines[text.first_candidate]),
        slopes_(&args.slopes[text.first_candidate]) {}

  // Also sets the slopes.
  __device__ TextScore Run() const {
    float best_own = -INFINITY;
    float hardest = -INFINITY;
    float sum = 0;
    for (uint32_t i = LaneIndex(); i < text_.candidates; i += kWarpSize) {
      if (i < text_.own_tags) best_own = fmaxf(best_own, cosines_[i]);
      if (i >= text_.own_tags) hardest = fmaxf(hardest, cosines_[i]);
      sum += cosines_[i];
      slopes_[i] = 0;
    }
    hardest = WarpMax(hardest);
    // A NaN goes on into the loss, so that a diverged run is noticed.
    if (std::isnan(WarpSum(sum))) return {NAN, 0, 0};
    TextScore score = args_.loss == Loss::kHardest ? Hardest(hardest)
                      : args_.loss == Loss::kWarp  ? RankWeighted()
                                                   : Softmax(hardest);
    score.correct = WarpMax(best_own) > hardest ? 1 : 0;
    return score;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  template <typename Predicate>
  __device__ uint32_t FirstNegative(Predicate matches) const {
    uint32_t first = kNone;
    for (uint32_t i = text_.own_tags + LaneIndex(); i < text_.candidates; i += kWarpSize) {
      if (matches(cosines_[i])) first = min(first, i);
    }
    return WarpMin(first);
  }

  __device__ TextScore Hinge(uint32_t negative, float weight) const {
    if (negative == kNone) return {};
    const float hinge = args_.margin - cosines_[0] + cosines_[negative];
    if (hinge <= 0) return {};
    if (LaneIndex() == 0) slopes_[0] = -weight;
    if (LaneIndex() == negative % kWarpSize) slopes_[negative] = weight;
    return {weight * hinge, 0, 1};
  }

  __device__ TextScore Hardest(float hardest) const {
    return Hinge(FirstNegative([=](float cosine) { return cosine == hardest; }), 1);
  }

  // --loss=warp.
  __device__ TextScore RankWeighted() const {
    const float limit = cosines_[0] - args_.margin;
    const uint32_t negative = FirstNegative([=](float cosine) { return cosine > limit; });
    const auto draws = static_cast<float>(negative - text_.own_tags + 1);
    return Hinge(negative, 1 + logf(static_cast<float>(args_.tag_count - 1) / draws));
  }

  __device__ TextScore Softmax(float hardest) const {
    const float top = fmaxf(cosines_[0], hardest);
    const auto weight_of = [&](uint32_t i) {
      const bool competes = i == 0 || i >= text_.own_tags;
      return competes ? expf(args_.softmax_scale * (cosines_[i] - top)) : 0;
    };
    float total = 0;
    for (uint32_t i = LaneIndex(); i < text_.candidates; i += kWarpSize) total += weight_of(i);
    total = WarpSum(total);
    for (uint32_t i = LaneIndex(); i < text_.candidates; i += kWarpSize) {
      slopes_[i] = args_.softmax_scale * (weight_of(i) / total - (i == 0 ? 1.0F : 0.0F));
    }
    return {logf(total / weight_of(0)), 0, 1};
  }

  const KernelArgs& args_;
  const Text& text_;
  const float* cosines_;
  float* slopes_;
};

// Sets component c of the gradients for a text's tags, and returns that for its vector.
__device__ inline float BackwardThroughCosines(const KernelArgs& args, const Text& text, uint32_t c,
                                               float component, float inverse_length) {
  const float direction = component * inverse_length;
  float sum = 0;
  for (size_t i = text.first_candidate; i < text.first_candidate + text.candidates; ++i) {
    const float slope = args.slopes[i];
    if (slope == 0) continue;
    const float factor = slope * args.example_weight;
    const float cosine = args.cosines[i];
    const float tag_inverse = args.inverse_lengths[i];
    const float tag = args.tag_emb[size_t{args.tag_slots[i]} * args.emb_dim + c] * tag_inverse;
    sum += factor * inverse_length * (tag - cosine * direction);
    args.tag_gradients[i * args.emb_dim + c] = factor * tag_inverse * (direction - cosine * tag);
  }
  return sum;
}

// Linear layer, cosines and loss; then the gradients for the tags and the maxima. A block for each
// text.
extern "C" __global__ void __launch_bounds__(kLossThreads) TextLoss(const KernelArgs args) {
  constexpr uint32_t kWarps = kLossThreads / kWarpSize;
  __shared__ float vector[TagSpaceConfig::kMostEmbDim];
  __shared__ float gradient[TagSpaceConfig::kMostEmbDim];
  __shared__ TextScore score;
  const size_t index = blockIdx.x;
  const Text text = args.texts[index];
  const float* const hidden = &args.hidden[index * args.filters];

  for (uint32_t c = WarpIndex(); c < args.emb_dim; c += kWarps) {
    const float sum = WarpDot(&args.fc_w[c * args.filters], hidden, args.filters);
    if (LaneIndex() == 0) vector[c] = sum + args.fc_b[c];
  }
  __syncthreads();

  const float inverse_length = WarpInverseLength(vector, args.emb_dim);
  for (uint32_t i = text.first_candidate + WarpIndex(); i < text.first_candidate + text.candidates;
       i += kWarps) {
    const float* const tag = &args.tag_emb[size_t{args.tag_slots[i]} * args.emb_dim];
    const float tag_inverse = WarpInverseLength(tag, args.emb_dim);
    const float dot = WarpDot(vector, tag, args.emb_dim);
    if (LaneIndex() != 0) continue;
    args.inverse_lengths[i] = tag_inverse;
    args.cosines[i] = dot * inverse_length * tag_inverse;
  }
  __syncthreads();

  if (WarpIndex() == 0) {
    const TextScore result = WarpLoss(args, text).Run();
    if (LaneIndex() == 0) args.scores[index] = score = result;
  }
  __syncthreads();
  if (score.has_gradient == 0) return;

  for (uint32_t c = threadIdx.x; c < args.emb_dim; c += kLossThreads) {
    gradient[c] = BackwardThroughCosines(args, text, c, vector[c], inverse_length);
    args.vector_gradients[index * args.emb_dim + c] = gradient[c];
  }
  __syncthreads();

  for (uint32_t filter = threadIdx.x; filter < args.filters; filter += kLossThreads) {
    float sum = 0;
#pragma unroll 5
    for (uint32_t c = 0; c < args.emb_dim; ++c) {
      sum = fmaf(args.fc_w[c * args.filters + filter], gradient[c], sum);
    }
    args.maxima_gradients[index * args.filters + filter] =
        sum * (1 - hidden[filter] * hidden[filter]);
  }
}

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_LOSS_CUH_
