// A server's side of being followed. It keeps no session: each request says where its follower is.
#ifndef PS_SERVER_LEADER_H_
#define PS_SERVER_LEADER_H_

#include <optional>

#include "ps/log/live_copy.h"
#include "ps/server/executor.h"

namespace rowhouse {

inline wire::CopyPlace ToPlace(const CopyCursor& cursor) {
  return {cursor.table, cursor.at.rank, cursor.at.partition, cursor.journal};
}
inline std::optional<CopyCursor> ToCursor(const wire::CopyPlace* place) {
  if (place == nullptr) return std::nullopt;
  return CopyCursor{place->table_id(), place->journal(), {place->partition(), place->rank()}};
}

// Throws TimeoutError, for the follower to ask again, while the tables are being restored or hold
// changes that cannot be committed. Returns whether the follower was up to date. Throws Error to
// refuse it.
bool AnswerFollower(const RequestId& id, const wire::Follow& request, Peer peer, ShardId shard,
                    Executor& executor, Outbox& outbox);

}  // namespace rowhouse

#endif  // PS_SERVER_LEADER_H_
