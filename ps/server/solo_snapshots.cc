#include "ps/server/solo_snapshots.h"

#include <glog/logging.h>

#include <array>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

using Kind = SnapshotCommand::Kind;

// A label's state is one of these for each client.
struct SavedClient {
  uint64_t id;
  uint64_t incarnation;
  uint64_t answered;
  // Bit i is set if request `answered - i` was refused.
  uint32_t refused;
  // 1 if request `answered + 1` has had its pushes applied, and waits at a rendezvous.
  uint16_t pushed;
  // 1 if one of those refusals was of a rendezvous that timed out, which must still end the
  // session.
  uint16_t timed_out;
};
static_assert(kWindowRequests <= 32);

std::string SaveClients(const KnownClients& clients) {
  std::vector<SavedClient> saved;
  for (const auto& [id, client] : clients) {
    const uint64_t answered = client.sequence.answered();
    SavedClient& own = saved.emplace_back();
    own = {id, client.incarnation, answered, 0, client.pushed, 0};
    for (uint64_t back = 0; back < kWindowRequests; ++back) {
      const Outcome* outcome = client.sequence.OutcomeOf(answered - back);
      if (outcome == nullptr || !outcome->refusal) continue;
      own.refused |= 1U << back;
      if (outcome->refusal->fault == wire::Fault::Timeout) own.timed_out = 1;
    }
  }
  return std::string(AsBytes(saved));
}

void RestoreClients(std::string_view state, KnownClients& clients) {
  for (const SavedClient& saved : ItemsIn<SavedClient>(state)) {
    KnownClient& client = clients[saved.id] = {.id = saved.id, .incarnation = saved.incarnation};
    client.pushed = saved.pushed != 0;
    const wire::Fault fault = saved.timed_out != 0 ? wire::Fault::Timeout : wire::Fault::Other;
    for (uint64_t back = std::min<uint64_t>(saved.answered, kWindowRequests); back-- > 0;) {
      Outcome outcome;
      if ((saved.refused >> back & 1) != 0) outcome.refusal = {fault, "refused before a restart"};
      client.sequence.SkipTo(saved.answered - back, outcome);
    }
  }
}

// A label's appendix is one of these for each kept reply, followed by its bytes.
struct SavedReply {
  uint64_t client;
  uint64_t number;
  uint64_t bytes;
};

std::string SaveReplies(const KnownClients& clients) {
  std::string saved;
  for (const auto& [id, client] : clients) {
    for (const auto& [number, reply] : client.replies.all()) {
      saved += AsBytes(std::array{SavedReply{id, number, reply.bytes.size()}});
      saved += AsBytes(reply.bytes);
    }
  }
  return saved;
}

void RestoreReplies(std::string_view saved, KnownClients& clients) {
  while (saved.size() >= sizeof(SavedReply)) {
    const auto [client, number, size] = FromBytes<SavedReply>(saved.data());
    const std::string_view bytes = saved.substr(sizeof(SavedReply), size);
    const auto copy = std::make_shared<std::vector<uint8_t>>(bytes.begin(), bytes.end());
    clients.at(client).replies.Keep(number, {copy, *copy});
    saved.remove_prefix(sizeof(SavedReply) + bytes.size());
  }
}

}  // namespace

SoloSnapshots::SoloSnapshots(SnapshotManager& snapshots, KnownClients& clients,
                             const ShardOptions& options)
    : snapshots_(snapshots), clients_(clients) {
  snapshots_.Adopt({});
  SnapshotList list = snapshots_.Execute({});
  pace_ = list.pace.Or(kDefaultSnapshotPace);
  for (const SnapshotLabel& label : std::vector(list.labels)) {
    // That of step 0 is empty, so to fall back on it would be to lose all rows.
    if (label.step == 0 && !list.damage.empty()) break;
    snapshots_.Execute({Kind::kRestore, label});
    snapshots_.Finish();
    list = snapshots_.Execute({});
    if (list.failure) continue;
    for (const std::string& damage : list.damage) LOG(WARNING) << damage;
    LOG(INFO) << "resuming from the snapshot of step " << label.step;
    const SnapshotLabel whole =
        snapshots_.Execute({.label = label, .reads_label = true}).read.value();
    RestoreClients(whole.state, clients);
    RestoreReplies(whole.appendix, clients);
    first_step_ = saved_step_ = label.step;
    return;
  }
  blank_ = options.shard.count > 1;
  if (list.damage.empty()) return;
  Fail<InputError>(
      "no snapshot is usable: {}; nothing was deleted. To start afresh, give another "
      "--snapshot_dir",
      list.damage.front());
}

void SoloSnapshots::BeforeAdmitting() {
  if (!blank_) return;
  blank_ = false;
  Save(0);
  snapshots_.Finish();
}

void SoloSnapshots::Consider(uint64_t changes, Duration now) {
  if (snapshots_.busy()) return;
  if (const auto failure = AwaitSave()) LOG(WARNING) << "a snapshot failed: " << *failure;
  const uint64_t step = first_step_ + changes;
  // After a failure, the timer tries again even if nothing has changed.
  const bool retry = last_failed_ && now - saved_at_ >= kDefaultSnapshotPace.interval;
  if (!retry && !pace_.Due(saved_step_, now - saved_at_, step)) return;
  saved_at_ = now;
  Save(step);
}

void SoloSnapshots::SaveLast(uint64_t changes) {
  if (blank_) return;  // A snapshot would hide a loss from the next start.
  snapshots_.Finish();
  AwaitSave();
  const uint64_t step = first_step_ + changes;
  // Even without a change there may be new clients, who should be able to go on.
  Save(std::max(step, saved_step_ + 1));
  snapshots_.Finish();
  if (const auto failure = AwaitSave()) {
    Fail<UncleanStop>("the last snapshot failed, so the pushes since the one before are lost: {}",
                      *failure);
  }
  LOG(INFO) << "saved the snapshot of step " << saved_step_;
}

void SoloSnapshots::Save(uint64_t step) {
  snapshots_.Execute(
      {Kind::kSave,
       {.step = step, .state = SaveClients(clients_), .appendix = SaveReplies(clients_)}});
  saved_step_ = step;
  save_pending_ = true;
}

// Learns how the last save went and, if it went well, lets the oldest snapshots go.
std::optional<std::string> SoloSnapshots::AwaitSave() {
  if (!std::exchange(save_pending_, false)) return std::nullopt;
  const SnapshotList list = snapshots_.Execute({});
  last_failed_ = list.failure.has_value();
  if (last_failed_) return list.failure;
  std::vector<uint64_t> keep;
  for (const SnapshotLabel& label : list.labels) {
    if (keep.size() < pace_.keep) keep.push_back(label.step);
  }
  snapshots_.Execute({.keep = keep});
  return std::nullopt;
}

}  // namespace rowhouse
