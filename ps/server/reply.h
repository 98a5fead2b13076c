#ifndef PS_SERVER_REPLY_H_
#define PS_SERVER_REPLY_H_

#include "ps/server/known_client.h"
#include "ps/server/shard_tables.h"
#include "ps/wire/codec.h"

namespace rowhouse {

// The reply to a request that has been carried out. It reads the rows that the request asks for,
// and is a refusal if that fails. `stopping` asks the job to take a snapshot and end.
Message MakeReply(const wire::Request& request, const Outcome& outcome, ShardTables& tables,
                  bool stopping);

}  // namespace rowhouse

#endif  // PS_SERVER_REPLY_H_
