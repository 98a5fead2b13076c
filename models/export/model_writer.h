// Writes TagSpace's inference model (docs/model-format.md) from tables that arrive in pieces.
#ifndef MODELS_EXPORT_MODEL_WRITER_H_
#define MODELS_EXPORT_MODEL_WRITER_H_

#include "models/export/manifest.h"
#include "models/export/staged_model.h"
#include "models/export/weights_layout.h"
#include "models/family.h"

namespace rowhouse {

// After an exception it may only be destroyed.
class ModelWriter final : public ModelSink {
 public:
  // `names` is null where only ids are known; otherwise its sizes must be the config's. `subwords`
  // is needed if the config has rows for them.
  ModelWriter(Disk& disk, Path folder, const TagSpaceConfig& config, const TextNames* names,
              std::optional<Calibration> calibration = {},
              std::shared_ptr<const SubwordIndex> subwords = {});

  void AppendHashedKeys(std::span<const Key> keys, uint64_t total) override;
  void Append(size_t table, const TableView& view) override;
  void Publish() override;

 private:
  void Write(size_t table, const TableView& view);

  StagedModel staged_;
  Manifest manifest_;
  WeightsLayout layout_;
  // Until the subwords have come, the tables are held back, so that those can be folded into words.
  std::shared_ptr<const SubwordIndex> awaited_subwords_;
  TagSpaceWeights held_;
  size_t table_ = 0;     // the first that is not complete
  uint64_t values_ = 0;  // written of that table
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MODEL_WRITER_H_
