#ifndef MODELS_CLICK_SAVED_CLICKS_H_
#define MODELS_CLICK_SAVED_CLICKS_H_

#include <memory>
#include <vector>

#include "models/click/click_computation.h"
#include "models/click/click_files.h"
#include "ps/table/key_set.h"

namespace rowhouse {

class SavedClicks final : public SavedModel {
 public:
  explicit SavedClicks(ClickWeights weights);

  DataShape shape() const override { return {.tags = 2}; }
  std::shared_ptr<const ClickColumns> columns() const override { return weights_.config.columns; }
  Description Describe() const override;
  Settings settings() const override { return ShapingSettings(weights_.config); }
  std::vector<TableValues> WeightsFor(const ModelSpec& spec) const override;

  // Every example gets an answer, and scores are probabilities. The raw score of tag 0 is 0.
  void Rank(std::span<const Example> batch, const Ranking& ranking,
            const RankVisitor& visit) override;
  void ScoreTags(std::span<const Example> batch, const VectorVisitor& visit) override;
  Scores Evaluate(const ExampleScan& scan, size_t k, bool ranks) override;
  bool Export(ExportFormat format, const Path& out) const override;

 private:
  std::span<const float> Logits(std::span<const Example> batch);

  const ClickWeights weights_;
  const ClickModel model_;
  ClickComputation computation_;
  // From a key to the number of its row.
  KeySet index_;
  // The row of a key that has none.
  const Floats zeros_;
  std::vector<const float*> rows_;
};

}  // namespace rowhouse

#endif  // MODELS_CLICK_SAVED_CLICKS_H_
