// Lists of settings, to be tried in every combination.
#ifndef TOOLS_REPORT_SWEEP_H_
#define TOOLS_REPORT_SWEEP_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "ps/base/settings.h"

namespace rowhouse {

inline constexpr size_t kMostRuns = 1000;

// The settings of each run of "cohort=10,30;base_lr=0.1,0.01". The last list varies fastest, and
// a blank text is one run that sets nothing. Throws InputError if the text is malformed, repeats a
// name or a value, or makes over kMostRuns runs. Whether names and values exist is not checked.
std::vector<Settings> ParseSweep(std::string_view text);

}  // namespace rowhouse

#endif  // TOOLS_REPORT_SWEEP_H_
