#ifndef TESTS_SUPPORT_SERVER_THREAD_H_
#define TESTS_SUPPORT_SERVER_THREAD_H_

#include <atomic>
#include <thread>
#include <vector>

#include "ps/base/error.h"
#include "ps/server/serve.h"
#include "ps/wire/zmq_transport.h"
#include "tools/launch/port.h"

namespace rowhouse {

// `options.shard.count` servers on free loopback ports, each on a thread of this process.
class ServerThreads {
 public:
  explicit ServerThreads(ShardOptions options = {}, const std::optional<ServerKeys>& keys = {},
                         const Path& snapshot_dir = {})
      : ports_(options.shard.count) {
    for (const ReservedPort& port : ports_) {
      options.shard.index = endpoints_.size();
      if (!snapshot_dir.empty())
        options.snapshots.storage.folder =
            snapshot_dir / ("server_" + std::to_string(options.shard.index));
      const Endpoint& endpoint = endpoints_.emplace_back(ParseEndpoint(port.endpoint()));
      threads_.emplace_back([this, options, transport = Listen(endpoint, keys)] {
        Serve(options, *transport, {.stop = &stop_});
      });
    }
  }
  ~ServerThreads() { stop_ = true; }

  const std::vector<Endpoint>& endpoints() const { return endpoints_; }

 private:
  std::vector<ReservedPort> ports_;
  std::vector<Endpoint> endpoints_;
  std::atomic<bool> stop_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_SERVER_THREAD_H_
