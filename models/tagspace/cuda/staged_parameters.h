#ifndef MODELS_TAGSPACE_CUDA_STAGED_PARAMETERS_H_
#define MODELS_TAGSPACE_CUDA_STAGED_PARAMETERS_H_

#include <algorithm>
#include <array>
#include <span>

#include "models/tagspace/cuda/gpu.h"
#include "models/tagspace/tagspace.h"
#include "ps/table/vector_math.h"

namespace rowhouse::cuda {

// A batch's parameters in one piece of pinned memory, from which each GPU takes them in one copy.
struct StagedParameters {
  explicit StagedParameters(const Gpu& gpu) : buffer(gpu, Buffer::Kind::kPinned) {}

  void Fill(std::span<const TableView> views, size_t emb_dim) {
    Layout layout;
    for (size_t t = 0; t < tables.size(); ++t) {
      tables[t] =
          layout.Add<float>(IsSparse(t) ? views[t].rows.size() * emb_dim : views[t].dense.size());
    }
    bytes = layout.bytes();
    buffer.Reserve(bytes);
    for (size_t t = 0; t < tables.size(); ++t) {
      if (IsSparse(t)) {
        GatherRows(Precision::kFloat32, views[t].rows, emb_dim, buffer[tables[t]]);
      } else {
        std::ranges::copy(views[t].dense, buffer[tables[t]]);
      }
    }
  }

  static bool IsSparse(size_t table) { return table < TagSpace::kConvW; }

  Buffer buffer;
  size_t bytes = 0;
  std::array<Region<float>, TagSpace::kTableCount> tables{};
};

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_STAGED_PARAMETERS_H_
