// A click model's folder, which docs/model-format.md describes.
#ifndef MODELS_CLICK_CLICK_FILES_H_
#define MODELS_CLICK_CLICK_FILES_H_

#include <memory>
#include <vector>

#include "models/click/click_model.h"
#include "models/family.h"

namespace rowhouse {

struct ClickWeights {
  ClickConfig config{};
  // Of the rows of the last table. They ascend.
  std::vector<Key> keys{};
  std::vector<Floats> tables{};
};

// "network", and those of its settings that size the tables.
Settings ShapingSettings(const ClickConfig& config);

uint64_t ClickFileBytes(const ClickModel& model, uint64_t keys);
std::unique_ptr<ModelSink> NewClickSink(const ClickConfig& config, const Path& folder);

// Throws InputError unless the folder is whole.
ClickWeights ReadClickWeights(const Path& folder);

}  // namespace rowhouse

#endif  // MODELS_CLICK_CLICK_FILES_H_
