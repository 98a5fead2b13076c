#include "tools/train/run_reader.h"

#include "ps/base/interrupt.h"
#include "tools/metrics/monitor.h"
#include "tools/train/auto_preset.h"
#include "tools/train/supply.h"
#include "worker/reader/reader.h"
#include "worker/site/socket_site.h"

namespace rowhouse {

Stock StockOf(const JobData& data, const TrainOptions& options) {
  Stock stock(data.ForScheduler(options), options.chosen);
  for (uint32_t id = 0; id < options.trainer.team.size; ++id)
    stock.Add(data.DataOf(id), data.RowsOf(id));
  return stock;
}

void RunReader(const TrainOptions& options, Duration timeout, Duration startup_timeout,
               Transport& sockets) {
  ByteCounts unseen;
  CountingTransport transport(sockets,
                              ProcessMonitor() != nullptr ? ProcessMonitor()->reader : unseen);
  JobData data;
  std::optional<Stock> stock;
  Reader reader({ReadingTerms(options), timeout, startup_timeout}, options.trainer.team.size,
                transport);
  SocketSite site(reader, transport);
  const auto serve_after = [&](const std::function<void()>& start) {
    bool started = false;
    site.Run(site.Until([&] {
      if (!std::exchange(started, true)) start();
      return reader.done();
    }));
  };
  try {
    data.Load(options);
    stock = StockOf(data, ChooseSettings(options, data.DataOf(0)));
  } catch (const Interrupted&) {
    throw;  // It may be started again.
  } catch (const Error& error) {
    serve_after([&] { reader.GiveUp(error.what()); });
    throw;
  }
  serve_after([&] { reader.Open(*stock); });
  site.Run(site.Until([&] {
    reader.ThrowIfFailed();
    return true;
  }));
}

}  // namespace rowhouse
