#ifndef PS_SERVER_SOLO_SNAPSHOTS_H_
#define PS_SERVER_SOLO_SNAPSHOTS_H_

#include "ps/server/known_client.h"
#include "ps/snapshot/keeper.h"

namespace rowhouse {

// The snapshots of a server without a job, which nobody coordinates. Each also holds how far every
// client's requests had come, so that after a restart a repeated push is still applied only once.
// Their steps count the requests that changed a table.
class SoloSnapshots {
 public:
  // Restores the newest usable snapshot, and its clients. Throws InputError if there are snapshots
  // and none is usable.
  SoloSnapshots(Keeper& keeper, KnownClients& clients);

  // Starts a save if one is due. `changes` and `now` count from the server's start.
  void Consider(uint64_t changes, Duration now);

  // Saves whatever is unsaved, and waits for it. Throws if that fails.
  void SaveLast(uint64_t changes);

 private:
  void Save(uint64_t step);
  std::optional<std::string> Settle();

  Keeper& keeper_;
  const KnownClients& clients_;
  SnapshotPace pace_;
  uint64_t first_step_ = 0;
  uint64_t saved_step_ = 0;
  Duration saved_at_{};
  bool unsettled_ = false;
  bool last_failed_ = false;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SOLO_SNAPSHOTS_H_
