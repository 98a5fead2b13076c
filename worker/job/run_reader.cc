#include "ps/base/interrupt.h"
#include "ps/wire/counting_transport.h"
#include "worker/driver/socket_driver.h"
#include "worker/job/auto_preset.h"
#include "worker/job/config.h"
#include "worker/job/data_source.h"
#include "worker/job/roles.h"
#include "worker/reader/reader.h"

namespace rowhouse {

PageSource PageSourceOf(const JobData& data, const JobPlan& plan) {
  PageSource source(data.ForScheduler(plan), ChoicesOf(plan));
  for (uint32_t id = 0; id < plan.trainer.team.size; ++id)
    source.Add(data.DataOf(id), data.RowsOf(id));
  return source;
}

void RunReader(const JobPlan& plan, Transport& sockets, TrainCallbacks& callbacks) {
  ByteCounts unseen;
  ByteCounts* const shown = callbacks.reader_bytes();
  CountingTransport transport(sockets, shown != nullptr ? *shown : unseen);
  JobData data;
  std::optional<PageSource> source;
  Reader reader({ReadingTerms(plan), FromSeconds(*plan.config->timeout_secs),
                 FromSeconds(*plan.config->startup_timeout_secs)},
                plan.trainer.team.size, transport);
  SocketDriver driver(reader, transport);
  const auto serve_after = [&](const std::function<void()>& start) {
    bool started = false;
    driver.Run(driver.Until([&] {
      if (!std::exchange(started, true)) start();
      return reader.done();
    }));
  };
  try {
    data.Load(plan);
    source = PageSourceOf(
        data, plan.awaits_preset ? ChooseSettings(plan, data.DataOf(0), callbacks) : plan);
  } catch (const Interrupted&) {
    throw;  // It may be started again.
  } catch (const Error& error) {
    serve_after([&] { reader.GiveUp(error.what()); });
    throw;
  }
  serve_after([&] { reader.Open(*source); });
  driver.Run(driver.Until([&] {
    reader.ThrowIfFailed();
    return true;
  }));
}

}  // namespace rowhouse
