#include "ps/snapshot/chain.h"

#include <fmt/format.h>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"

namespace rowhouse {

bool Chain::IsLong() const {
  constexpr size_t kMostLayers = 32;
  const std::vector<SavedLayer>& layers = lanes_[0].layers;
  uint64_t changes = 0;
  for (size_t i = 1; i < layers.size(); ++i) changes += layers[i].bytes;
  return layers.size() >= kMostLayers || (!layers.empty() && changes > layers[0].bytes);
}

void Chain::Clear(size_t lanes) {
  lanes_in_use_ = lanes;
  for (Lane& lane : lanes_) {
    lane.layers.clear();
    lane.next.reset();
  }
  folder_.files().Remove(folder_.staging_folder());
}

std::string Chain::LaneName(size_t lane) { return fmt::format("lane_{}", lane); }

Path Chain::MakeFolder(std::string_view name) const {
  folder_.files().MakeFolder(folder_.staging_folder());
  folder_.files().MakeFolder(folder_.staging_folder() / name);
  return folder_.staging_folder() / name;
}

void Chain::Add(const TableChunk& chunk) {
  for (size_t i = 0; i < lanes_in_use_; ++i) {
    Lane& lane = lanes_[i];
    if (!lane.next) lane.next.emplace(folder_.files(), MakeFolder(LaneName(i)), lane.layers.size());
    lane.next->Add(chunk);
  }
}

void Chain::Publish(Contents contents, std::span<const FrozenRows> frozen, size_t lane) {
  const Path staged = MakeFolder("snapshot");
  const uint64_t step = contents.label.step;
  Assemble(contents, frozen, lane, staged);
  folder_.Publish(staged, step);
}

void Chain::Export(Contents contents, std::span<const FrozenRows> frozen, size_t lane,
                   const Path& folder) {
  // An export may be the only copy for a long time, so it must not inherit a bad block.
  for (size_t i = 0; i < lanes_[lane].layers.size(); ++i) {
    try {
      for (SstReader layer(folder_.files(),
                           folder_.staging_folder() / LaneName(lane) / LayerFile(i));
           layer.Next();)
        continue;
    } catch (const DamageError& damage) {
      Fail("an earlier save's file is damaged; try again, which writes all rows afresh: {}",
           damage.what());
    }
  }
  Assemble(contents, frozen, lane, folder);
  for (const SavedColdRows& rows : contents.cold) {
    for (ColdChunkReader reader(contents, rows); reader.Next();) continue;
  }
}

void Chain::Assemble(Contents& contents, std::span<const FrozenRows> frozen, size_t lane,
                     const Path& folder) {
  for (auto& [layers, next] : lanes_) {
    if (next) layers.push_back(next->Finish());
    next.reset();
  }
  const FileSystem files = folder_.files();
  files.MakeLastingFolder(folder);
  contents.layers = lanes_[lane].layers;
  for (size_t i = 0; i < contents.layers.size(); ++i) {
    files.Link(folder_.staging_folder() / LaneName(lane) / LayerFile(i), folder / LayerFile(i));
  }
  contents.cold = LinkColdFiles(files, frozen, folder);
  WriteContents(files, folder, contents);
  files.SyncFolder(folder);
}

}  // namespace rowhouse
