// model.json: what a saved model is, and what its other files must hold.
#ifndef MODELS_EXPORT_MANIFEST_H_
#define MODELS_EXPORT_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/tagspace/config.h"
#include "models/text/tokenizer.h"
#include "ps/base/disk.h"

namespace rowhouse {

inline constexpr std::string_view kManifestFile = "model.json";
inline constexpr std::string_view kWeightsFile = "weights.safetensors";
inline constexpr std::string_view kWordsFile = "words.txt";
inline constexpr std::string_view kTagsFile = "tags.txt";

struct FileDigest {
  uint64_t bytes = 0;
  uint64_t hash = 0;  // HashBytes
};

struct Manifest {
  struct Names {
    TokenizerKind tokenizer = TokenizerKind::kUnicode;
    FileDigest words{};
    FileDigest tags{};
  };

  // Only the sizes are saved.
  TagSpaceConfig config{};
  FileDigest weights{};
  std::optional<Names> names{};

  std::string Serialize() const;

  // Throws InputError. The config that it returns is valid.
  static Manifest Read(const Path& file);
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MANIFEST_H_
