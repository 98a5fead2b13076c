#include "tools/inspect/watch.h"

#include <fmt/format.h>
#include <glog/logging.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <future>
#include <utility>

#include "ps/base/interrupt.h"
#include "tools/inspect/frame.h"

namespace rowhouse {
namespace {

constexpr Duration kFrameInterval = std::chrono::seconds(1);
constexpr std::string_view kClearScreen = "\x1b[H\x1b[J";

// All at once, so that dead servers cost one timeout together. Throws TimeoutError if all are dead.
void LookAtAll(std::span<Probe> probes, std::span<Sighting> sightings) {
  std::vector<std::future<ServerReport>> reports;
  for (Probe& probe : probes)
    reports.push_back(std::async(std::launch::async, &Probe::Ask, &probe));
  size_t silent = 0;
  for (size_t i = 0; i < probes.size(); ++i) {
    sightings[i].before = std::exchange(sightings[i].now, std::nullopt);
    try {
      sightings[i].now = reports[i].get();
    } catch (const TimeoutError&) {
      if (++silent == probes.size()) throw;
    }
  }
}

void SleepUntil(Time end) {
  for (Time now = SystemClock().Now(); now < end; now = SystemClock().Now()) {
    ThrowIfInterrupted();
    poll(nullptr, 0, ToMilliseconds(end - now));
  }
}

}  // namespace

void Watch(std::span<Probe> probes, bool as_json) {
  const bool redraws = !as_json && isatty(STDOUT_FILENO) != 0;
  std::vector<Sighting> sightings;
  for (const Probe& probe : probes) sightings.push_back({probe.server().ToString()});
  bool answered = false;
  try {
    for (;; answered = true) {
      const Time start = SystemClock().Now();
      LookAtAll(probes, sightings);
      const std::string frame =
          fmt::format("{}{}", redraws ? kClearScreen : "", ShowFrame(sightings, as_json));
      // `main` says what is wrong with stdout.
      if (std::fputs(frame.c_str(), stdout) < 0 || std::fflush(stdout) != 0) return;
      SleepUntil(start + kFrameInterval);
    }
  } catch (const Interrupted&) {
    return;  // The usual way to end a watch, so no failure.
  } catch (const TimeoutError&) {
    if (!answered) throw;
    LOG(INFO) << "no server answers any more";
  }
}

}  // namespace rowhouse
