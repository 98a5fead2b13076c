#include "models/export/manifest.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "models/export/json_file.h"
#include "models/nn/architecture.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr std::string_view kKind = "tagspace";
// The hash that ForEachNgram computes.
constexpr std::string_view kNgramHash = "polynomial64";

// The weights that IdfOf computes.
constexpr std::string_view kIdf = "idf_by_rank";
// In the order of Loss.
constexpr auto kLossNames = std::to_array<std::string_view>(
    {"hardest", "warp", "softmax", "squared_hinge", "logistic", "multinomial"});

using Size = std::pair<const char*, uint32_t TagSpaceConfig::*>;

std::vector<Size> SizesOf(Encoder encoder) {
  std::vector<Size> sizes = {{"/network/words", &TagSpaceConfig::words},
                             {"/network/tags", &TagSpaceConfig::tags},
                             {"/network/emb_dim", &TagSpaceConfig::emb_dim}};
  if (encoder == Encoder::kBag) {
    sizes.emplace_back("/network/ngrams", &TagSpaceConfig::ngrams);
  } else {
    sizes.emplace_back("/network/hid_dim", &TagSpaceConfig::hid_dim);
    sizes.emplace_back("/network/win_size", &TagSpaceConfig::win_size);
  }
  return sizes;
}

void Expect(const JsonFile& json, const Path& file, const char* field, std::string_view known) {
  if (json.Text(field) != known) FailUnknown(file, field, json.Text(field));
}

std::optional<NetKind> ReadNetKind(const JsonFile& json) {
  const std::vector<std::string_view> names = NetNames();
  const auto found = std::ranges::find(names, json.Text("/network/kind"));
  if (found == names.end()) return std::nullopt;
  return static_cast<NetKind>(found - names.begin());
}

[[noreturn]] void FailSizes(const Path& file) {
  FailDamaged(file, "/network has sizes that no model can have");
}

TagSpaceConfig ReadNetwork(const JsonFile& json, const Path& file) {
  if (const std::optional<NetKind> kind = ReadNetKind(json)) {
    Fail<InputError>(
        "{}: the network {} takes numbers, not text; give a model that was trained on text",
        file.string(), NetName(*kind));
  }
  Expect(json, file, "/network/kind", kKind);
  TagSpaceConfig config;
  if (json.Text("/network/encoder") == EncoderName(Encoder::kBag)) config.encoder = Encoder::kBag;
  Expect(json, file, "/network/encoder", EncoderName(config.encoder));
  for (const auto& [field, size] : SizesOf(config.encoder)) config.*size = json.Number(field);
  if (json.Has("/network/loss")) {
    config.loss = LossNamed(json.Text("/network/loss")).value_or(Loss::kHardest);
    Expect(json, file, "/network/loss", LossName(config.loss));
  }
  config.idf = json.Has("/network/word_weights");
  if (config.idf) Expect(json, file, "/network/word_weights", kIdf);
  if (json.Has("/network/subwords")) config.subword_rows = json.Number("/network/subword_rows");
  try {
    config.Validate();
  } catch (const InputError&) {
    FailSizes(file);
  }
  return config;
}

}  // namespace

void FailUnknown(const Path& file, std::string_view field, std::string_view value) {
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

std::string ReadNetworkName(const Path& file) {
  return JsonFile(kModelFormat, file).Text("/network/kind");
}

std::string_view EncoderName(Encoder encoder) { return encoder == Encoder::kBag ? "bag" : "conv"; }

std::string_view LossName(Loss loss) { return kLossNames.at(static_cast<size_t>(loss)); }

std::optional<Loss> LossNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kLossNames, name);
  if (found == kLossNames.end()) return std::nullopt;
  return static_cast<Loss>(found - kLossNames.begin());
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
  // Either is a sign of names, so that damage to one of them cannot pass for a model without.
  if (!json.Has("/tokenizer") && !json.Has(fmt::format("/files/{}", kWordsFile)))
    return std::nullopt;
  const std::string name = json.Text("/tokenizer/kind");
  const std::optional<TokenizerKind> tokenizer = TokenizerNamed(name);
  if (!tokenizer) FailUnknown(file, "/tokenizer/kind", name);
  return NameFiles{*tokenizer, ReadDigest(json, file, kWordsFile),
                   ReadDigest(json, file, kTagsFile)};
}

std::string Manifest::Serialize() const {
  JsonFile json(config.is_weighted() || quantized_bytes != 0 ? kModelFormat : kFirstModelFormat);
  json.Set("/network/kind", kKind);
  json.Set("/network/encoder", EncoderName(config.encoder));
  for (const auto& [field, size] : SizesOf(config.encoder)) json.Set(field, config.*size);
  if (config.has_ngrams()) {
    json.Set("/network/ngram_hash", kNgramHash);
    json.Set("/network/ngram_rows", ngram_rows);
  }
  if (config.loss != Loss::kHardest) json.Set("/network/loss", LossName(config.loss));
  if (config.idf) json.Set("/network/word_weights", kIdf);
  if (config.subword_rows > 0) {
    json.Set("/network/subwords", subwords.ToString());
    json.Set("/network/subword_rows", config.subword_rows);
  }
  if (quantized_bytes != 0) json.Set("/network/quantized_bytes", quantized_bytes);
  if (calibration) json.Set("/calibration", calibration->ToString());
  SetFiles(json, weights, names);
  return json.Serialize();
}

Manifest Manifest::Read(const Path& file) {
  const JsonFile json(kModelFormat, file);
  Manifest manifest{ReadNetwork(json, file), ReadDigest(json, file, kWeightsFile)};
  if (manifest.config.has_ngrams()) {
    Expect(json, file, "/network/ngram_hash", kNgramHash);
    manifest.ngram_rows = json.Number("/network/ngram_rows");
  }
  manifest.names = ReadNameFiles(json, file);
  if (manifest.config.subword_rows > 0) {
    manifest.subwords =
        SubwordLengths::Parse(json.Text("/network/subwords")).value_or(SubwordLengths());
    if (manifest.subwords.longest == 0 || !manifest.names) FailSizes(file);
  }
  if (json.Has("/network/quantized_bytes"))
    manifest.quantized_bytes = json.Number("/network/quantized_bytes", uint64_t{1} << 48);
  if (json.Has("/calibration")) {
    manifest.calibration = Calibration::Parse(json.Text("/calibration"));
    if (!manifest.calibration) FailDamaged(file, "/calibration is not its six numbers");
  }
  return manifest;
}

std::string_view ValueName(InputShape::Value value) {
  if (value == InputShape::Value::kCifar) return "cifar";
  return value == InputShape::Value::kPixel ? "pixel" : "float";
}

std::string NetManifest::Serialize() const {
  JsonFile json(kFirstModelFormat);
  json.Set("/network/kind", NetName(config.kind));
  json.Set("/network/input", ValueName(config.input.value));
  json.Set("/network/channels", config.input.channels);
  json.Set("/network/height", config.input.height);
  json.Set("/network/width", config.input.width);
  json.Set("/network/classes", config.classes);
  SetDigest(json, kWeightsFile, weights);
  return json.Serialize();
}

NetManifest NetManifest::Read(const Path& file) {
  const JsonFile json(kModelFormat, file);
  const std::optional<NetKind> kind = ReadNetKind(json);
  if (!kind) FailUnknown(file, "/network/kind", json.Text("/network/kind"));
  NetConfig config{.kind = *kind};
  InputShape& input = config.input;
  for (const auto value : {InputShape::Value::kPixel, InputShape::Value::kCifar}) {
    if (json.Text("/network/input") == ValueName(value)) input.value = value;
  }
  Expect(json, file, "/network/input", ValueName(input.value));
  input.channels = json.Number("/network/channels");
  input.height = json.Number("/network/height");
  input.width = json.Number("/network/width");
  config.classes = json.Number("/network/classes");
  try {
    LayersOf(config);
  } catch (const InputError&) {
    FailSizes(file);
  }
  return NetManifest{config, ReadDigest(json, file, kWeightsFile)};
}

}  // namespace rowhouse
