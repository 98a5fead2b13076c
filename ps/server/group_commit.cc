#include "ps/server/group_commit.h"

#include <string>
#include <utility>

#include "ps/base/fail.h"
#include "ps/server/request_kinds.h"
#include "ps/server/saved_sessions.h"

namespace rowhouse {

bool GroupCommit::is_due() const {
  return !held_.empty() || (log_.durable() && log_.failure().empty() && !log_.needs_snapshot() &&
                            (!changed_.empty() || log_.has_uncommitted()));
}

void GroupCommit::CheckRoom(const Message& request) {
  if (!log_.failure().empty()) Commit();
  log_.CheckRoom(request.bytes.size());
}

void GroupCommit::Answer(const KnownClient& client, const wire::Request& request,
                         const Message& reply) {
  if (!log_.durable()) return outbox_.Send(client.peer, reply);
  HeldAnswer answer{client.peer, IdOf(request), reply, NeedsLog(request),
                    request.acknowledged() < client.last_change};
  is_due() ? held_.push_back(std::move(answer)) : Send(answer);
}

void GroupCommit::Send(const HeldAnswer& answer) const {
  if (log_.failure().empty() || !(answer.needs_log || answer.overtakes_change) ||
      DecodeReply(answer.reply).body_as_Refusal() != nullptr)
    return outbox_.Send(answer.peer, answer.reply);
  const std::string text = answer.needs_log
                               ? log_.UncommittedText()
                               : Spell(
                                     "the call follows a change that may not be in the log; repeat "
                                     "it, and make room in $snapshot_dir: {}",
                                     log_.failure());
  outbox_.Send(answer.peer, EncodeRefusal(answer.id, {wire::Fault::Other, text}, /*fatal=*/false));
}

void GroupCommit::Commit() {
  // A commit that has failed goes first, as it was.
  if (log_.durable() && !log_.needs_snapshot() && (log_.failure().empty() || log_.Commit()))
    log_.Commit(changed_.empty() ? "" : LogSessions(clients_, std::exchange(changed_, {})));
  for (const HeldAnswer& answer : std::exchange(held_, {})) Send(answer);
}

}  // namespace rowhouse
