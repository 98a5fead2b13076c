#include "ps/server/saved_sessions.h"

#include "ps/server/saved_sessions_generated.h"
#include "ps/wire/packing.h"

namespace rowhouse {
namespace {

static_assert(kWindowRequests <= 32, "a session has one bit for each refusal");

// State version 1 has 32 bytes for each client: see docs/snapshot-format.md.
saved::SessionsT FromVersion1(std::string_view state) {
  saved::SessionsT all;
  for (; state.size() >= 32; state.remove_prefix(32)) {
    saved::SessionT& session = *all.sessions.emplace_back(std::make_unique<saved::SessionT>());
    session.client = FromBytes<uint64_t>(state.data());
    session.incarnation = FromBytes<uint64_t>(&state[8]);
    session.answered = FromBytes<uint64_t>(&state[16]);
    session.refused = FromBytes<uint32_t>(&state[24]);
    session.pushed = state[28] != 0;
    session.timed_out = state[30] != 0;
  }
  return all;
}

}  // namespace

std::string SaveSessions(const KnownClients& clients) {
  constexpr uint64_t kMostHeldBytes = 256 << 20;
  uint64_t held_bytes = 0;
  saved::SessionsT all;
  for (const auto& [id, client] : clients) {
    // A client that is left out hears after a restart that it has lost its pushes.
    held_bytes += client.held.bytes;
    if (client.held.refusal || (client.held.bytes > 0 && held_bytes > kMostHeldBytes)) continue;
    saved::SessionT& session = *all.sessions.emplace_back(std::make_unique<saved::SessionT>());
    session.client = id;
    session.read_only = client.read_only;
    session.change_begun = client.change_begun;
    session.change_finished = client.change_finished;
    session.incarnation = client.incarnation;
    session.answered = client.sequence.answered();
    session.pushed = client.pushed;
    for (uint64_t back = 0; back < kWindowRequests; ++back) {
      const Outcome* outcome = client.sequence.OutcomeOf(session.answered - back);
      if (outcome == nullptr || !outcome->refusal) continue;
      session.refused |= 1U << back;
      session.timed_out |= outcome->refusal->fault == wire::Fault::Timeout;
    }
    for (const Message& message : client.held.messages) {
      if (const Message* current = client.sequence.Current();
          current != nullptr && message.owner == current->owner)
        continue;  // It will be sent again.
      session.held.emplace_back(std::make_unique<saved::HeldRequestT>())
          ->bytes.assign(message.bytes.begin(), message.bytes.end());
      session.protocol = wire::RequestIdentifier();
    }
    for (const auto& [request, message] : client.replies.all()) {
      saved::ReplyT& reply = *session.replies.emplace_back(std::make_unique<saved::ReplyT>());
      reply.request = request;
      if (!client.replies.IsBarred(request))
        reply.bytes.assign(message.bytes.begin(), message.bytes.end());
    }
  }
  return PackToString(all);
}

KnownClients RestoreSessions(const SnapshotLabel& label, Duration timeout) {
  const bool is_packed = label.state_version >= 2 && !label.state.empty();
  const saved::SessionsT all =
      is_packed ? UnpackString<saved::SessionsT>(label.state) : FromVersion1(label.state);
  KnownClients clients;
  for (const auto& session : all.sessions) {
    // A client of another protocol cannot come back.
    if (!session->held.empty() && session->protocol != wire::RequestIdentifier()) continue;
    KnownClient client{Liveness(timeout), session->client, session->incarnation};
    client.dormant = true;
    for (const auto& request : session->held) {
      const auto bytes = std::make_shared<std::vector<uint8_t>>(std::move(request->bytes));
      client.held.messages.push_back({bytes, *bytes});
    }
    client.pushed = session->pushed;
    client.read_only = session->read_only;
    client.change_begun = session->change_begun;
    client.change_finished = session->change_finished;
    const wire::Fault fault = session->timed_out ? wire::Fault::Timeout : wire::Fault::Other;
    for (uint64_t back = std::min<uint64_t>(session->answered, kWindowRequests); back-- > 0;) {
      Outcome outcome;
      if ((session->refused >> back & 1) != 0)
        outcome.refusal = {fault, "refused before a restart"};
      client.sequence.SkipTo(session->answered - back, outcome);
    }
    for (const auto& reply : session->replies) {
      const Refusal lost{wire::Fault::RolledBack,
                         "the server was restarted, and has lost a reply; connect again"};
      const auto bytes = std::make_shared<std::vector<uint8_t>>(std::move(reply->bytes));
      client.replies.Keep(reply->request,
                          bytes->empty()
                              ? EncodeRefusal({client.id, client.incarnation}, lost, /*fatal=*/true)
                              : Message{bytes, *bytes});
    }
    clients.emplace(session->client, std::move(client));
  }
  return clients;
}

}  // namespace rowhouse
