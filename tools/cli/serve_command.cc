#include <gflags/gflags.h>
#include <glog/logging.h>
#include <unistd.h>

#include "ps/base/interrupt.h"
#include "ps/server/serve.h"
#include "ps/wire/zmq_transport.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/snapshot_flags.h"
#include "tools/metrics/monitor.h"

DEFINE_bool(accept_loss, false,
            "serve without a snapshot, even though the other servers show that rows are lost");

namespace rowhouse {
namespace {

void ServeUntilStopped(const Operands& /*operands*/) {
  CheckProcessFlags();
  ShardOptions options = ShardOptionsFromFlags();
  options.trainers = 0;
  options.accepts_loss = FLAGS_accept_loss;
  ServeMetricsFromFlags();
  const Endpoint address = ListeningAddressFromFlags(OwnEndpoint());
  const std::unique_ptr<Transport> transport = Listen(address, ServerKeysFromFlags());
  const auto announce = [&] {
    // `bench` waits for this line, and reads its last word.
    LOG(INFO) << "listening on " << address.ToString() << " as process " << getpid();
  };
  try {
    Serve(options, *transport, {.on_ready = announce, .window = ProcessWindow()});
  } catch (const Interrupted&) {
    return;  // The only way to end this server, so no failure.
  }
}

}  // namespace

Command ServeCommand() {
  return {.name = "serve",
          .summary = "Hold tables for any client, until stopped",
          .usage = "[FLAGS]",
          .example = "--endpoints=127.0.0.1:6000,127.0.0.1:6001 --current_endpoint=127.0.0.1:6001",
          .flags = AllOf({{"endpoints", "current_endpoint", "bind", "key_dir", "allow_insecure",
                           "threads", "timeout_secs", "metrics_endpoint"},
                          SnapshotFlags(),
                          {"accept_loss"}}),
          .run = ServeUntilStopped};
}

}  // namespace rowhouse
