#include "ps/wire/sharing_transport.h"

#include <map>
#include <utility>
#include <vector>

#include "ps/wire/packing.h"
#include "ps/wire/shared_memory_generated.h"
#include "ps/wire/shared_region.h"

namespace rowhouse {
namespace {

using sharing::NoteT;
using NoteKind = sharing::Kind;

// A shorter message is no quicker through shared memory.
constexpr size_t kLeastSharedBytes = 16 << 10;
// Between a client's offers to one server, and between a server's searches for dead clients.
constexpr Duration kSharingPause = std::chrono::seconds(1);

bool IsLarge(const Message& message) { return message.bytes.size() >= kLeastSharedBytes; }

NoteT NoteAbout(const std::string& name, NoteKind kind) {
  NoteT note;
  note.kind = kind;
  note.name = name;
  return note;
}

Message PackNote(const NoteT& note) { return Pack(note, sharing::NoteIdentifier()); }
std::optional<NoteT> AsNote(const Message& message) {
  return Unpack<NoteT>(message, sharing::NoteIdentifier());
}

// The note that stands for the message, or else the message itself. The region may be null.
Message Through(SharedRegion* region, const Message& message) {
  const auto block =
      region != nullptr && IsLarge(message) ? region->Put(message.bytes) : std::nullopt;
  if (!block) return message;
  NoteT note = NoteAbout(region->address().name, NoteKind::Message);
  note.slot = block->slot;
  note.serial = block->serial;
  note.offset = block->offset;
  note.size = block->size;
  return PackNote(note);
}

std::optional<Envelope> TakeNoted(SharedRegion& region, const NoteT& note,
                                  const Envelope& envelope) {
  std::optional<Message> message = region.Take({note.slot, note.serial, note.offset, note.size});
  if (!message) return std::nullopt;
  return Envelope{envelope.peer, std::move(*message), envelope.read_only};
}

class SharingClient final : public Transport {
 public:
  SharingClient(std::unique_ptr<Transport> inner, size_t servers)
      : inner_(std::move(inner)), servers_(servers) {}

  void Send(Peer to, const Message& message) override {
    const SharedWith& server = servers_[to];
    const Message sent = Through(server.accepted ? server.region.get() : nullptr, message);
    if (IsLarge(sent)) Offer(to);
    inner_->Send(to, sent);
  }

  std::optional<Envelope> Receive(Duration patience) override {
    std::optional<Envelope> envelope = inner_->Receive(patience);
    if (!envelope) return std::nullopt;
    const std::optional<NoteT> note = AsNote(envelope->message);
    if (!note) {
      if (IsLarge(envelope->message)) Offer(envelope->peer);
      return envelope;
    }
    SharedWith& server = servers_[envelope->peer];
    if (server.region == nullptr || note->name != server.region->address().name)
      return std::nullopt;
    if (note->kind == NoteKind::Message) return TakeNoted(*server.region, *note, *envelope);
    server.accepted = note->kind == NoteKind::Accept;
    if (!server.accepted) server.region = nullptr;
    return std::nullopt;
  }

  std::string ExplainSilence(Peer server) const override { return inner_->ExplainSilence(server); }

 private:
  struct SharedWith {
    std::shared_ptr<SharedRegion> region;
    bool accepted = false;
    Time next_offer = Time::min();
  };

  // Also of a region that was accepted: after a reconnection, the server declines it.
  void Offer(Peer to) {
    SharedWith& server = servers_[to];
    const Time now = SystemClock().Now();
    if (now < server.next_offer) return;
    server.next_offer = now + kSharingPause;
    if (server.region == nullptr) server.region = SharedRegion::Create();
    if (server.region == nullptr) return;
    const SharedRegion::Address& address = server.region->address();
    NoteT note = NoteAbout(address.name, NoteKind::Offer);
    note.process = address.process;
    note.descriptor = address.descriptor;
    inner_->Send(to, PackNote(note));
  }

  const std::unique_ptr<Transport> inner_;
  std::vector<SharedWith> servers_;
};

class SharingServer final : public Transport {
 public:
  SharingServer(Transport& inner, bool accepts) : inner_(inner), accepts_(accepts) {}

  void Send(Peer to, const Message& message) override {
    inner_.Send(to, Through(RegionOf(to), message));
  }
  bool Probe(Peer to, const Message& message) override { return inner_.Probe(to, message); }

  std::optional<Envelope> Receive(Duration patience) override {
    CloseDesertedRegions();
    std::optional<Envelope> envelope = inner_.Receive(patience);
    const std::optional<NoteT> note = envelope ? AsNote(envelope->message) : std::nullopt;
    if (!envelope || !note) return envelope;
    SharedRegion* region = RegionOf(envelope->peer);
    bool is_open = region != nullptr && region->address().name == note->name;
    if (is_open && note->kind == NoteKind::Message) return TakeNoted(*region, *note, *envelope);
    // Not for a read-only key: its client could rewrite a request after the server has checked it.
    if (!is_open && note->kind == NoteKind::Offer && !envelope->read_only)
      is_open = Open(envelope->peer, *note);
    inner_.Send(envelope->peer,
                PackNote(NoteAbout(note->name, is_open ? NoteKind::Accept : NoteKind::Decline)));
    return std::nullopt;
  }

 private:
  // Each may come to hold a few megabytes.
  static constexpr size_t kMostRegions = 64;

  SharedRegion* RegionOf(Peer peer) const {
    const auto found = regions_.find(peer);
    return found == regions_.end() ? nullptr : found->second.get();
  }

  bool Open(Peer peer, const NoteT& offer) {
    regions_.erase(peer);
    if (!accepts_ || regions_.size() == kMostRegions) return false;
    std::shared_ptr<SharedRegion> region =
        SharedRegion::Open({offer.name, offer.process, offer.descriptor});
    if (region == nullptr) return false;
    regions_[peer] = std::move(region);
    return true;
  }

  void CloseDesertedRegions() {
    if (regions_.empty() || SystemClock().Now() < next_search_) return;
    next_search_ = SystemClock().Now() + kSharingPause;
    std::erase_if(regions_, [](const auto& entry) { return !entry.second->in_use(); });
  }

  Transport& inner_;
  const bool accepts_;
  std::map<Peer, std::shared_ptr<SharedRegion>> regions_;
  Time next_search_{};
};

}  // namespace

std::unique_ptr<Transport> OfferSharedMemory(std::unique_ptr<Transport> inner, size_t servers) {
  return std::make_unique<SharingClient>(std::move(inner), servers);
}

std::unique_ptr<Transport> AnswerSharedMemory(Transport& inner, bool accepts) {
  return std::make_unique<SharingServer>(inner, accepts);
}

}  // namespace rowhouse
