// What the saved models of all families share: the names of their files, and the fields of
// model.json that describe those files.
#ifndef MODELS_EXPORT_MODEL_FILES_H_
#define MODELS_EXPORT_MODEL_FILES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/export/json_file.h"
#include "models/text/tokenizer.h"
#include "ps/base/disk.h"

namespace rowhouse {

inline constexpr std::string_view kManifestFile = "model.json";
inline constexpr std::string_view kWeightsFile = "weights.safetensors";
inline constexpr std::string_view kWordsFile = "words.txt";
inline constexpr std::string_view kTagsFile = "tags.txt";

// A model is written in the oldest version that can hold it, so that older programs can open it.
inline constexpr JsonFormat kModelFormat{"rowhouse-model", 2};
inline constexpr JsonFormat kFirstModelFormat{kModelFormat.name, 1};

struct FileDigest {
  uint64_t bytes = 0;
  uint64_t hash = 0;  // HashBytes
};

struct NameFiles {
  TokenizerKind tokenizer = TokenizerKind::kUnicode;
  FileDigest words{};
  FileDigest tags{};
};

void SetDigest(JsonFile& json, std::string_view name, const FileDigest& digest);
// The digests of the weights and of any names, and the tokeniser.
void SetFiles(JsonFile& json, const FileDigest& weights, const std::optional<NameFiles>& names);

// Below, `file` is the path of model.json, which the InputError for a wrong field names.
std::string ReadNetworkName(const Path& file);
FileDigest ReadDigest(const JsonFile& json, const Path& file, std::string_view name);
// Nothing for a model that knows only ids.
std::optional<NameFiles> ReadNameFiles(const JsonFile& json, const Path& file);
// Throws as FailUnknown does, unless the field has the `known` value.
void ExpectText(const JsonFile& json, const Path& file, const char* field, std::string_view known);

// For a value that a later release may have written.
[[noreturn]] void FailUnknown(const Path& file, std::string_view field, std::string_view value);
// For a network whose sizes are impossible.
[[noreturn]] void FailSizes(const Path& file);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MODEL_FILES_H_
