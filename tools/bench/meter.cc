#include "tools/bench/meter.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include "ps/base/clock.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

double CpuSecondsOf(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    Fail("cannot read the CPU time of process {}; has it ended?", process);
  }
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

Usage Repeat(pid_t server, double seconds, const std::function<void()>& round) {
  round();
  const double server_before = CpuSecondsOf(server);
  const double client_before = CpuSeconds();
  const Time start = SystemClock().Now();
  Usage usage;
  for (; usage.seconds < seconds; ++usage.rounds) {
    ThrowIfInterrupted();
    round();
    usage.seconds = ToSeconds(SystemClock().Now() - start);
  }
  usage.client_cpu_seconds = CpuSeconds() - client_before;
  usage.server_cpu_seconds = CpuSecondsOf(server) - server_before;
  return usage;
}

uint64_t ResidentBytes(pid_t process) {
  std::ifstream sizes(fmt::format("/proc/{}/statm", process));
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  if (!(sizes >> mapped_pages >> resident_pages)) {
    Fail("cannot read the memory of process {}; has it ended?", process);
  }
  return resident_pages * getpagesize();
}

}  // namespace rowhouse
