// model.json: what a saved model is, and what its other files must hold.
#ifndef MODELS_EXPORT_MANIFEST_H_
#define MODELS_EXPORT_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/calibration.h"
#include "models/export/json_file.h"
#include "models/nn/config.h"
#include "models/tagspace/config.h"
#include "models/text/subwords.h"
#include "models/text/tokenizer.h"
#include "ps/base/disk.h"

namespace rowhouse {

inline constexpr std::string_view kManifestFile = "model.json";
inline constexpr std::string_view kWeightsFile = "weights.safetensors";
inline constexpr std::string_view kWordsFile = "words.txt";
inline constexpr std::string_view kTagsFile = "tags.txt";

// As settings and files spell them.
std::string_view EncoderName(Encoder encoder);
std::string_view LossName(Loss loss);
std::optional<Loss> LossNamed(std::string_view name);

struct FileDigest {
  uint64_t bytes = 0;
  uint64_t hash = 0;  // HashBytes
};

struct NameFiles {
  TokenizerKind tokenizer = TokenizerKind::kUnicode;
  FileDigest words{};
  FileDigest tags{};
};

// What the manifests of all families have in common. Reading throws InputError.
// A model is written in the oldest version that can hold it, so that older programs can open it
// too.
inline constexpr JsonFormat kModelFormat{"rowhouse-model", 2};
inline constexpr JsonFormat kFirstModelFormat{kModelFormat.name, 1};
std::string ReadNetworkName(const Path& file);
void SetFiles(JsonFile& json, const FileDigest& weights, const std::optional<NameFiles>& names);
void SetDigest(JsonFile& json, std::string_view name, const FileDigest& digest);
FileDigest ReadDigest(const JsonFile& json, const Path& file, std::string_view name);
std::optional<NameFiles> ReadNameFiles(const JsonFile& json, const Path& file);
[[noreturn]] void FailUnknown(const Path& file, std::string_view field, std::string_view value);

// That of TagSpace.
struct Manifest {
  // Only the encoder, its features, its sizes and the kind of loss are saved.
  TagSpaceConfig config{};
  FileDigest weights{};
  std::optional<NameFiles> names{};
  // The n-grams that have a row.
  uint32_t ngram_rows = 0;
  SubwordLengths subwords{};
  std::optional<Calibration> calibration{};
  // Unless it is 0, the weights are quantised, and take so many bytes (see quantized.h).
  uint64_t quantized_bytes = 0;

  std::string Serialize() const;

  // Throws InputError, also for a net's. The config that it returns is valid.
  static Manifest Read(const Path& file);
};

struct NetManifest {
  NetConfig config{};
  FileDigest weights{};

  std::string Serialize() const;

  static NetManifest Read(const Path& file);
};

std::string_view ValueName(InputShape::Value value);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MANIFEST_H_
