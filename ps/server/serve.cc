#include "ps/server/serve.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "ps/server/shard.h"
#include "ps/wire/ticks.h"

namespace rowhouse {

void Serve(const ShardOptions& options, Transport& transport, const std::atomic<bool>* stop) {
  // Never 0, and with room to count up.
  Shard shard(options, UniqueNumber() / 2 + 1, transport);
  Pump pump(transport, SystemClock());
  Time remark_at = SystemClock().Now() + kNoticeableWait;
  while (!shard.finished() && (stop == nullptr || !*stop)) {
    if (PendingInterrupt() != 0) {
      shard.Stop();
      throw Interrupted();
    }
    pump.Turn(shard);
    if (pump.last_tick() >= remark_at) {
      remark_at = Time::max();
      if (shard.failure() || shard.Awaited().empty()) continue;
      LOG(INFO) << fmt::format("waiting up to {} s for trainer {}",
                               ToSeconds(options.startup_timeout),
                               fmt::join(shard.Awaited(), ", "));
    }
  }
  if (shard.failure()) throw Error(shard.failure()->text);
}

}  // namespace rowhouse
