#include "ps/server/saved_sessions.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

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

// The held requests that have been answered. The current one will be sent again.
std::span<const Message> AnsweredHeld(const KnownClient& client) {
  const std::span<const Message> held = client.held.messages;
  const Message* current = client.sequence.Current();
  const bool ends_in_current =
      !held.empty() && current != nullptr && held.back().owner == current->owner;
  return held.first(held.size() - (ends_in_current ? 1 : 0));
}

// With the held requests from that place on, and without replies.
std::unique_ptr<saved::SessionT> SessionOf(const KnownClient& client, size_t first_held) {
  auto session = std::make_unique<saved::SessionT>();
  session->client = client.id;
  session->read_only = client.read_only;
  session->change_begun = client.change_begun;
  session->change_finished = client.change_finished;
  session->incarnation = client.incarnation;
  session->answered = client.sequence.answered();
  session->pushed = client.pushed;
  for (uint64_t back = 0; back < kWindowRequests; ++back) {
    const Outcome* outcome = client.sequence.OutcomeOf(session->answered - back);
    if (outcome == nullptr || !outcome->refusal) continue;
    session->refused |= 1U << back;
    session->timed_out |= outcome->refusal->fault == wire::Fault::Timeout;
  }
  for (const Message& message : AnsweredHeld(client).subspan(first_held)) {
    session->held.emplace_back(std::make_unique<saved::HeldRequestT>())
        ->bytes.assign(message.bytes.begin(), message.bytes.end());
  }
  if (!client.held.messages.empty()) session->protocol = wire::RequestIdentifier();
  return session;
}

void AddReply(saved::SessionT& session, uint64_t request, std::span<const uint8_t> bytes) {
  saved::ReplyT& reply = *session.replies.emplace_back(std::make_unique<saved::ReplyT>());
  reply.request = request;
  reply.bytes.assign(bytes.begin(), bytes.end());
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
    saved::SessionT& session = *all.sessions.emplace_back(SessionOf(client, 0));
    for (const auto& [request, message] : client.replies.all())
      AddReply(session, request,
               client.replies.IsBarred(request) ? std::span<const uint8_t>() : message.bytes);
  }
  return PackToString(all);
}

std::string LogSessions(KnownClients& clients, const std::set<uint64_t>& changed) {
  saved::SessionsT all;
  for (const uint64_t id : changed) {
    const auto found = clients.find(id);
    if (found == clients.end() || found->second.held.refusal) {
      all.ended.push_back(id);
      continue;
    }
    KnownClient& client = found->second;
    saved::SessionT& session = *all.sessions.emplace_back(SessionOf(client, client.held.logged));
    session.held_kept = std::exchange(client.held.logged, AnsweredHeld(client).size());
    const std::map<uint64_t, Message>& replies = client.replies.all();
    session.replies_kept_from = replies.empty() ? UINT64_MAX : replies.begin()->first;
    for (auto reply = replies.upper_bound(client.logged_reply); reply != replies.end(); ++reply) {
      AddReply(session, reply->first, reply->second.bytes);
      client.logged_reply = reply->first;
    }
  }
  return PackToString(all);
}

struct SessionRestorer::Sessions {
  std::map<uint64_t, std::unique_ptr<saved::SessionT>> by_client;
};

SessionRestorer::SessionRestorer() : sessions_(std::make_unique<Sessions>()) {}
SessionRestorer::~SessionRestorer() = default;

void SessionRestorer::Start(const SnapshotLabel& label) {
  const bool is_packed = label.state_version >= 2 && !label.state.empty();
  saved::SessionsT all =
      is_packed ? UnpackString<saved::SessionsT>(label.state) : FromVersion1(label.state);
  for (std::unique_ptr<saved::SessionT>& session : all.sessions)
    sessions_->by_client[session->client].swap(session);
}

void SessionRestorer::Update(std::string_view logged) {
  auto all = UnpackString<saved::SessionsT>(std::string(logged));
  for (const uint64_t client : all.ended) sessions_->by_client.erase(client);
  for (std::unique_ptr<saved::SessionT>& session : all.sessions) {
    std::unique_ptr<saved::SessionT>& known = sessions_->by_client[session->client];
    if (known == nullptr || known->incarnation != session->incarnation)
      known = std::make_unique<saved::SessionT>();
    if (known->held.size() < session->held_kept) {  // The snapshot had left it out.
      sessions_->by_client.erase(session->client);
      continue;
    }
    known->held.resize(session->held_kept);
    std::ranges::move(session->held, std::back_inserter(known->held));
    session->held.swap(known->held);
    // Of two for one request, the first counts.
    for (std::unique_ptr<saved::ReplyT>& reply : known->replies) {
      if (reply->request >= session->replies_kept_from)
        session->replies.push_back(std::move(reply));
    }
    known = std::move(session);
  }
}

KnownClients SessionRestorer::Finish(Duration timeout) {
  KnownClients clients;
  for (const auto& [id, session] : sessions_->by_client) {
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
