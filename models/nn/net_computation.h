// Takes a batch through a network's layers a slice at a time, so that memory does not grow with it.
#ifndef MODELS_NN_NET_COMPUTATION_H_
#define MODELS_NN_NET_COMPUTATION_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "models/nn/layer.h"
#include "models/nn/net.h"
#include "models/shortcuts.h"

namespace rowhouse {

class NetComputation : public Computation, public Tests, public ClipsExamples {
 public:
  explicit NetComputation(const Net& net);

  void Prepare(std::span<const Example> batch) override { batch_ = batch; }
  std::span<const Key> Keys(size_t /*table*/) const override { return {}; }
  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override;
  Score Test(std::span<const TableView> parameters) override;
  Score RunClipped(std::span<const TableView> parameters, float clip,
                   std::span<Gradient> gradients) override;

  Floats Logits(std::span<const TableView> parameters);

 private:
  // Calls visit(slice, its examples, their logits).
  template <typename Visitor>
  void ForEachSlice(std::span<const TableView> parameters, bool training, const Visitor& visit);

  // The mean gradient, or with `clip` the sum of the clipped ones.
  Score Train(std::span<const TableView> parameters, std::optional<float> clip, bool names_rows,
              std::span<Gradient> gradients);
  void Clip(const Slice& slice, float clip, float* gradient);

  const Net& net_;
  size_t classes_;
  // The most in a slice.
  size_t training_rows_;
  size_t test_rows_;
  std::unique_ptr<Layer> layers_;
  std::span<const Example> batch_;
};

}  // namespace rowhouse

#endif  // MODELS_NN_NET_COMPUTATION_H_
