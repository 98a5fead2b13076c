#include "ps/server/checkpoint_service.h"

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {

// A hold takes milliseconds, unless a client stops in the middle of a call.
constexpr Duration kLongestHold = std::chrono::seconds(5);

CheckpointService::CheckpointService(StandaloneSnapshots& snapshots, ShardId shard,
                                     Executor& executor, const KnownClients& clients)
    : manager_(snapshots, shard, executor.tables(), [&executor] { executor.TablesReplaced(); }),
      clients_(clients) {}

bool CheckpointService::Defers(const KnownClient& client, const wire::Request& request) const {
  if (!limits_ || request.change() == 0) return false;
  const auto limit = limits_->find(client.id);
  return limit == limits_->end() || request.change() > limit->second;
}

std::optional<CheckpointReply> CheckpointService::Run(const KnownClient& client,
                                                      const CheckpointCommand& command) {
  using enum CheckpointCommand::Kind;
  if (command.kind == kList) return manager_.Run(command);
  if (command.kind == kReserve && !holder_) holder_ = client.id;
  if (command.kind == kRelease) {
    if (holder_ == client.id) Release();
    return CheckpointReply();
  }
  if (holder_ != client.id) {
    if (command.kind == kReserve) return std::nullopt;
    Fail("the server was restarted in the middle of a checkpoint or restore; try again");
  }
  if (command.kind == kHold) return Hold();
  if (command.kind == kCatchUp) return CatchUp(command.calls);
  if (command.kind == kSave && !saving_ && !limits_)
    Fail("the checkpoint's client was silent for too long; try again");
  // The snapshots are idle during a hold, so the save or swap begins before any other request runs.
  limits_.reset();
  saving_ = command.kind == kSave;
  return manager_.Run(command);
}

CheckpointReply CheckpointService::Hold() {
  CallNumbers& limits = limits_.emplace();
  for (const auto& [id, client] : clients_) {
    if (client.change_begun != 0) limits[id] = client.change_begun;
  }
  hold_ends_ = now_ + kLongestHold;
  return {.calls = limits};
}

std::optional<CheckpointReply> CheckpointService::CatchUp(const CallNumbers& calls) {
  if (!limits_) return CheckpointReply{.lapsed = true};
  for (const auto& [id, call] : calls) (*limits_)[id] = std::max((*limits_)[id], call);
  if (!Behind().empty()) return std::nullopt;
  hold_ends_ = now_ + kLongestHold;
  return CheckpointReply();
}

// A client that has gone will send nothing more.
std::vector<uint64_t> CheckpointService::Behind() const {
  std::vector<uint64_t> behind;
  for (const auto& [id, limit] : limits_.value()) {
    if (clients_.contains(id) && clients_.at(id).change_finished < limit) behind.push_back(id);
  }
  return behind;
}

void CheckpointService::Release() {
  manager_.Run({.kind = CheckpointCommand::Kind::kRelease});
  holder_.reset();
  limits_.reset();
  saving_ = false;
}

std::vector<uint64_t> CheckpointService::Poll(Duration now) {
  const bool ticked = std::exchange(now_, now) != now;
  manager_.Poll();
  if (!limits_ || !ticked) return {};
  std::vector<uint64_t> behind = Behind();
  if (now >= hold_ends_) limits_.reset();
  return behind;
}

}  // namespace rowhouse
