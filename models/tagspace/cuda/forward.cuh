// The kernels from words to the hidden layer.
#ifndef MODELS_TAGSPACE_CUDA_FORWARD_CUH_
#define MODELS_TAGSPACE_CUDA_FORWARD_CUH_

#include "models/tagspace/cuda/warp.cuh"

namespace rowhouse::cuda {

// Looks the words up and transposes the filters, so that later loads are contiguous. Any grid.
extern "C" __global__ void __launch_bounds__(kLayOutThreads) LayOut(const KernelArgs args) {
  const uint32_t first = blockIdx.x * kLayOutThreads + threadIdx.x;
  const uint32_t stride = gridDim.x * kLayOutThreads;
  for (size_t place = first; place < args.place_count; place += stride) {
    const uint32_t slot = args.word_slots[place];
#pragma unroll 5
    for (size_t c = 0; c < args.emb_dim; ++c) {
      args.inputs[c * args.place_count + place] =
          slot == kPadding ? 0 : __ldg(&args.text_emb[size_t{slot} * args.emb_dim + c]);
    }
  }
  const uint32_t filter_size = args.window * args.emb_dim;
  for (uint32_t i = first; i < filter_size * args.padded_filters; i += stride) {
    const uint32_t filter = i % args.padded_filters;
    const uint32_t column = i / args.padded_filters;
    args.columns[i] = filter < args.filters ? args.conv_w[filter * filter_size + column] : 0;
  }
}

// A thread of ConvMax keeps the sums of this many positions and filters in registers.
inline constexpr uint32_t kTilePositions = 8;
inline constexpr uint32_t kTileFilters = 4;
static_assert(kWarpSize * kTileFilters == kConvThreads);
static_assert(kTilePositions + kSegmentTaps <= kSparePlaces);

using Tile = float[kTilePositions][kTileFilters];

__device__ inline void LoadFour(const float* from, float* to) {
  const float4 four = __ldg(reinterpret_cast<const float4*>(from));
  to[0] = four.x;
  to[1] = four.y;
  to[2] = four.z;
  to[3] = four.w;
}

// Adds the products of kTaps neighbouring taps. One load of a component's inputs serves them all.
template <uint32_t kTaps>
__device__ void AddSegment(const KernelArgs& args, const float* inputs, const float* columns,
                           Tile& sums) {
  constexpr uint32_t kInputs = (kTilePositions + kTaps - 1 + 3) / 4 * 4;
  const uint32_t tap_stride = args.emb_dim * args.padded_filters;
#pragma unroll 2
  for (uint32_t c = 0; c < args.emb_dim; ++c) {
    float input[kInputs];
#pragma unroll
    for (uint32_t i = 0; i < kInputs; i += 4) LoadFour(inputs + i, input + i);
#pragma unroll
    for (uint32_t tap = 0; tap < kTaps; ++tap) {
      float weight[kTileFilters];
      LoadFour(&columns[tap * tap_stride], weight);
#pragma unroll
      for (uint32_t i = 0; i < kTilePositions * kTileFilters; ++i) {
        float& sum = sums[i / kTileFilters][i % kTileFilters];
        sum = fmaf(input[i / kTileFilters + tap], weight[i % kTileFilters], sum);
      }
    }
    inputs += args.place_count;
    columns += args.padded_filters;
  }
}

// Calls AddSegment<min(taps, kTaps)>: registers can be indexed only by constants.
template <uint32_t kTaps = kSegmentTaps>
__device__ void AddTaps(uint32_t taps, const KernelArgs& args, const float* inputs,
                        const float* columns, Tile& sums) {
  if constexpr (kTaps > 1) {
    if (taps < kTaps) return AddTaps<kTaps - 1>(taps, args, inputs, columns, sums);
  }
  AddSegment<kTaps>(args, inputs, columns, sums);
}

struct Maximum {
  float value;
  uint32_t position;
};

// Convolution, maximum over the positions, bias and tanh, without storing the convolution. Block
// (x, y) has text x and the y-th kConvThreads filters; its warps take tiles of positions in turn.
// Of equal results the first wins. A text without words gets tanh(-infinity), and so no gradient.
extern "C" __global__ void __launch_bounds__(kConvThreads, 4) ConvMax(const KernelArgs args) {
  constexpr uint32_t kWarps = kConvThreads / kWarpSize;
  __shared__ Maximum maxima[kWarps][kConvThreads];
  const Text text = args.texts[blockIdx.x];
  const uint32_t first_filter = blockIdx.y * kConvThreads;
  const float* const columns = &args.columns[first_filter + LaneIndex() * kTileFilters];

  Maximum own[kTileFilters];
  for (Maximum& maximum : own) maximum = {-INFINITY, 0};
  for (uint32_t first = WarpIndex() * kTilePositions; first < text.words;
       first += kWarps * kTilePositions) {
    Tile sums = {};
    for (uint32_t tap = 0; tap < args.window; tap += kSegmentTaps) {
      AddTaps(args.window - tap, args, &args.inputs[text.first_place + first + tap],
              &columns[tap * args.emb_dim * args.padded_filters], sums);
    }
#pragma unroll
    for (uint32_t i = 0; i < kTilePositions * kTileFilters; ++i) {
      const Maximum result{sums[i / kTileFilters][i % kTileFilters], first + i / kTileFilters};
      Maximum& maximum = own[i % kTileFilters];
      if (result.position < text.words && result.value > maximum.value) maximum = result;
    }
  }
#pragma unroll
  for (uint32_t i = 0; i < kTileFilters; ++i) {
    maxima[WarpIndex()][LaneIndex() * kTileFilters + i] = own[i];
  }
  __syncthreads();

  const uint32_t filter = first_filter + threadIdx.x;
  if (filter >= args.filters) return;
  Maximum best = maxima[0][threadIdx.x];
  for (uint32_t warp = 1; warp < kWarps; ++warp) {
    const Maximum other = maxima[warp][threadIdx.x];
    const bool earlier = other.value == best.value && other.position < best.position;
    if (other.value > best.value || earlier) best = other;
  }
  const size_t index = size_t{blockIdx.x} * args.filters + filter;
  args.hidden[index] = tanhf(best.value + args.conv_b[filter]);
  args.winners[index] = best.position;
}

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_FORWARD_CUH_
