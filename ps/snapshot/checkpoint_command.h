// How a client that takes or restores a checkpoint talks to each shard. ps/client/checkpoints.cc
// has the order of the commands.

#ifndef PS_SNAPSHOT_CHECKPOINT_COMMAND_H_
#define PS_SNAPSHOT_CHECKPOINT_COMMAND_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {

inline constexpr size_t kLongestCheckpointName = 100;
inline constexpr size_t kLongestAttachment = size_t{256} << 20;
// An attachment travels in pieces of this size.
inline constexpr size_t kAttachmentPiece = size_t{512} << 10;

// For each client, by its id, the number of one of its calls.
using CallNumbers = std::map<uint64_t, uint64_t>;

// Tells one checkpoint from another of its name, and says how many parts it has.
struct CheckpointIdentity {
  uint64_t id = 0;
  uint32_t servers = 0;
};

struct CheckpointCommand {
  // Server 0 keeps the records.
  enum class Kind : uint8_t {
    kList,     // server 0 gives the whole checkpoints, oldest first
    kReserve,  // keeps snapshots and other checkpoints waiting; server 0 gives the unfinished ones
    kRelease,  // ends that. All other commands but kList need the reservation.
    kHold,     // begins no more calls that change tables, and gives the last that each client began
    kCatchUp,  // finishes the clients' calls up to `calls`, and goes on holding the later ones
    kBegin,    // checks that the name is free; server 0 records the checkpoint as unfinished
    kAttach,   // server 0 appends `bytes` to the attachment
    kSave,     // writes this shard's part, and ends the hold as soon as that has begun
    kCommit,   // server 0 records it as whole
    kWithdraw,  // server 0 records it as unfinished again
    kRemove,    // removes the files of an unfinished checkpoint
    kFind,      // server 0 gives its identity
    kLoad,      // reads this shard's rows into tables beside those in use
    kFetch,     // server 0 gives the next piece of the loaded attachment, or none at its end
    kSwap,      // puts the loaded tables in use, and ends the hold
    kPersist,   // takes a snapshot of them
  };

  Kind kind = Kind::kList;
  std::string name{};
  CheckpointIdentity identity{};
  CallNumbers calls{};
  std::string bytes{};
};

struct CheckpointReply {
  std::vector<std::string> names{};
  CheckpointIdentity identity{};
  CallNumbers calls{};
  std::string bytes{};
  // For kCatchUp: the hold ran out first.
  bool lapsed = false;
};

// A name is that of a folder.
inline bool IsCheckpointName(std::string_view name) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.=+";
  return !name.empty() && name.size() <= kLongestCheckpointName && name[0] != '.' &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

inline void CheckCheckpointName(std::string_view name) {
  if (IsCheckpointName(name)) return;
  Fail<InputError>(
      "{} cannot name a checkpoint; use 1 to {} ASCII letters, digits and _-.=+, and no dot first",
      Quote(name), kLongestCheckpointName);
}

[[noreturn]] inline void FailForTakenName(std::string_view name) {
  Fail<InputError>("checkpoint {} exists; delete it first, or choose another name", Quote(name));
}

inline void CheckAttachmentSize(size_t bytes) {
  if (bytes <= kLongestAttachment) return;
  Fail<InputError>(
      "an attachment of {} bytes is over the limit of {} MiB; keep the rest in a dense table or a "
      "file",
      bytes, kLongestAttachment >> 20);
}

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_CHECKPOINT_COMMAND_H_
