#include "worker/job/plan.h"

#include "worker/data/augment.h"
#include "worker/job/config.h"

namespace rowhouse {

std::optional<InputShape> JobPlan::AugmentedShape(const Dataset& data) const {
  if (!data.input || !CanAugment(*data.input) || privacy.enabled()) return std::nullopt;
  // A mirrored photograph keeps its class, which a digit does not.
  return augment.value_or(data.input == kCifarShape) ? data.input : std::nullopt;
}

ModelSpec JobPlan::SpecFor(const DataShape& shape, const Dataset* data) const {
  // Rows without a gradient may be passed over only where the tables are at hand, and nothing else
  // would move those rows.
  const bool may_skip_rows = federation && federation->prox_mu == 0 && threads == 1 &&
                             optimizer.kind == OptimizerKind::kSgd && optimizer.weight_decay == 0;
  ModelSpec spec{settings,  shape,        nullptr,
                 optimizer, trainer.seed, traits.mixes_examples ? threads : 1,
                 gpus,      may_skip_rows};
  if (data != nullptr) {
    spec.names = data->names ? &*data->names : nullptr;
    spec.tag_weights = data->tag_weights;
    spec.independent_tags = data->independent_tags;
    spec.columns = data->columns;
  }
  // Whoever saves the model cannot or must not survey the rows, so the choice of loss decides.
  if (privacy.enabled() || (federation && !recognizes_input()))
    spec.independent_tags = IsListed(*config->loss, "logistic");
  spec.calibration = calibration;
  // The new data may hold rows that the first model has seen, so no trial could hold them out.
  if (const Calibration kept = origin.model ? origin.model->calibration() : Calibration();
      kept.fitted && kept.independent == spec.independent_tags)
    spec.calibration = kept;
  return spec;
}

}  // namespace rowhouse
