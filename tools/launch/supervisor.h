// Running several Rowhouse processes as if they were one.
#ifndef TOOLS_LAUNCH_SUPERVISOR_H_
#define TOOLS_LAUNCH_SUPERVISOR_H_

#include <span>

#include "tools/launch/child.h"

namespace rowhouse {

// Starts the children, waits for them all, and returns the CPU seconds that they used. Their logs
// go to our stderr; a line that several of them print is shown once.
//
// When one fails, the rest are ended, and the failure that caused the others is thrown: as an
// InputError if that child found wrong input. No child is left, however this ends.
double Supervise(std::span<const ChildSpec> specs);

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_SUPERVISOR_H_
