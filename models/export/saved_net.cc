#include "models/export/saved_net.h"

#include <glog/logging.h>

#include <string>

#include "models/export/checked_file.h"
#include "models/export/manifest.h"
#include "models/export/model_writer.h"
#include "models/export/safetensors.h"
#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

Net NetOf(const NetConfig& config) { return {config, Optimizer(), /*seed=*/0}; }

// The tensors are the tables, as they are.
SafetensorsHeader ListingOf(const Net& net) {
  SafetensorsHeader listing;
  for (const LayerTable& table : TablesOf(net.layers())) {
    listing.Add(table.name(), "F32",
                table.role == TableRole::kWeights
                    ? fmt::format("{},{}", table.rows(), table.width())
                    : std::to_string(table.width()),
                table.rows() * table.width() * sizeof(float));
  }
  return listing;
}

NetManifest ReadManifest(const Path& file) {
  if (const std::optional<NetManifest> manifest = NetManifest::Read(file)) return *manifest;
  Manifest::Read(file);  // for its word on a kind that is not known
  Fail<InputError>(
      "{}: the network tagspace takes text, not numbers; give a model that was trained with "
      "--data_dir",
      file.string());
}

}  // namespace

uint64_t WeightsBytes(const NetConfig& config) {
  const SafetensorsHeader listing = ListingOf(NetOf(config));
  return listing.Serialize().size() + listing.data_bytes();
}

void SaveNet(Disk& disk, const Path& folder, const NetConfig& config,
             std::span<const TableView> tables) {
  CHECK_EQ(config.filters, NetConfig().filters);
  const Net net = NetOf(config);
  CHECK_EQ(tables.size(), net.Tables().size());
  for (size_t table = 0; table < tables.size(); ++table) {
    const TableSpec& spec = net.Tables()[table];
    CHECK_EQ(tables[table].dense.size(), spec.rows * spec.width);
    CheckWeightsFinite(tables[table].dense, spec.name, folder);
  }
  Staged staged(disk, folder);
  MakeStagedFolder(disk, staged);
  const std::unique_ptr<FileWriter> file = disk.Create(staged.path() / kWeightsFile);
  Hasher hasher;
  const auto append = [&](std::string_view bytes) {
    ThrowIfInterrupted();
    hasher.Add(bytes);
    file->Append(bytes);
  };
  append(ListingOf(net).Serialize());
  for (const TableView& table : tables) append(AsBytes(table.dense));
  file->Close();
  const NetManifest manifest{config, {WeightsBytes(config), hasher.Value()}};
  WriteFile(disk, staged.path() / kManifestFile, manifest.Serialize());
  staged.Publish();
}

bool IsNet(const Path& folder) { return NetManifest::Read(folder / kManifestFile).has_value(); }

SavedNet::SavedNet(const Path& folder) : SavedNet(folder, ReadManifest(folder / kManifestFile)) {}

SavedNet::SavedNet(const Path& folder, const NetManifest& manifest) : net_(NetOf(manifest.config)) {
  CheckedFile file(folder / kWeightsFile, manifest.weights);
  file.ExpectTensors(ListingOf(net_).Serialize(), WeightsBytes(config()));
  for (const TableSpec& spec : net_.Tables()) {
    tables_.push_back(file.ReadTensor(spec.name, spec.rows * spec.width));
  }
  file.CheckHash();
  for (const Floats& table : tables_) views_.push_back({.dense = table});
}

}  // namespace rowhouse
