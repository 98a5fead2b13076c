// Snapshot commands and lists in messages.
#ifndef PS_WIRE_SNAPSHOT_CODEC_H_
#define PS_WIRE_SNAPSHOT_CODEC_H_

#include "ps/snapshot/command.h"
#include "ps/wire/codec.h"

namespace rowhouse {

Offset<wire::SnapshotCommand> Encode(Builder& builder, const SnapshotCommand& command);
SnapshotCommand Decode(const wire::SnapshotCommand& command);

Offset<wire::SnapshotList> Encode(Builder& builder, const SnapshotList& list);
SnapshotList Decode(const wire::SnapshotList& list);

}  // namespace rowhouse

#endif  // PS_WIRE_SNAPSHOT_CODEC_H_
