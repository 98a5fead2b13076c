#include "models/export/model_files.h"

#include <charconv>

#include "ps/base/fail.h"

namespace rowhouse {

void FailUnknown(const Path& file, std::string_view field, std::string_view value) {
  Fail<InputError>("{}: {} is {}, which is not known here; update Rowhouse", file.string(), field,
                   Quote(value));
}

void FailSizes(const Path& file) { FailDamaged(file, "/network has sizes that no model can have"); }

void ExpectText(const JsonFile& json, const Path& file, const char* field, std::string_view known) {
  if (json.Text(field) != known) FailUnknown(file, field, json.Text(field));
}

// A hash is a string, as many JSON readers round 64-bit numbers.
void SetDigest(JsonFile& json, std::string_view name, const FileDigest& digest) {
  json.Set(fmt::format("/files/{}/bytes", name), digest.bytes);
  json.Set(fmt::format("/files/{}/xxh3_64", name), fmt::format("{:016x}", digest.hash));
}

FileDigest ReadDigest(const JsonFile& json, const Path& file, std::string_view name) {
  FileDigest digest{.bytes = json.Number(fmt::format("/files/{}/bytes", name), UINT64_MAX)};
  const std::string field = fmt::format("/files/{}/xxh3_64", name);
  const std::string hash = json.Text(field);
  const char* const end = hash.data() + hash.size();
  if (hash.size() != 16 || std::from_chars(hash.data(), end, digest.hash, 16).ptr != end) {
    FailDamaged(file, field + " is not 16 hexadecimal digits");
  }
  return digest;
}

std::string ReadNetworkName(const Path& file) {
  return JsonFile(kModelFormat, file).Text("/network/kind");
}

void SetFiles(JsonFile& json, const FileDigest& weights, const std::optional<NameFiles>& names) {
  if (names) json.Set("/tokenizer/kind", TokenizerName(names->tokenizer));
  SetDigest(json, kWeightsFile, weights);
  if (names) {
    SetDigest(json, kWordsFile, names->words);
    SetDigest(json, kTagsFile, names->tags);
  }
}

std::optional<NameFiles> ReadNameFiles(const JsonFile& json, const Path& file) {
  // Either field means that there are names, so losing one is reported as damage.
  if (!json.Has("/tokenizer") && !json.Has(fmt::format("/files/{}", kWordsFile)))
    return std::nullopt;
  const std::string name = json.Text("/tokenizer/kind");
  const std::optional<TokenizerKind> tokenizer = TokenizerNamed(name);
  if (!tokenizer) FailUnknown(file, "/tokenizer/kind", name);
  return NameFiles{*tokenizer, ReadDigest(json, file, kWordsFile),
                   ReadDigest(json, file, kTagsFile)};
}

}  // namespace rowhouse
