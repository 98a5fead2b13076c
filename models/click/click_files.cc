#include "models/click/click_files.h"

#include <fmt/format.h>

#include "models/export/checked_file.h"
#include "models/export/safetensors.h"
#include "models/export/staged_model.h"
#include "ps/base/bytes.h"

namespace rowhouse {
namespace {

constexpr std::string_view kColumnsFile = "columns.json";

uint64_t RowsOf(const TableSpec& table, uint64_t keys) {
  return IsHashed(table) ? keys : table.rows;
}

SafetensorsHeader HeaderOf(const ClickModel& model, uint64_t keys) {
  SafetensorsHeader header;
  header.Add("keys", "U64", std::to_string(keys), keys * sizeof(Key));
  for (const TableSpec& table : model.Tables()) {
    const uint64_t rows = RowsOf(table, keys);
    header.Add(table.name, "F32", fmt::format("{},{}", rows, table.width),
               rows * table.width * sizeof(float));
  }
  return header;
}

class ClickSink final : public ModelSink {
 public:
  ClickSink(const ClickConfig& config, const Path& folder)
      : model_(config, {}, 0), staged_(SystemDisk(), folder, nullptr) {}

  void AppendHashedKeys(std::span<const Key> keys, uint64_t total) override {
    keys_ = total;
    if (staged_.empty()) staged_.AppendBytes(HeaderOf(model_, keys_).Serialize());
    staged_.AppendBytes(AsBytes(keys));
  }

  void Append(size_t table, const TableView& view) override {
    staged_.AppendView(view, model_.Tables()[table].width, model_.Tables()[table].name);
  }

  void Publish() override {
    const ClickConfig& config = model_.config();
    JsonFile manifest(kFirstModelFormat);
    manifest.Set("/network/kind", ShapingSettings(config)[0].value);
    manifest.Set("/network/emb_dim", config.factors);
    manifest.Set("/network/hid_dim", config.hidden);
    manifest.Set("/network/keys", keys_);
    SetFiles(manifest, staged_.weights(), std::nullopt);
    SetDigest(manifest, kColumnsFile,
              staged_.AddFile(kColumnsFile, config.columns->ToJson() + '\n'));
    staged_.Publish(manifest.Serialize());
  }

 private:
  const ClickModel model_;
  StagedModel staged_;
  uint64_t keys_ = 0;
};

ClickColumns ReadColumns(const Path& path, const FileDigest& digest) {
  return ClickColumns::FromJson(ReadChecked(path, digest), path.native());
}

}  // namespace

Settings ShapingSettings(const ClickConfig& config) {
  Settings settings = {{"network", config.hidden > 0 ? "deepfm" : "fm"},
                       {"emb_dim", std::to_string(config.factors)}};
  if (config.hidden > 0) settings.push_back({"hid_dim", std::to_string(config.hidden)});
  return settings;
}

uint64_t ClickFileBytes(const ClickModel& model, uint64_t keys) {
  return HeaderOf(model, keys).FileBytes();
}

std::unique_ptr<ModelSink> NewClickSink(const ClickConfig& config, const Path& folder) {
  return std::make_unique<ClickSink>(config, folder);
}

ClickWeights ReadClickWeights(const Path& folder) {
  constexpr uint64_t kWidest = 1 << 16;
  const Path path = folder / kManifestFile;
  const JsonFile manifest(kModelFormat, path);
  ClickWeights weights{{std::make_shared<ClickColumns>(ReadColumns(
                            folder / kColumnsFile, ReadDigest(manifest, path, kColumnsFile))),
                        static_cast<uint32_t>(manifest.Number("/network/emb_dim", kWidest)),
                        static_cast<uint32_t>(manifest.Number("/network/hid_dim", kWidest))}};
  const ClickModel model(weights.config, {}, 0);
  const uint64_t keys = manifest.Number("/network/keys");
  CheckedFile file(folder / kWeightsFile, ReadDigest(manifest, path, kWeightsFile));
  file.ExpectTensors(HeaderOf(model, keys).Serialize(), ClickFileBytes(model, keys));
  weights.keys = file.Read<std::vector<Key>>(keys);
  for (const TableSpec& table : model.Tables())
    weights.tables.push_back(file.ReadTensor(table.name, RowsOf(table, keys) * table.width));
  file.CheckHash();
  return weights;
}

}  // namespace rowhouse
