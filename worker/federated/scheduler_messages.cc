#include "worker/federated/scheduler_messages.h"

namespace rowhouse {

Message Encode(const scheduling::StatusT& status) {
  return Pack(status, scheduling::StatusIdentifier());
}
Message Encode(const scheduling::ReplyT& reply) {
  return Pack(reply, scheduling::StatusIdentifier());
}

std::optional<scheduling::StatusT> DecodeStatus(const Message& message) {
  return Unpack<scheduling::StatusT>(message, scheduling::StatusIdentifier());
}

std::optional<scheduling::ReplyT> DecodeSchedulersReply(const Message& message) {
  return Unpack<scheduling::ReplyT>(message, scheduling::StatusIdentifier());
}

scheduling::Shape ToMessage(const DataShape& shape) {
  const InputShape input = shape.input.value_or(InputShape());
  const uint32_t value = shape.input ? 1 + static_cast<uint32_t>(input.value) : 0;
  return {shape.words, shape.tags, value, input.channels, input.height, input.width, shape.names};
}

DataShape FromMessage(const scheduling::Shape& shape) {
  DataShape data{.words = shape.words(), .tags = shape.tags(), .names = shape.names()};
  if (shape.value() == 0) return data;
  data.input = {static_cast<InputShape::Value>(shape.value() - 1), shape.channels(), shape.height(),
                shape.width()};
  return data;
}

}  // namespace rowhouse
