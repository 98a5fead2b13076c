// model.json: what a saved model is, and what its other files must hold.
#ifndef MODELS_EXPORT_MANIFEST_H_
#define MODELS_EXPORT_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/nn/config.h"
#include "models/tagspace/config.h"
#include "models/text/tokenizer.h"
#include "ps/base/disk.h"

namespace rowhouse {

inline constexpr std::string_view kManifestFile = "model.json";
inline constexpr std::string_view kWeightsFile = "weights.safetensors";
inline constexpr std::string_view kWordsFile = "words.txt";
inline constexpr std::string_view kTagsFile = "tags.txt";

std::string_view EncoderName(Encoder encoder);

inline bool HasNgrams(const TagSpaceConfig& config) {
  return config.encoder == Encoder::kBag && config.ngrams > 1;
}

struct FileDigest {
  uint64_t bytes = 0;
  uint64_t hash = 0;  // HashBytes
};

// That of a model of text.
struct Manifest {
  struct Names {
    TokenizerKind tokenizer = TokenizerKind::kUnicode;
    FileDigest words{};
    FileDigest tags{};
  };

  // Only the encoder and its sizes are saved.
  TagSpaceConfig config{};
  FileDigest weights{};
  std::optional<Names> names{};
  // The n-grams that have a row.
  uint32_t ngram_rows = 0;

  std::string Serialize() const;

  // Throws InputError, also for a net's. The config that it returns is valid.
  static Manifest Read(const Path& file);
};

struct NetManifest {
  NetConfig config{};
  FileDigest weights{};

  std::string Serialize() const;

  // As Manifest::Read, but nothing if the kind of network is no net's.
  static std::optional<NetManifest> Read(const Path& file);
};

std::string_view ValueName(InputShape::Value value);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MANIFEST_H_
