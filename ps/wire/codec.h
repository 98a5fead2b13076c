// Between messages and the FlatBuffers of messages.fbs.
#ifndef PS_WIRE_CODEC_H_
#define PS_WIRE_CODEC_H_

#include <exception>
#include <span>

#include "ps/base/settings.h"
#include "ps/wire/messages_generated.h"
#include "ps/wire/transport.h"

namespace rowhouse {

using Builder = flatbuffers::FlatBufferBuilder;
template <typename T>
using Offset = flatbuffers::Offset<T>;

// Who asks. A server admits an incarnation to one job, so the incarnation stands for that too.
struct RequestId {
  uint64_t client = 0;
  uint64_t incarnation = 0;
  uint64_t sequence = 0;
  uint64_t acknowledged = 0;
  uint64_t change = 0;
  bool ends_change = false;
};

// Verified views into the message. They throw Error if it is malformed or of another version.
const wire::Request& DecodeRequest(const Message& message);
const wire::Reply& DecodeReply(const Message& message);

inline RequestId IdOf(const wire::Request& request) {
  return {request.client(), request.incarnation(), request.sequence(), request.acknowledged()};
}

// Finishes the builder, and takes its bytes without copying them.
Message Release(Builder& builder, Offset<void> root);

template <typename Body>
Message EncodeRequest(Builder& builder, const RequestId& id, Offset<Body> body) {
  const auto root = wire::CreateRequest(builder, id.client, id.incarnation, id.sequence,
                                        wire::RequestBodyTraits<Body>::enum_value, body.Union(),
                                        id.acknowledged, id.change, id.ends_change);
  return Release(builder, root.Union());
}

template <typename Body>
Message EncodeReply(Builder& builder, const RequestId& id, Offset<Body> body) {
  const auto root = wire::CreateReply(builder, id.incarnation, id.sequence,
                                      wire::ReplyBodyTraits<Body>::enum_value, body.Union());
  return Release(builder, root.Union());
}

Offset<wire::Settings> Encode(Builder& builder, const Settings& settings);
Settings Decode(const wire::Settings& settings);

// An error as it travels.
struct Refusal {
  wire::Fault fault = wire::Fault::Other;
  std::string text;
};

Refusal ToRefusal(const std::exception& error);
std::exception_ptr ToException(const Refusal& refusal);
// A refusal of a request or, if it is `fatal`, of the whole session.
Message EncodeRefusal(const RequestId& id, const Refusal& refusal, bool fatal);

// Throws Error if the data are misaligned, which the verifier lets pass.
void CheckAligned(const void* data, size_t alignment);

// A vector's elements, checked for alignment; none if it is absent.
template <typename T>
std::span<const T> Elements(const flatbuffers::Vector<T>* vector) {
  if (vector == nullptr || vector->size() == 0) return {};
  CheckAligned(vector->Data(), alignof(T));
  return {vector->data(), vector->size()};
}

}  // namespace rowhouse

#endif  // PS_WIRE_CODEC_H_
