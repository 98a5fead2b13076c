#ifndef PS_WIRE_CHECKPOINT_CODEC_H_
#define PS_WIRE_CHECKPOINT_CODEC_H_

#include "ps/snapshot/checkpoint_command.h"
#include "ps/wire/codec.h"

namespace rowhouse {

Offset<wire::Checkpoint> Encode(Builder& builder, const CheckpointCommand& command);
Offset<wire::Checkpoint> Encode(Builder& builder, const CheckpointReply& reply);

// These throw Error if it is malformed.
CheckpointCommand DecodeCheckpointCommand(const wire::Checkpoint& sent);
CheckpointReply DecodeCheckpointReply(const wire::Checkpoint& sent);

}  // namespace rowhouse

#endif  // PS_WIRE_CHECKPOINT_CODEC_H_
