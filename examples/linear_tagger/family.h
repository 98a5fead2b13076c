// What makes LinearTagger a network that every command knows.
#ifndef EXAMPLES_LINEAR_TAGGER_FAMILY_H_
#define EXAMPLES_LINEAR_TAGGER_FAMILY_H_

#include "examples/linear_tagger/model.h"
#include "models/export/plain_family.h"

namespace rowhouse {

class LinearTaggers final : public PlainFamily {
 public:
  std::vector<std::string_view> networks() const override { return {"linear"}; }
  InputKind input() const override { return InputKind::kText; }

  std::unique_ptr<Model> Build(const ModelSpec& spec) const override {
    return std::make_unique<LinearTagger>(spec.shape.words, spec.shape.tags, spec.optimizer);
  }

  Floats Logits(std::span<const TableView> tables, std::span<const Example> batch) const override {
    const std::span<const float> weights = tables[LinearTagger::kWeights].dense;
    const std::span<const float> bias = tables[LinearTagger::kBias].dense;
    Floats logits;
    for (const Example& example : batch) {
      const std::span own(logits.insert(logits.end(), bias.begin(), bias.end()), bias.size());
      for (const size_t word : example.words) {
        for (size_t tag = 0; tag < own.size(); ++tag) own[tag] += weights[word * own.size() + tag];
      }
    }
    return logits;
  }
};

inline const ModelFamily& LinearTaggerFamily() {
  static const LinearTaggers family;
  return family;
}

}  // namespace rowhouse

#endif  // EXAMPLES_LINEAR_TAGGER_FAMILY_H_
