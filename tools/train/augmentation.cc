#include "tools/train/augmentation.h"

#include "ps/base/fail.h"
#include "worker/data/augment.h"

namespace rowhouse {

std::optional<InputShape> AugmentedShape(const TrainOptions& options, const Dataset& data) {
  if (!data.input || !CanAugment(*data.input) || options.privacy.enabled()) return std::nullopt;
  // A mirrored photograph keeps its class, which a digit does not.
  return options.augment.value_or(data.input == kCifarShape) ? data.input : std::nullopt;
}

TrainOptions ResolveAugmentation(TrainOptions options, const Dataset& data) {
  const bool augments = AugmentedShape(options, data).has_value();
  if (options.augment.value_or(false) && !augments && data.input && data.input->values() > 0) {
    Fail<InputError>(
        "--augment: these examples are not images of 5 x 5 pixels or more; leave the flag out");
  }
  if (augments || data.input == kCifarShape)
    options.settings.push_back({"augment", augments ? "1" : "0"});
  return options;
}

}  // namespace rowhouse
