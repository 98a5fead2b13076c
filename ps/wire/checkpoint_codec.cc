#include "ps/wire/checkpoint_codec.h"

#include <utility>
#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

Offset<wire::Checkpoint> EncodeFields(Builder& builder, CheckpointCommand::Kind kind,
                                      const CheckpointReply& fields) {
  std::vector<uint64_t> in_turn;
  for (const auto& [client, call] : fields.calls) in_turn.insert(in_turn.end(), {client, call});
  const auto names = builder.CreateVectorOfStrings(fields.names);
  const auto calls = builder.CreateVector(in_turn);
  const auto bytes = builder.CreateString(fields.bytes);
  return wire::CreateCheckpoint(builder, static_cast<uint8_t>(kind), names, fields.identity.id,
                                fields.identity.servers, calls, bytes, fields.lapsed);
}

}  // namespace

Offset<wire::Checkpoint> Encode(Builder& builder, const CheckpointCommand& command) {
  return EncodeFields(builder, command.kind,
                      {{command.name}, command.identity, command.calls, command.bytes});
}

Offset<wire::Checkpoint> Encode(Builder& builder, const CheckpointReply& reply) {
  return EncodeFields(builder, {}, reply);
}

CheckpointReply DecodeCheckpointReply(const wire::Checkpoint& sent) {
  CheckpointReply reply{.identity = {sent.id(), sent.servers()},
                        .bytes = sent.bytes()->str(),
                        .lapsed = sent.lapsed()};
  for (const flatbuffers::String* name : *sent.names()) reply.names.push_back(name->str());
  const std::span<const uint64_t> in_turn = Elements(sent.calls());
  for (size_t i = 0; i + 1 < in_turn.size(); i += 2) reply.calls[in_turn[i]] = in_turn[i + 1];
  return reply;
}

CheckpointCommand DecodeCheckpointCommand(const wire::Checkpoint& sent) {
  const auto kind = static_cast<CheckpointCommand::Kind>(sent.kind());
  if (kind > CheckpointCommand::Kind::kPersist || sent.names()->size() != 1)
    Fail<InputError>("malformed message: no such checkpoint command");
  CheckpointReply fields = DecodeCheckpointReply(sent);
  return {kind, std::move(fields.names[0]), fields.identity, std::move(fields.calls),
          std::move(fields.bytes)};
}

}  // namespace rowhouse
