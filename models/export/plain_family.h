#ifndef MODELS_EXPORT_PLAIN_FAMILY_H_
#define MODELS_EXPORT_PLAIN_FAMILY_H_

#include "models/family.h"
#include "ps/base/floats.h"

namespace rowhouse {

// A family whose saved model is its tables as they are, none of them hashed, and which gives each
// tag a logit. That is all it takes to be trained, saved, scored, asked and inspected.
class PlainFamily : public ModelFamily {
 public:
  // For each example, one for each tag. Each table is whole, in the `dense` of its view.
  virtual Floats Logits(std::span<const TableView> tables,
                        std::span<const Example> batch) const = 0;

  uint64_t SavedBytes(const ModelSpec& spec) const final;
  std::unique_ptr<ModelSink> NewSink(const ModelSpec& spec, const Path& folder) const final;
  std::unique_ptr<SavedModel> Open(const Path& folder) const final;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_PLAIN_FAMILY_H_
