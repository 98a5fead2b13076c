// The kernels from the maxima's gradients to those of the words and the dense tables. Each sum is
// gathered in a fixed order, never scattered by atomics, so a batch always gives the same bits.
#ifndef MODELS_TAGSPACE_CUDA_BACKWARD_CUH_
#define MODELS_TAGSPACE_CUDA_BACKWARD_CUH_

#include "models/tagspace/cuda/warp.cuh"

namespace rowhouse::cuda {

// A filter whose winning window covers some word.
struct Cover {
  uint32_t weights;  // where the tap that meets the word starts in conv_w
  float gradient;
};

inline constexpr uint32_t kListedFilters = 512;

// Lists those of kListedFilters filters that cover a place of the padded text, and counts them.
__device__ inline uint32_t ListCovers(const KernelArgs& args, size_t text, uint32_t place,
                                      uint32_t first_filter, Cover* covers) {
  constexpr uint32_t kRounds = kListedFilters / kWarpSize;
  // All loads come first, so that they overlap.
  uint32_t taps[kRounds];
  float gradients[kRounds];
#pragma unroll
  for (uint32_t round = 0; round < kRounds; ++round) {
    const uint32_t filter = first_filter + round * kWarpSize + LaneIndex();
    const bool exists = filter < args.filters;
    // Wraps around if the window starts after the place.
    taps[round] = exists ? place - args.winners[text * args.filters + filter] : args.window;
    gradients[round] = exists ? args.maxima_gradients[text * args.filters + filter] : 0;
  }
  uint32_t count = 0;
#pragma unroll
  for (uint32_t round = 0; round < kRounds; ++round) {
    const uint32_t filter = first_filter + round * kWarpSize + LaneIndex();
    const uint32_t lanes = __ballot_sync(kAllLanes, taps[round] < args.window);
    if (taps[round] < args.window) {
      covers[count + __popc(lanes & ((1U << LaneIndex()) - 1))] = {
          (filter * args.window + taps[round]) * args.emb_dim, gradients[round]};
    }
    count += __popc(lanes);
  }
  return count;
}

// Up to 32 components of one word's gradient. Where there are fewer, several groups of lanes share
// the filters.
__device__ inline void BackwardToWord(const KernelArgs& args, size_t text, uint32_t place,
                                      uint32_t first_component, Cover* covers, float* gradient) {
  const uint32_t width = min(kWarpSize, args.emb_dim - first_component);
  const uint32_t groups = kWarpSize / width;
  const uint32_t c = first_component + LaneIndex() % width;
  float sum = 0;
  for (uint32_t first = 0; first < args.filters; first += kListedFilters) {
    const uint32_t count = ListCovers(args, text, place, first, covers);
    __syncwarp();
#pragma unroll 8
    for (uint32_t i = LaneIndex() / width; i < count; i += groups) {
      sum = fmaf(covers[i].gradient, args.conv_w[covers[i].weights + c], sum);
    }
    __syncwarp();
  }
  float total = 0;
  for (uint32_t group = 0; group < groups; ++group) {
    total += __shfl_sync(kAllLanes, sum, group * width + LaneIndex() % width);
  }
  if (LaneIndex() < width) gradient[c] = total;
}

// A warp for each word. The blocks (x, any y) share the words of text x.
extern "C" __global__ void __launch_bounds__(kWordThreads) WordGradients(const KernelArgs args) {
  constexpr uint32_t kWarps = kWordThreads / kWarpSize;
  __shared__ Cover covers[kWarps][kListedFilters];
  if (args.scores[blockIdx.x].has_gradient == 0) return;
  const Text text = args.texts[blockIdx.x];
  for (uint32_t word = blockIdx.y * kWarps + WarpIndex(); word < text.words;
       word += gridDim.y * kWarps) {
    const uint32_t place = args.window / 2 + word;
    float* const gradient = &args.word_gradients[size_t{text.first_place + place} * args.emb_dim];
    for (uint32_t first = 0; first < args.emb_dim; first += kWarpSize) {
      BackwardToWord(args, blockIdx.x, place, first, covers[WarpIndex()], gradient);
    }
  }
}

// What a thread of DenseGradients sums for its filter and component. The taps of conv_w come first.
enum DenseSum : uint8_t { kConvBSum = kSegmentTaps, kFcWSum, kFcBSum, kDenseSums };

__device__ inline void AddText(const KernelArgs& args, size_t text, uint32_t filter, uint32_t c,
                               uint32_t first_tap, float* sums) {
  const size_t index = text * args.filters + filter;
  const float gradient = args.maxima_gradients[index];
  const float vector_gradient = args.vector_gradients[text * args.emb_dim + c];
  const float* const window = &args.inputs[size_t{c} * args.place_count +
                                           args.texts[text].first_place + args.winners[index]];
#pragma unroll
  for (uint32_t i = 0; i < kSegmentTaps; ++i) {
    if (first_tap + i < args.window) sums[i] = fmaf(gradient, window[first_tap + i], sums[i]);
  }
  sums[kConvBSum] += gradient;
  sums[kFcWSum] = fmaf(vector_gradient, args.hidden[index], sums[kFcWSum]);
  sums[kFcBSum] += vector_gradient;
}

// Many threads have each sum but those of conv_w, and one of them stores it.
__device__ inline void StoreSum(const KernelArgs& args, uint32_t which, uint32_t filter, uint32_t c,
                                uint32_t first_tap, float sum) {
  const uint32_t tap = first_tap + which;
  if (which < kSegmentTaps && tap < args.window) {
    args.conv_w_gradient[(filter * args.window + tap) * args.emb_dim + c] = sum;
  }
  if (first_tap != 0) return;
  if (which == kConvBSum && c == 0) args.conv_b_gradient[filter] = sum;
  if (which == kFcWSum) args.fc_w_gradient[c * args.filters + filter] = sum;
  if (which == kFcBSum && filter == 0) args.fc_b_gradient[c] = sum;
}

// Block (x, y, z) has the x-th 32 filters, one to a lane, component y, and the z-th segment of
// taps. Its warps share the texts.
extern "C" __global__ void __launch_bounds__(kFilterThreads) DenseGradients(const KernelArgs args) {
  constexpr uint32_t kWarps = kFilterThreads / kWarpSize;
  static_assert(kDenseSums <= kWarps);
  __shared__ float parts[kDenseSums][kWarps][kWarpSize];
  const uint32_t filter = blockIdx.x * kWarpSize + LaneIndex();
  const uint32_t c = blockIdx.y;
  const uint32_t first_tap = blockIdx.z * kSegmentTaps;

  float sums[kDenseSums] = {};
  for (uint32_t first = WarpIndex(); first < args.text_count; first += kFilterThreads) {
    const uint32_t text = first + LaneIndex() * kWarps;
    const bool has_gradient = text < args.text_count && args.scores[text].has_gradient != 0;
    for (uint32_t lanes = __ballot_sync(kAllLanes, has_gradient); lanes != 0; lanes &= lanes - 1) {
      const uint32_t lane = __ffs(static_cast<int>(lanes)) - 1;
      if (filter < args.filters) AddText(args, first + lane * kWarps, filter, c, first_tap, sums);
    }
  }
#pragma unroll
  for (uint32_t which = 0; which < kDenseSums; ++which) {
    parts[which][WarpIndex()][LaneIndex()] = sums[which];
  }
  __syncthreads();

  const uint32_t which = WarpIndex();
  if (which >= kDenseSums || filter >= args.filters) return;
  float sum = 0;
  for (const auto& part : parts[which]) sum += part[LaneIndex()];
  StoreSum(args, which, filter, c, first_tap, sum);
}

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_BACKWARD_CUH_
