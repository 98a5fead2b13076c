#ifndef PS_SERVER_REQUEST_KINDS_H_
#define PS_SERVER_REQUEST_KINDS_H_

#include "ps/snapshot/checkpoint_command.h"
#include "ps/wire/codec.h"

namespace rowhouse {

inline bool IsCheckpointCommand(const wire::Request& request, CheckpointCommand::Kind kind) {
  const wire::Checkpoint* command = request.body_as_Checkpoint();
  return command != nullptr && command->kind() == static_cast<uint8_t>(kind);
}

// Whether a client that may only read may make it.
inline bool OnlyReads(const wire::Request& request) {
  if (const wire::Exchange* exchange = request.body_as_Exchange())
    return exchange->pushes()->size() == 0 && exchange->rendezvous() == nullptr;
  if (const wire::Declare* declare = request.body_as_Declare())
    return declare->tables()->size() == 0;
  return request.body_as_Hello() != nullptr || request.body_as_Describe() != nullptr ||
         request.body_as_Scan() != nullptr || request.body_as_Search() != nullptr ||
         IsCheckpointCommand(request, CheckpointCommand::Kind::kList);
}

// Whether a durable server must not acknowledge it before it is in the log. Checkpoints have files
// of their own, and deleting one must work on a full disk.
inline bool NeedsLog(const wire::Request& request) {
  return !OnlyReads(request) && request.body_as_Checkpoint() == nullptr;
}

// Whether it wants the payloads of its group.
inline bool Listens(const wire::Request& request) {
  const wire::Exchange* exchange = request.body_as_Exchange();
  return exchange != nullptr && exchange->rendezvous() != nullptr &&
         exchange->rendezvous()->listens();
}

// Whether its answer could not be made again later.
inline bool ReadsState(const wire::Request& request) {
  if (const wire::Exchange* exchange = request.body_as_Exchange())
    return exchange->pulls()->size() > 0;
  return request.body_as_Scan() != nullptr || request.body_as_Search() != nullptr ||
         request.body_as_Describe() != nullptr || request.body_as_Checkpoint() != nullptr;
}

}  // namespace rowhouse

#endif  // PS_SERVER_REQUEST_KINDS_H_
