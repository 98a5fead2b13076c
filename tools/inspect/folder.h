#ifndef TOOLS_INSPECT_FOLDER_H_
#define TOOLS_INSPECT_FOLDER_H_

#include "ps/base/disk.h"

namespace rowhouse {

// Describes a model, a model_dir, snapshots or a job on stdout, and verifies every byte of them.
// Throws InputError if the folder is none of these, or is damaged.
void InspectFolder(const Path& folder, bool as_json);

}  // namespace rowhouse

#endif  // TOOLS_INSPECT_FOLDER_H_
