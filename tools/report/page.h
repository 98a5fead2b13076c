#ifndef TOOLS_REPORT_PAGE_H_
#define TOOLS_REPORT_PAGE_H_

#include <string>

#include "tools/report/runs.h"

namespace rowhouse {

// One HTML file that needs no script and nothing else: a chart, its legend, and the runs.
std::string ReportPage(const Runs& runs);

}  // namespace rowhouse

#endif  // TOOLS_REPORT_PAGE_H_
