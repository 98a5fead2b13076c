#ifndef MODELS_EXPORT_LOGIT_MODEL_H_
#define MODELS_EXPORT_LOGIT_MODEL_H_

#include "models/family.h"
#include "ps/base/floats.h"

namespace rowhouse {

// A saved model that gives each tag a logit. Its scores are their softmax, and of equal tags the
// lower wins.
class LogitModel : public SavedModel {
 public:
  void Rank(std::span<const Example> batch, const Ranking& ranking, const RankVisitor& visit) final;
  void ScoreTags(std::span<const Example> batch, const VectorVisitor& visit) final;
  Scores Evaluate(const ExampleScan& scan, size_t k, bool ranks) final;

 protected:
  // For WeightsFor, where a model is its tables as they are.
  static std::vector<TableValues> CopiesOf(std::span<const TableSpec> tables,
                                           std::span<const TableView> views);

 private:
  // For each example, one for each tag. Tags are not read.
  virtual Floats Logits(std::span<const Example> batch) const = 0;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_LOGIT_MODEL_H_
