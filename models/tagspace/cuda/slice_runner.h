// Takes a slice of a batch through one GPU: a copy in, five kernels and a copy out.
#ifndef MODELS_TAGSPACE_CUDA_SLICE_RUNNER_H_
#define MODELS_TAGSPACE_CUDA_SLICE_RUNNER_H_

#include <span>
#include <vector>

#include "models/tagspace/cuda/gpu.h"
#include "models/tagspace/cuda/staged_parameters.h"
#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tag_loss.h"
#include "models/text/id_lists.h"

namespace rowhouse::cuda {

// A batch whose words are dropped and whose tags are drawn.
struct PreparedBatch {
  const IdLists& texts;
  const TagLoss& loss;
};

// What slices add their results to. A dense gradient stays empty until some text has one.
struct BatchResult {
  Score& score;
  RowGradients& words;
  RowGradients& tags;
  std::span<Gradient> gradients;
};

class SliceRunner {
 public:
  // A slice ends once it needs about `slice_floats` of the GPU's memory.
  SliceRunner(const Gpu& gpu, const TagSpaceConfig& config, size_t slice_floats);

  // Once for each batch. `parameters` must stay as they are until the batch's last Finish.
  void Upload(const StagedParameters& parameters);

  // Sets the GPU to work on as many of the texts from `first` to `end` as make a slice, and at
  // least one. Returns the first text that it left.
  size_t Start(const PreparedBatch& batch, size_t first, size_t end);

  // Waits for the slice.
  void Finish(const BatchResult& result);

 private:
  // The host's copy of an array that a kernel argument points to.
  template <typename T>
  T* OnHost(const T* on_device) const {
    const size_t offset = reinterpret_cast<const std::byte*>(on_device) - device_.data();
    return pinned_[Region<T>{offset}];
  }

  size_t Cut(const PreparedBatch& batch, size_t first, size_t end);
  void Allocate();
  void Stage(const IdLists& texts, size_t first);
  void LaunchKernels();
  void AddRows(const Text& text, const BatchResult& result) const;
  void AddDense(const BatchResult& result) const;

  const size_t slice_floats_;
  KernelArgs args_;
  std::vector<Text> texts_;
  std::vector<uint32_t> tag_slots_;
  uint32_t longest_text_ = 0;

  // The device holds the slice, its results and scratch memory. The host mirrors the first two.
  Buffer device_parameters_;
  Buffer device_;
  Buffer pinned_;
  size_t results_begin_ = 0;
  size_t results_end_ = 0;
  Stream stream_;
};

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_SLICE_RUNNER_H_
