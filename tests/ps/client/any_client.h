#ifndef TESTS_PS_CLIENT_ANY_CLIENT_H_
#define TESTS_PS_CLIENT_ANY_CLIENT_H_

#include <gtest/gtest.h>

#include <optional>

#include "ps/wire/endpoint.h"
#include "tests/ps/client/client_support.h"
#include "tests/support/files.h"
#include "tests/support/server_thread.h"

namespace rowhouse {

// Servers in this process, whose snapshots are in a folder if one is given.
class Servers {
 public:
  explicit Servers(uint32_t count, const Path& snapshot_dir = {})
      // A short timeout makes their ticks short, and so their end quick.
      : threads_({.shard = {.count = count}, .timeout = std::chrono::seconds(2)}, {},
                 snapshot_dir) {}

  Client Connect(const ClientOptions& options = {}) const {
    return Client(JoinEndpoints(threads_.endpoints()), options);
  }

 private:
  ServerThreads threads_;
};

// A test of a client of so many servers or, with 0, of an embedded one.
class AnyClient : public testing::TestWithParam<uint32_t> {
 protected:
  AnyClient() { Restart(GetParam()); }

  // Stops all, and starts anew from the snapshots. Every handle is then stale.
  void Restart(uint32_t servers) {
    client_.reset();
    servers_.reset();
    if (servers > 0) servers_.emplace(servers, folder_.path());
    client_ = std::make_unique<Client>(
        servers_ ? servers_->Connect() : Client::Embedded({.snapshot_dir = folder_.path()}));
  }

  Client& client() { return *client_; }

  const TempFolder folder_;

 private:
  std::optional<Servers> servers_;
  std::unique_ptr<Client> client_;
};

inline auto EmbeddedAndOnThreeServers() { return testing::Values(0, 3); }

}  // namespace rowhouse

#endif  // TESTS_PS_CLIENT_ANY_CLIENT_H_
