#include "models/export/plain_family.h"

#include <fmt/format.h>

#include "models/export/checked_file.h"
#include "models/export/logit_model.h"
#include "models/export/safetensors.h"
#include "models/export/staged_model.h"

namespace rowhouse {
namespace {

SafetensorsHeader HeaderOf(std::span<const TableSpec> tables) {
  SafetensorsHeader header;
  for (const TableSpec& table : tables) {
    header.Add(table.name, "F32", fmt::format("{},{}", table.rows, table.width),
               table.rows * table.width * sizeof(float));
  }
  return header;
}

class PlainSink final : public ModelSink {
 public:
  PlainSink(const ModelFamily& family, const ModelSpec& spec, const Path& folder)
      : tables_(family.Build(spec)->Tables()), staged_(SystemDisk(), folder, spec.names) {
    manifest_.Set("/network/kind", *FindSetting(spec.settings, "network"));
    Settings saved = spec.shape.ToSettings();
    for (const Setting& setting : spec.settings) {
      if (IsListed(setting.name, family.settings())) saved.push_back(setting);
    }
    manifest_.Set("/network/settings", saved);
    staged_.AppendBytes(HeaderOf(tables_).Serialize());
  }

  void Append(size_t table, const TableView& view) override {
    staged_.AppendView(view, tables_[table].width, tables_[table].name);
  }

  void Publish() override {
    SetFiles(manifest_, staged_.weights(), staged_.names());
    staged_.Publish(manifest_.Serialize());
  }

 private:
  std::vector<TableSpec> tables_;
  StagedModel staged_;
  JsonFile manifest_{kFirstModelFormat};
};

class PlainModel final : public LogitModel {
 public:
  PlainModel(const PlainFamily& family, const Path& folder) : family_(family) {
    const Path manifest = folder / kManifestFile;
    const JsonFile json(kModelFormat, manifest);
    spec_.settings = json.Texts("/network/settings");
    spec_.settings.insert(spec_.settings.begin(), {"network", json.Text("/network/kind")});
    spec_.shape = DataShape::FromSettings(spec_.settings);
    const std::vector<TableSpec> tables = family.Build(spec_)->Tables();
    CheckedFile file(folder / kWeightsFile, ReadDigest(json, manifest, kWeightsFile));
    file.ExpectTensors(HeaderOf(tables).Serialize(), family.SavedBytes(spec_));
    for (const TableSpec& table : tables)
      weights_.push_back(file.ReadTensor(table.name, table.rows * table.width));
    file.CheckHash();
    for (const Floats& table : weights_) views_.push_back({.dense = table});
    if (const std::optional<NameFiles> files = ReadNameFiles(json, manifest))
      names_ = ReadNames(folder, *files, spec_.shape.words, spec_.shape.tags);
  }

  DataShape shape() const override { return spec_.shape; }
  const TextNames* names() const override { return names_ ? &*names_ : nullptr; }

  Description Describe() const override {
    Description description;
    for (const auto& [name, value] : spec_.settings) description.emplace_back(name, value);
    description.emplace_back("bytes", family_.SavedBytes(spec_));
    return description;
  }

  Settings settings() const override {
    Settings own = spec_.settings;
    std::erase_if(own, [&](const Setting& setting) {
      return setting.name != "network" && !IsListed(setting.name, family_.settings());
    });
    return own;
  }

  std::vector<TableValues> WeightsFor(const ModelSpec& /*spec*/) const override {
    return CopiesOf(family_.Build(spec_)->Tables(), views_);
  }

 private:
  Floats Logits(std::span<const Example> batch) const override {
    return family_.Logits(views_, batch);
  }

  const PlainFamily& family_;
  ModelSpec spec_;
  std::vector<Floats> weights_;
  std::vector<TableView> views_;
  std::optional<TextNames> names_;
};

}  // namespace

uint64_t PlainFamily::SavedBytes(const ModelSpec& spec) const {
  return HeaderOf(Build(spec)->Tables()).FileBytes();
}

std::unique_ptr<ModelSink> PlainFamily::NewSink(const ModelSpec& spec, const Path& folder) const {
  return std::make_unique<PlainSink>(*this, spec, folder);
}

std::unique_ptr<SavedModel> PlainFamily::Open(const Path& folder) const {
  return std::make_unique<PlainModel>(*this, folder);
}

}  // namespace rowhouse
