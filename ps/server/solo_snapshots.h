#ifndef PS_SERVER_SOLO_SNAPSHOTS_H_
#define PS_SERVER_SOLO_SNAPSHOTS_H_

#include "ps/server/known_client.h"
#include "ps/server/options.h"
#include "ps/snapshot/manager.h"

namespace rowhouse {

// The snapshots of a server without a job, which nobody coordinates. Each also holds how far every
// client's requests had come, so that after a restart a repeated push is still applied only once.
// Their steps count the requests that changed a table.
class SoloSnapshots {
 public:
  // Restores the newest usable snapshot, and its clients. Throws InputError if there are snapshots
  // and all are damaged, and Error if one cannot be restored for another cause.
  SoloSnapshots(SnapshotManager& snapshots, KnownClients& clients, const ShardOptions& options);

  // One of several servers that has neither a snapshot nor a client yet.
  bool blank() const { return blank_; }
  // A blank server saves, so that from now on it is blank only if it has lost its folder.
  void BeforeAdmitting();

  // Starts a save if one is due. `changes` and `now` count from the server's start.
  void Consider(uint64_t changes, Duration now);

  // Saves whatever is unsaved, and waits for it. Throws UncleanStop if that fails.
  void SaveLast(uint64_t changes);

 private:
  void Save(uint64_t step);
  std::optional<std::string> AwaitSave();

  SnapshotManager& snapshots_;
  const KnownClients& clients_;
  bool blank_ = false;
  SnapshotPace pace_;
  uint64_t first_step_ = 0;
  uint64_t saved_step_ = 0;
  Duration saved_at_{};
  bool save_pending_ = false;
  bool last_failed_ = false;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SOLO_SNAPSHOTS_H_
