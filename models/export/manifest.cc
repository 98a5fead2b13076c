#include "models/export/manifest.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "models/nn/config.h"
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

TagSpaceConfig ReadNetwork(const JsonFile& json, const Path& file) {
  if (const std::optional<NetKind> kind = NetNamed(json.Text("/network/kind"))) {
    Fail<InputError>(
        "{}: the network {} takes numbers, not text; give a model that was trained on text",
        file.string(), NetName(*kind));
  }
  ExpectText(json, file, "/network/kind", kKind);
  TagSpaceConfig config;
  if (json.Text("/network/encoder") == EncoderName(Encoder::kBag)) config.encoder = Encoder::kBag;
  ExpectText(json, file, "/network/encoder", EncoderName(config.encoder));
  for (const auto& [field, size] : SizesOf(config.encoder)) config.*size = json.Number(field);
  if (json.Has("/network/loss")) {
    config.loss = LossNamed(json.Text("/network/loss")).value_or(Loss::kHardest);
    ExpectText(json, file, "/network/loss", LossName(config.loss));
  }
  config.idf = json.Has("/network/word_weights");
  if (config.idf) ExpectText(json, file, "/network/word_weights", kIdf);
  if (json.Has("/network/subwords")) config.subword_rows = json.Number("/network/subword_rows");
  try {
    config.Validate();
  } catch (const InputError&) {
    FailSizes(file);
  }
  return config;
}

}  // namespace

std::string_view EncoderName(Encoder encoder) { return encoder == Encoder::kBag ? "bag" : "conv"; }

std::string_view LossName(Loss loss) { return kLossNames.at(static_cast<size_t>(loss)); }

std::optional<Loss> LossNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kLossNames, name);
  if (found == kLossNames.end()) return std::nullopt;
  return static_cast<Loss>(found - kLossNames.begin());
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
    ExpectText(json, file, "/network/ngram_hash", kNgramHash);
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

}  // namespace rowhouse
