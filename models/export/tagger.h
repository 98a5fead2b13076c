// Public. Tags text with a saved model, as `rowhouse predict` does.
#ifndef MODELS_EXPORT_TAGGER_H_
#define MODELS_EXPORT_TAGGER_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/error.h"

namespace rowhouse {

// Any number of threads may use one Tagger at once. Copies share the model, which lasts as long as
// any of them. A call that throws leaves the Tagger as it was.
class Tagger {
 public:
  struct Prediction {
    std::string tag;
    // The cosine of the text with the tag, from -1 to 1.
    float score = 0;
  };

  // Reads a model_dir's current model, or the one in an epoch's folder. Throws InputError if it is
  // missing, damaged or of a newer format, or was trained on ids without names.
  explicit Tagger(const std::filesystem::path& path);

  // Up to `k` tags that score at least `threshold`, best first. There are none if the model knows
  // no word of the text, which is UTF-8, and recognises none by its subwords.
  std::vector<Prediction> Tag(std::string_view text, size_t k = 1, float threshold = -1) const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TAGGER_H_
