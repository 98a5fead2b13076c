#include "models/export/saved_net.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <string>

#include "models/export/checked_file.h"
#include "models/export/net_manifest.h"
#include "models/export/safetensors.h"
#include "models/export/staged_model.h"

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

class NetSink final : public ModelSink {
 public:
  NetSink(Disk& disk, const Path& folder, const NetConfig& config)
      : net_(NetOf(config)), staged_(disk, folder, /*names=*/nullptr) {
    CHECK_EQ(config.filters, NetConfig().filters);
    staged_.AppendBytes(ListingOf(net_).Serialize());
  }

  void Append(size_t table, const TableView& view) override {
    staged_.AppendValues(view.dense, net_.Tables().at(table).name);
  }

  void Publish() override {
    CHECK_EQ(staged_.weights().bytes, WeightsBytes(net_.config()));
    staged_.Publish(NetManifest{net_.config(), staged_.weights()}.Serialize());
  }

 private:
  Net net_;
  StagedModel staged_;
};

}  // namespace

uint64_t WeightsBytes(const NetConfig& config) { return ListingOf(NetOf(config)).FileBytes(); }

std::unique_ptr<ModelSink> NewNetSink(Disk& disk, const Path& folder, const NetConfig& config) {
  return std::make_unique<NetSink>(disk, folder, config);
}

SavedNet::SavedNet(const Path& folder)
    : SavedNet(folder, NetManifest::Read(folder / kManifestFile)) {}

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
