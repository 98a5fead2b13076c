#ifndef MODELS_TAGSPACE_SAVED_TAGSPACE_H_
#define MODELS_TAGSPACE_SAVED_TAGSPACE_H_

#include <memory>
#include <utility>
#include <vector>

#include "models/export/inference_model.h"
#include "models/export/tag_ranker.h"
#include "models/family.h"

namespace rowhouse {

// The spec's index, which this makes if need be. Null if its settings ask for no subwords.
const std::shared_ptr<const SubwordIndex>& SubwordsOf(const ModelSpec& spec);

class SavedTagSpace final : public SavedModel {
 public:
  explicit SavedTagSpace(InferenceModel model) : model_(std::move(model)), ranker_(model_) {}

  DataShape shape() const override { return {model_.config().words, model_.config().tags}; }
  const TextNames* names() const override { return model_.names(); }
  Description Describe() const override;
  Settings settings() const override;
  std::vector<TableValues> WeightsFor(const ModelSpec& spec) const override;
  Calibration calibration() const override { return model_.calibration(); }

  void Rank(std::span<const Example> batch, const Ranking& ranking,
            const RankVisitor& visit) override {
    ranker_.Rank(batch, ranking, visit);
  }

  void ScoreTags(std::span<const Example> batch, const VectorVisitor& visit) override {
    ranker_.ScoreTags(batch, visit);
  }

  bool Embed(std::span<const Example> batch, const VectorVisitor& visit) override {
    ranker_.Embed(batch, visit);
    return true;
  }

  Scores Evaluate(const ExampleScan& scan, size_t k, bool ranks) override;
  bool Export(ExportFormat format, const Path& out) const override;

 private:
  InferenceModel model_;
  TagRanker ranker_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_SAVED_TAGSPACE_H_
