#include "ps/server/serve.h"

#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "ps/server/shard.h"
#include "ps/wire/ticks.h"

namespace rowhouse {

void Serve(const ShardOptions& options, Transport& transport, const std::atomic<bool>* stop) {
  // Never 0, and with room to count up.
  Shard shard(options, UniqueNumber() / 2 + 1, transport);
  Pump pump(transport, SystemClock());
  while (!shard.finished() && (stop == nullptr || !*stop)) {
    if (PendingInterrupt() != 0) {
      shard.Stop();
      throw Interrupted();
    }
    pump.Turn(shard);
  }
  if (shard.failure()) throw Error(*shard.failure());
}

}  // namespace rowhouse
