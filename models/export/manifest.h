// TagSpace's model.json: what the saved model is, and what its other files must hold.
#ifndef MODELS_EXPORT_MANIFEST_H_
#define MODELS_EXPORT_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/calibration.h"
#include "models/export/model_files.h"
#include "models/tagspace/config.h"
#include "models/text/subwords.h"
#include "ps/base/disk.h"

namespace rowhouse {

// As settings and files spell them.
std::string_view EncoderName(Encoder encoder);
std::string_view LossName(Loss loss);
std::optional<Loss> LossNamed(std::string_view name);

struct Manifest {
  // Only the encoder, its features, its sizes and the kind of loss are saved.
  TagSpaceConfig config{};
  FileDigest weights{};
  std::optional<NameFiles> names{};
  // The n-grams that have a row.
  uint32_t ngram_rows = 0;
  SubwordLengths subwords{};
  std::optional<Calibration> calibration{};
  // Unless it is 0, the weights are quantised, and take this many bytes (see quantized.h).
  uint64_t quantized_bytes = 0;

  std::string Serialize() const;

  // Throws InputError, also for a net's. The config that it returns is valid.
  static Manifest Read(const Path& file);
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MANIFEST_H_
