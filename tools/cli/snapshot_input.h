// What the commands that read a gathered snapshot have in common.
#ifndef TOOLS_CLI_SNAPSHOT_INPUT_H_
#define TOOLS_CLI_SNAPSHOT_INPUT_H_

#include "ps/snapshot/gathered.h"
#include "tools/cli/flags.h"

namespace rowhouse {

// That of --snapshot_dir. Warns of the damaged ones that it passes over.
GatheredSnapshot GatheredSnapshotOf(const CommandFlags& flags);

// --out, which must be absent or an empty folder, so that nothing is lost by replacing it.
Path NewFolderOf(const CommandFlags& flags);

}  // namespace rowhouse

#endif  // TOOLS_CLI_SNAPSHOT_INPUT_H_
