// A connection and a server on real sockets, in one process.
#include "ps/client/connection.h"

#include <gtest/gtest.h>

#include "tests/support/server_thread.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;

TEST(Connection, OutlivesAComputationLongerThanTheTimeout) {
  const ServerThreads server({.timeout = 2s});
  Connection busy({.servers = server.endpoints(), .client = 1});
  const TableSpec table{.name = "t"};
  busy.Wait(*busy.session().Declare({&table, 1}));

  // The time passes while another client waits in vain for a partner.
  Connection lonely({.servers = server.endpoints(), .client = 2, .startup_timeout = 3s});
  const auto wait = lonely.session().Submit({.rendezvous = Rendezvous{.group = "pair", .size = 2}});
  lonely.Wait(*wait);
  EXPECT_THROW(wait->ThrowIfFailed(), TimeoutError);

  const auto call = busy.session().Declare({&table, 1});
  busy.Wait(*call);
  EXPECT_NO_THROW(call->ThrowIfFailed());
}

}  // namespace
}  // namespace rowhouse
