#ifndef MODELS_CLICK_CLICK_COMPUTATION_H_
#define MODELS_CLICK_CLICK_COMPUTATION_H_

#include <span>
#include <vector>

#include "models/click/click_math.h"
#include "models/click/click_model.h"
#include "ps/table/distinct_keys.h"

namespace rowhouse {

// The loss of a row with that logit, in nats.
double LogLoss(float logit, bool is_positive);
float Sigmoid(float logit);

class ClickComputation final : public Computation {
 public:
  explicit ClickComputation(const ClickModel& model);

  // It reads no tags, so the examples of Logits need none.
  void Prepare(std::span<const Example> batch) override;
  std::span<const Key> Keys(size_t /*table*/) const override { return keys_.keys(); }
  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override;

  // For predicting: first the dense tables, which must then stay as they are; and after each
  // Prepare, a row for each key. The logits last until the next call.
  void UseDenseTables(std::span<const TableView> parameters);
  std::span<const float> Logits(std::span<const float* const> rows);

 private:
  struct NumberField {
    uint32_t field;
    uint32_t first_bin;
    uint32_t empty_bin;
  };

  struct Layer {
    size_t inputs;
    size_t outputs;
    const float* weights = nullptr;
    Floats transposed{};
    // For a slice of the batch.
    Floats in{};
    Floats of_in{};
  };

  void NumberKeys(std::span<const Example> batch);
  Term* AddFeatures(const Example& example, const uint32_t* indices, Term* next) const;
  Term* AddNumbers(const Example& example, Term* next);
  void UseRows(std::span<const float* const> rows);
  void ClearGradients(std::span<Gradient> gradients);
  TermSlice SliceAt(size_t first) const;
  void Forward(const TermSlice& slice, float* logits);
  void Backward(const TermSlice& slice, const float* of_logits, std::span<Gradient> gradients);

  const ClickModel& model_;
  const size_t width_;
  std::vector<NumberField> numbers_;
  // For CountEdgesBelow.
  Floats edges_;
  std::vector<uint32_t> edges_below_;
  std::vector<Layer> layers_;
  float bias_ = 0;

  std::span<const Example> batch_;
  std::vector<Key> all_keys_;
  DistinctKeys keys_;
  DistinctKeys::Scratch scratch_;
  std::vector<Term> terms_;
  std::vector<uint32_t> bounds_;
  Floats pair_scales_;
  // By slot: the bins, and then the batch's keys.
  Floats rows_;
  Floats of_bins_;
  Floats sums_;
  Floats deep_logits_;
  Floats logits_;
};

}  // namespace rowhouse

#endif  // MODELS_CLICK_CLICK_COMPUTATION_H_
