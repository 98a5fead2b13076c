// What the commands that read a gathered snapshot have in common.
#ifndef TOOLS_CLI_SNAPSHOT_INPUT_H_
#define TOOLS_CLI_SNAPSHOT_INPUT_H_

#include "ps/snapshot/gathered.h"

namespace rowhouse {

// That of --snapshot_dir. Warns of the damaged ones that it passes over.
GatheredSnapshot GatheredSnapshotFromFlags();

// --out, which must be absent or an empty folder, so that nothing is lost by replacing it.
Path NewFolderFromFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_SNAPSHOT_INPUT_H_
