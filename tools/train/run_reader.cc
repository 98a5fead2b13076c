#include "tools/train/run_reader.h"

#include "ps/base/interrupt.h"
#include "tools/metrics/monitor.h"
#include "tools/train/auto_preset.h"
#include "tools/train/supply.h"
#include "worker/driver/socket_driver.h"
#include "worker/reader/reader.h"

namespace rowhouse {

PageSource PageSourceOf(const JobData& data, const TrainOptions& options) {
  PageSource source(data.ForScheduler(options), options.chosen);
  for (uint32_t id = 0; id < options.trainer.team.size; ++id)
    source.Add(data.DataOf(id), data.RowsOf(id));
  return source;
}

void RunReader(const TrainOptions& options, Duration timeout, Duration startup_timeout,
               Transport& sockets) {
  ByteCounts unseen;
  CountingTransport transport(sockets,
                              ProcessMonitor() != nullptr ? ProcessMonitor()->reader : unseen);
  JobData data;
  std::optional<PageSource> source;
  Reader reader({ReadingTerms(options), timeout, startup_timeout}, options.trainer.team.size,
                transport);
  SocketDriver driver(reader, transport);
  const auto serve_after = [&](const std::function<void()>& start) {
    bool started = false;
    driver.Run(driver.Until([&] {
      if (!std::exchange(started, true)) start();
      return reader.done();
    }));
  };
  try {
    data.Load(options);
    source = PageSourceOf(data, ChooseSettings(options, data.DataOf(0)));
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
