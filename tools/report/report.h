// What a sweep leaves behind. docs/federated.md describes the files.
#ifndef TOOLS_REPORT_REPORT_H_
#define TOOLS_REPORT_REPORT_H_

#include <span>
#include <string>

#include "ps/base/disk.h"

namespace rowhouse {

// Writes settings.csv, rounds.csv, summary.csv and report.html from each run's summary, a JSON
// object. Makes the folder if need be, and replaces each file in one step, so it may be called
// again after every run. A run has rounds if its summary has `rounds_to_target`, and else passes.
void WriteReport(const Path& folder, std::span<const std::string> summaries);

}  // namespace rowhouse

#endif  // TOOLS_REPORT_REPORT_H_
