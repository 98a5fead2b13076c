#include "models/tagspace/cuda/cuda_tagspace.h"

#include <glog/logging.h>

#include <atomic>
#include <deque>
#include <mutex>

#include "models/tagspace/conv_computation_base.h"
#include "models/tagspace/cuda/cross_check.h"
#include "models/tagspace/cuda/slice_runner.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace cuda {
namespace {

// The memory and streams that one batch needs on all GPUs.
class Workspace {
 public:
  Workspace(const TagSpaceConfig& config, const CudaOptions& options)
      : emb_dim_(config.emb_dim), gpus_(Gpu::Open(options.devices)), staged_(*gpus_[0]) {
    for (const Gpu* gpu : gpus_) runners_.emplace_back(*gpu, config, options.slice_floats);
  }

  // All GPUs work at once, and their results are added in the order of the texts.
  void Run(const PreparedBatch& batch, std::span<const TableView> parameters,
           const BatchResult& result) {
    staged_.Fill(parameters, emb_dim_);
    const size_t texts = batch.texts.size();
    for (size_t next = 0; next < texts;) {
      const bool is_first_turn = next == 0;
      if (!is_first_turn) ThrowIfInterrupted();
      size_t busy = 0;
      for (; busy < runners_.size() && next < texts; ++busy) {
        const size_t idle = runners_.size() - busy;
        if (is_first_turn) runners_[busy].Upload(staged_);
        next = runners_[busy].Start(batch, next, next + (texts - next + idle - 1) / idle);
      }
      for (size_t i = 0; i < busy; ++i) runners_[i].Finish(result);
    }
  }

 private:
  size_t emb_dim_;
  std::vector<const Gpu*> gpus_;
  StagedParameters staged_;
  std::deque<SliceRunner> runners_;
};

// Lends a workspace for the length of one batch. So GPU memory grows with the threads, and not with
// the computations, of which a simulation has hundreds.
class WorkspacePool {
 public:
  WorkspacePool(const TagSpaceConfig& config, const CudaOptions& options)
      : config_(config), options_(options) {}

  std::unique_ptr<Workspace> Borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Workspace>(config_, options_);
    std::unique_ptr<Workspace> workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }

  void Return(std::unique_ptr<Workspace> workspace) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(workspace));
  }

 private:
  TagSpaceConfig config_;
  CudaOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

class CudaComputation final : public ConvComputationBase {
 public:
  CudaComputation(const TagSpaceConfig& config, WorkspacePool& pool)
      : ConvComputationBase(config, NewLoss(config)), pool_(pool) {}

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    for (Gradient& gradient : gradients) {
      gradient.keys.clear();
      gradient.values.clear();
    }
    words_.Reset(texts_.keys.keys(), config_.emb_dim, gradients[TagSpace::kTextEmb]);
    tags_.Reset(loss_->keys(), config_.emb_dim, gradients[TagSpace::kTagEmb]);
    Score score;
    // A workspace that throws may have work under way, and is not used again.
    std::unique_ptr<Workspace> workspace = pool_.Borrow();
    workspace->Run({texts_.slots, *loss_}, parameters, {score, words_, tags_, gradients});
    pool_.Return(std::move(workspace));
    return score;
  }

 private:
  WorkspacePool& pool_;
  RowGradients words_;
  RowGradients tags_;
};

class CudaTagSpace final : public Model {
 public:
  CudaTagSpace(TagSpace on_cpu, const CudaOptions& options)
      : on_cpu_(std::move(on_cpu)),
        pool_(on_cpu_.config(), options),
        verified_(!options.cross_checks) {
    CHECK(on_cpu_.config().encoder == Encoder::kConv);
  }

  const std::vector<TableSpec>& Tables() const override { return on_cpu_.Tables(); }

  std::unique_ptr<Computation> NewComputation() const override {
    return CrossChecked(std::make_unique<CudaComputation>(on_cpu_.config(), pool_), on_cpu_,
                        verified_);
  }

 private:
  TagSpace on_cpu_;
  mutable WorkspacePool pool_;
  mutable std::atomic<bool> verified_;
};

}  // namespace
}  // namespace cuda

std::string OpenGpus(uint32_t count) {
  std::string names;
  for (const cuda::Gpu* gpu : cuda::Gpu::Open(count)) {
    names += (names.empty() ? "" : ", ") + gpu->name();
  }
  return names;
}

std::unique_ptr<Model> NewCudaTagSpace(TagSpace on_cpu, const CudaOptions& options) {
  return std::make_unique<cuda::CudaTagSpace>(std::move(on_cpu), options);
}

}  // namespace rowhouse
