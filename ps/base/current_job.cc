#include "ps/base/current_job.h"

#include <map>
#include <string_view>

#include "ps/base/clock.h"

namespace rowhouse {
namespace {

thread_local std::map<std::pair<std::string_view, unsigned>, int> visits;
thread_local double cpu_seconds_before = 0;

}  // namespace

void StartJob() {
  visits.clear();
  cpu_seconds_before = CpuSeconds();
}

bool FirstInJob(int times, std::source_location place) {
  int& count = visits[{place.file_name(), place.line()}];
  if (count == times) return false;
  ++count;
  return true;
}

double CpuSecondsBeforeJob() { return cpu_seconds_before; }

}  // namespace rowhouse
