#ifndef TOOLS_TRAIN_RUN_READER_H_
#define TOOLS_TRAIN_RUN_READER_H_

#include "ps/wire/transport.h"
#include "tools/train/data_source.h"

namespace rowhouse {

class Stock;

// The life of a reader process: listen, load, and serve until the trainers have ended.
void RunReader(const TrainOptions& options, Duration timeout, Duration startup_timeout,
               Transport& sockets);

// What that has in common with a simulation. The data must outlive the stock.
Stock StockOf(const JobData& data, const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_RUN_READER_H_
