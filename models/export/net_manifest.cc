#include "models/export/net_manifest.h"

#include <optional>

#include "models/nn/architecture.h"
#include "ps/base/fail.h"

namespace rowhouse {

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
  const std::optional<NetKind> kind = NetNamed(json.Text("/network/kind"));
  if (!kind) FailUnknown(file, "/network/kind", json.Text("/network/kind"));
  NetConfig config{.kind = *kind};
  InputShape& input = config.input;
  for (const auto value : {InputShape::Value::kPixel, InputShape::Value::kCifar}) {
    if (json.Text("/network/input") == ValueName(value)) input.value = value;
  }
  ExpectText(json, file, "/network/input", ValueName(input.value));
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
