#include "worker/federated/letters.h"

namespace rowhouse {

Message Encode(const letters::StatusT& status) { return Pack(status, letters::StatusIdentifier()); }
Message Encode(const letters::ReplyT& reply) { return Pack(reply, letters::StatusIdentifier()); }

std::optional<letters::StatusT> DecodeStatus(const Message& message) {
  return Unpack<letters::StatusT>(message, letters::StatusIdentifier());
}

std::optional<letters::ReplyT> DecodeSchedulersReply(const Message& message) {
  return Unpack<letters::ReplyT>(message, letters::StatusIdentifier());
}

letters::Shape ToLetter(const DataShape& shape) {
  const InputShape input = shape.input.value_or(InputShape());
  const uint32_t value = shape.input ? 1 + static_cast<uint32_t>(input.value) : 0;
  return {shape.words, shape.tags, value, input.channels, input.height, input.width, shape.names};
}

DataShape FromLetter(const letters::Shape& shape) {
  DataShape data{.words = shape.words(), .tags = shape.tags(), .names = shape.names()};
  if (shape.value() == 0) return data;
  data.input = {static_cast<InputShape::Value>(shape.value() - 1), shape.channels(), shape.height(),
                shape.width()};
  return data;
}

}  // namespace rowhouse
