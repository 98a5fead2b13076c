// --role=auto under an engine: from this copy's rank to the flags of its process.
#ifndef TOOLS_CLI_RANK_H_
#define TOOLS_CLI_RANK_H_

#include <vector>

#include "ps/base/settings.h"
#include "tools/cli/flags.h"
#include "tools/engine/engine.h"

namespace rowhouse {

// The engine that is to give this process its role. Null if --role is not auto, or it is left to a
// scheduler.
std::unique_ptr<Engine> EngineOf(const CommandFlags& flags);

// For each process of this rank, the flags that place it, as a user would give them. There is one,
// or two where the scheduler runs beside server 0.
std::vector<Settings> PlacesFromEngine(CommandFlags& flags, Engine& engine);

// Runs a child process in each place, with those of the named flags that were given.
void RunInPlaces(const CommandFlags& flags, const std::vector<Settings>& places,
                 const OptionNames& names);

}  // namespace rowhouse

#endif  // TOOLS_CLI_RANK_H_
