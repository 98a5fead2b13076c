#ifndef WORKER_EPOCH_RECORD_H_
#define WORKER_EPOCH_RECORD_H_

#include <cmath>
#include <cstdint>

#include "ps/client/traffic.h"

namespace rowhouse {

// What came of a federated round, or of a pass, which has only an index, a loss and an accuracy.
// NaN stands for what is not known.
struct EpochRecord {
  // From 1.
  uint64_t index = 0;
  // Those whose updates made the step: none if the round was abandoned.
  uint64_t trainers = 0;
  uint64_t examples = 0;
  double loss = NAN;
  double train_accuracy = NAN;
  double test_loss = NAN;
  double accuracy = NAN;
  double seconds = 0;
  // The largest of any trainer so far.
  double epsilon = 0;
  // Between trainers and servers, in all rounds so far.
  Traffic traffic{};
  // Of a click model, which has a test loss after a pass too; and that of the best constant answer.
  double auc = NAN;
  double constant_loss = NAN;
};

}  // namespace rowhouse

#endif  // WORKER_EPOCH_RECORD_H_
