#ifndef PS_SERVER_SERVE_H_
#define PS_SERVER_SERVE_H_

#include <atomic>
#include <functional>
#include <memory>

#include "ps/server/options.h"
#include "ps/wire/transport.h"

namespace rowhouse {

class ServerWindow;

struct ServeHooks {
  // Called once the snapshots' folder is taken, and any snapshot restored that needs no job.
  std::function<void()> on_ready{};
  // Ends the service soon after it is set.
  const std::atomic<bool>* stop = nullptr;
  // If given, it is open while the loop runs.
  ServerWindow* window = nullptr;
  // For a follower: dials the leader that the options name.
  std::function<std::unique_ptr<Transport>()> dial_leader{};
};

// Runs a shard until its job is over. Throws if the job fails or the process is interrupted.
// SIGTERM, where there are snapshots, takes one first.
void Serve(const ShardOptions& options, Transport& transport, const ServeHooks& hooks = {});

}  // namespace rowhouse

#endif  // PS_SERVER_SERVE_H_
