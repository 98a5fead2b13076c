#ifndef PS_SERVER_SERVE_H_
#define PS_SERVER_SERVE_H_

#include <atomic>

#include "ps/server/options.h"
#include "ps/wire/transport.h"

namespace rowhouse {

// Runs a shard until its job is over, or until `stop`, if given, is found set. Throws if the job
// fails or the process is interrupted; the clients are told of both.
void Serve(const ShardOptions& options, Transport& transport,
           const std::atomic<bool>* stop = nullptr);

}  // namespace rowhouse

#endif  // PS_SERVER_SERVE_H_
