#ifndef TOOLS_TRAIN_RUN_READER_H_
#define TOOLS_TRAIN_RUN_READER_H_

#include "ps/wire/transport.h"
#include "tools/train/data_source.h"

namespace rowhouse {

class PageSource;

// The life of a reader process: listen, load, and serve until the trainers have ended.
void RunReader(const TrainOptions& options, Duration timeout, Duration startup_timeout,
               Transport& sockets);

// What that has in common with a simulation. The data must outlive the page source.
PageSource PageSourceOf(const JobData& data, const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_RUN_READER_H_
