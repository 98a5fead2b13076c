// A client's part in checkpoints: which commands go to which shards, and in what order.
// ps/server/checkpoint_service.h says how they find one point, and ps/snapshot/checkpoint_folder.h
// why a crash leaves a checkpoint whole or absent.
#ifndef PS_CLIENT_CHECKPOINTS_H_
#define PS_CLIENT_CHECKPOINTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "ps/client/backend.h"

namespace rowhouse {

void TakeCheckpoint(Backend& backend, std::string_view name, std::string_view attachment);
// Returns the attachment.
std::string RestoreCheckpoint(Backend& backend, std::string_view name);
void RemoveCheckpoint(Backend& backend, std::string_view name);
std::vector<std::string> CheckpointNames(Backend& backend);

}  // namespace rowhouse

#endif  // PS_CLIENT_CHECKPOINTS_H_
