#include "tools/report/report.h"

#include "tools/report/page.h"
#include "tools/report/runs.h"

namespace rowhouse {

void WriteReport(const Path& folder, std::span<const std::string> summaries) {
  const Runs runs = ReadRuns(summaries);
  Disk& disk = SystemDisk();
  disk.MakeFolder(folder);
  PublishFile(disk, folder / "settings.csv", runs.settings.ToCsv());
  PublishFile(disk, folder / "rounds.csv", runs.rounds.ToCsv());
  PublishFile(disk, folder / "summary.csv", runs.summary.ToCsv());
  PublishFile(disk, folder / "report.html", ReportPage(runs));
}

}  // namespace rowhouse
