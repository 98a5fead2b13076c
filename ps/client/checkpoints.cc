#include "ps/client/checkpoints.h"

#include <algorithm>
#include <functional>

#include "ps/base/fail.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

using CommandKind = CheckpointCommand::Kind;
using Shards = Backend::Shards;

// For tidying up, which must not hide the error that it follows. What it leaves is removed with the
// next reservation.
void TryTo(const std::function<void()>& tidy) {
  try {
    tidy();
  } catch (const Error&) {
    return;
  }
}

// The record on the first shard goes last, so that the parts are never forgotten.
void RemoveUnfinished(Backend& backend, const std::string& name, CheckpointIdentity identity = {}) {
  backend.Run({CommandKind::kRemove, name, identity}, Shards::kOthers);
  backend.Run({CommandKind::kRemove, name}, Shards::kFirst);
}

// Runs `work` while no snapshot or other checkpoint can start on any shard. The first shard is
// reserved first, so that two clients cannot deadlock with some shards each.
void WithReservation(Backend& backend, const std::function<void()>& work) {
  const auto release = [&] { backend.Run({CommandKind::kRelease}, Shards::kAll); };
  try {
    const std::vector<std::string> unfinished =
        backend.Run({CommandKind::kReserve}, Shards::kFirst)[0].names;
    backend.Run({CommandKind::kReserve}, Shards::kOthers);
    for (const std::string& name : unfinished) RemoveUnfinished(backend, name);
    work();
  } catch (...) {
    TryTo(release);
    throw;
  }
  TryTo(release);
}

// Brings all shards to a point at which no call is half done, and holds them there.
void HoldAtOnePoint(Backend& backend) {
  // Between the tries, the calls that were held go on.
  constexpr int kTries = 3;
  for (int tries = 0; tries < kTries; ++tries) {
    CheckpointCommand catch_up{CommandKind::kCatchUp};
    for (const CheckpointReply& reply : backend.Run({CommandKind::kHold}, Shards::kAll)) {
      for (const auto& [client, call] : reply.calls)
        catch_up.calls[client] = std::max(catch_up.calls[client], call);
    }
    if (std::ranges::none_of(backend.Run(catch_up, Shards::kAll), &CheckpointReply::lapsed)) return;
  }
  Fail(
      "another client stays in the middle of a push, so nothing was done; a large push travels "
      "only while its client waits for it");
}

}  // namespace

void TakeCheckpoint(Backend& backend, std::string_view name, std::string_view attachment) {
  CheckCheckpointName(name);
  CheckAttachmentSize(attachment.size());
  const CheckpointIdentity identity{UniqueNumber(), backend.shards()};
  const auto run = [&](CommandKind kind, Shards shards) {
    backend.Run({kind, std::string(name), identity}, shards);
  };
  WithReservation(backend, [&] {
    // Checked first, as the other shards would only report files that are in the way.
    if (std::ranges::count(CheckpointNames(backend), name) > 0) FailForTakenName(name);
    run(CommandKind::kBegin, Shards::kOthers);
    run(CommandKind::kBegin, Shards::kFirst);
    try {
      for (size_t sent = 0; sent < attachment.size(); sent += kAttachmentPiece) {
        backend.Run({.kind = CommandKind::kAttach,
                     .bytes = std::string(attachment.substr(sent, kAttachmentPiece))},
                    Shards::kFirst);
      }
      HoldAtOnePoint(backend);
      run(CommandKind::kSave, Shards::kAll);
    } catch (const Error&) {
      TryTo([&] { RemoveUnfinished(backend, std::string(name)); });
      throw;
    }
    // If this fails it may yet have happened, so the parts stay.
    run(CommandKind::kCommit, Shards::kFirst);
  });
}

std::string RestoreCheckpoint(Backend& backend, std::string_view name) {
  CheckCheckpointName(name);
  std::string attachment;
  WithReservation(backend, [&] {
    const CheckpointIdentity identity =
        backend.Run({CommandKind::kFind, std::string(name)}, Shards::kFirst)[0].identity;
    backend.Run({CommandKind::kLoad, std::string(name), identity}, Shards::kAll);
    for (bool more = true; more;) {
      const std::string piece = backend.Run({CommandKind::kFetch}, Shards::kFirst)[0].bytes;
      attachment += piece;
      more = !piece.empty();
    }
    HoldAtOnePoint(backend);
    backend.Run({CommandKind::kSwap}, Shards::kAll);
    backend.Run({CommandKind::kPersist}, Shards::kAll);
  });
  return attachment;
}

void RemoveCheckpoint(Backend& backend, std::string_view name) {
  CheckCheckpointName(name);
  WithReservation(backend, [&] {
    const CheckpointIdentity identity =
        backend.Run({CommandKind::kWithdraw, std::string(name)}, Shards::kFirst)[0].identity;
    RemoveUnfinished(backend, std::string(name), identity);
  });
}

std::vector<std::string> CheckpointNames(Backend& backend) {
  return backend.Run({CommandKind::kList}, Shards::kFirst)[0].names;
}

}  // namespace rowhouse
