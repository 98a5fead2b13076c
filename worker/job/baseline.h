#ifndef WORKER_JOB_BASELINE_H_
#define WORKER_JOB_BASELINE_H_

#include <string_view>

#include "models/export/evaluation.h"
#include "worker/data/dataset.h"

namespace rowhouse {

// Logs a P@1 on some rows beside that of always answering with the commonest training tag, and
// warns if it is no better. `subject` says what was scored.
void LogBaseline(std::string_view subject, double accuracy, const RowCache& rows,
                 const Dataset& data);

// For the log, beside the score of the best constant answer.
std::string DescribeScores(const ClickScores& scores);
void WarnUnlessBetter(const ClickScores& scores);

}  // namespace rowhouse

#endif  // WORKER_JOB_BASELINE_H_
