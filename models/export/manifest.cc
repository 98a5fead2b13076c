#include "models/export/manifest.h"

#include <array>
#include <charconv>
#include <utility>

#include "models/export/json_file.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr JsonFormat kFormat{"rowhouse-model", 1};

// What this version can compute.
constexpr std::array<std::pair<const char*, std::string_view>, 2> kKinds{{
    {"/network/kind", "tagspace"},
    {"/network/encoder", "conv"},
}};

constexpr std::array<std::pair<const char*, uint32_t TagSpaceConfig::*>, 5> kSizes{{
    {"/network/words", &TagSpaceConfig::words},
    {"/network/tags", &TagSpaceConfig::tags},
    {"/network/emb_dim", &TagSpaceConfig::emb_dim},
    {"/network/hid_dim", &TagSpaceConfig::hid_dim},
    {"/network/win_size", &TagSpaceConfig::win_size},
}};

[[noreturn]] void FailUnknown(const Path& file, std::string_view field, std::string_view value) {
  Fail<InputError>("{}: {} is {}, which is not known here; update Rowhouse", file.string(), field,
                   Quote(value));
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

TagSpaceConfig ReadNetwork(const JsonFile& json, const Path& file) {
  for (const auto& [field, kind] : kKinds) {
    if (json.Text(field) != kind) FailUnknown(file, field, json.Text(field));
  }
  TagSpaceConfig config;
  for (const auto& [field, size] : kSizes) config.*size = json.Number(field);
  try {
    config.Validate();
  } catch (const InputError&) {
    FailDamaged(file, "/network has sizes that no model can have");
  }
  return config;
}

}  // namespace

std::string Manifest::Serialize() const {
  JsonFile json(kFormat);
  for (const auto& [field, kind] : kKinds) json.Set(field, kind);
  for (const auto& [field, size] : kSizes) json.Set(field, config.*size);
  if (names) json.Set("/tokenizer/kind", TokenizerName(names->tokenizer));
  SetDigest(json, kWeightsFile, weights);
  if (names) {
    SetDigest(json, kWordsFile, names->words);
    SetDigest(json, kTagsFile, names->tags);
  }
  return json.Serialize();
}

Manifest Manifest::Read(const Path& file) {
  const JsonFile json(kFormat, file);
  Manifest manifest{ReadNetwork(json, file), ReadDigest(json, file, kWeightsFile)};
  // Either is a sign of names, so that damage to one of them cannot pass for a model without.
  if (json.Has("/tokenizer") || json.Has(fmt::format("/files/{}", kWordsFile))) {
    const std::string name = json.Text("/tokenizer/kind");
    const std::optional<TokenizerKind> tokenizer = TokenizerNamed(name);
    if (!tokenizer) FailUnknown(file, "/tokenizer/kind", name);
    manifest.names = {*tokenizer, ReadDigest(json, file, kWordsFile),
                      ReadDigest(json, file, kTagsFile)};
  }
  return manifest;
}

}  // namespace rowhouse
