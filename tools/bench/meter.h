// What a client and its server use, as the kernel counts it.
#ifndef TOOLS_BENCH_METER_H_
#define TOOLS_BENCH_METER_H_

#include <sys/types.h>

#include <cstdint>
#include <functional>

namespace rowhouse {

struct Usage {
  double rounds = 0;
  double seconds = 0;
  double client_cpu_seconds = 0;
  double server_cpu_seconds = 0;

  double cpu_seconds() const { return client_cpu_seconds + server_cpu_seconds; }
};

// Calls `round` once to warm up, and then for `seconds`, at least once, which alone is measured.
// This process is the client.
Usage Repeat(pid_t server, double seconds, const std::function<void()>& round);

uint64_t ResidentBytes(pid_t process);

}  // namespace rowhouse

#endif  // TOOLS_BENCH_METER_H_
