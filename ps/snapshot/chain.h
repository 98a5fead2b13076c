// The layers that a process has written since its last full save, from which it makes snapshots.
//
// A snapshot is a label and hard links to the layers so far. Were there one copy of each layer,
// one bad block could ruin every snapshot. So each is written to two lanes, and snapshots that
// follow each other take different lanes.
#ifndef PS_SNAPSHOT_CHAIN_H_
#define PS_SNAPSHOT_CHAIN_H_

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "ps/snapshot/folder.h"
#include "ps/snapshot/layers.h"

namespace rowhouse {

// After an exception, it must be cleared.
class Chain {
 public:
  static constexpr size_t kLanes = 2;

  explicit Chain(const OwnFolder& folder) : folder_(folder) {}

  // Whether restoring has become so slow that a full save is due.
  bool IsLong() const;

  // Removes its files. Snapshots keep their links to them.
  // A chain that will have only one snapshot needs only lane 0.
  void Clear(size_t lanes = kLanes);

  // Adds to the next layer.
  void Add(const TableChunk& chunk);
  // Ends that layer, and publishes a snapshot of all. `contents` lacks only its files.
  void Publish(Contents contents, std::span<const FrozenRows> frozen, size_t lane);
  // The same into a new folder of the caller's, which a failure may leave half made.
  void Export(Contents contents, std::span<const FrozenRows> frozen, size_t lane,
              const Path& folder);

 private:
  struct Lane {
    std::vector<SavedLayer> layers;
    std::optional<LayerWriter> next;
  };

  void Assemble(Contents& contents, std::span<const FrozenRows> frozen, size_t lane,
                const Path& folder);
  Path MakeFolder(std::string_view name) const;
  static std::string LaneName(size_t lane);

  const OwnFolder& folder_;
  std::array<Lane, kLanes> lanes_;
  size_t lanes_in_use_ = kLanes;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_CHAIN_H_
