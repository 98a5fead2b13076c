// The inference model of a net (docs/model-format.md): writing one, and one in memory.
#ifndef MODELS_EXPORT_SAVED_NET_H_
#define MODELS_EXPORT_SAVED_NET_H_

#include <cstdint>
#include <span>
#include <vector>

#include "models/family.h"
#include "models/nn/net.h"
#include "ps/base/disk.h"
#include "ps/base/floats.h"
#include "ps/table/view.h"

namespace rowhouse {

struct NetManifest;

// The size of a net's weights.safetensors.
uint64_t WeightsBytes(const NetConfig& config);

std::unique_ptr<ModelSink> NewNetSink(Disk& disk, const Path& folder, const NetConfig& config);

// Immutable, and so safe to share between threads.
class SavedNet {
 public:
  // Reads and verifies the model in an epoch's folder (see ResolveModel). Throws InputError if a
  // file is missing, damaged, foreign or of a newer format, or if the model is no net.
  explicit SavedNet(const Path& folder);
  SavedNet(const SavedNet&) = delete;
  SavedNet& operator=(const SavedNet&) = delete;

  const Net& net() const { return net_; }
  const NetConfig& config() const { return net_.config(); }
  std::span<const TableView> tables() const { return views_; }

  Floats Logits(std::span<const Example> batch) const { return net_.Logits(views_, batch); }

 private:
  SavedNet(const Path& folder, const NetManifest& manifest);

  Net net_;
  std::vector<Floats> tables_;
  std::vector<TableView> views_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_SAVED_NET_H_
