#ifndef TOOLS_INSPECT_WATCH_H_
#define TOOLS_INSPECT_WATCH_H_

#include <span>

#include "tools/inspect/probe.h"

namespace rowhouse {

// Prints a frame of the servers every second, over the last one if stdout is a terminal. Returns on
// an interrupt, or once none answers any more. Throws if none answers at all, or one refuses.
void Watch(std::span<Probe> probes, bool as_json);

}  // namespace rowhouse

#endif  // TOOLS_INSPECT_WATCH_H_
