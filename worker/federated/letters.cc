#include "worker/federated/letters.h"

namespace rowhouse {
namespace {

template <typename Native>
Message Pack(const Native& native) {
  flatbuffers::FlatBufferBuilder builder;
  const auto root = Native::TableType::Pack(builder, &native);
  builder.Align(alignof(uint64_t));
  builder.Finish(root, letters::StatusIdentifier());
  const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder.Release());
  return {buffer, {buffer->data(), buffer->size()}};
}

template <typename Native>
std::optional<Native> Unpack(const Message& message) {
  using Table = typename Native::TableType;
  constexpr size_t kHeaderBytes = 16;
  const std::span<const uint8_t> bytes = message.bytes;
  if (bytes.size() < kHeaderBytes || !flatbuffers::Verifier(bytes.data(), bytes.size())
                                          .VerifyBuffer<Table>(letters::StatusIdentifier())) {
    return std::nullopt;
  }
  Native native;
  flatbuffers::GetRoot<Table>(bytes.data())->UnPackTo(&native);
  return native;
}

}  // namespace

Message Encode(const letters::StatusT& status) { return Pack(status); }
Message Encode(const letters::ReplyT& reply) { return Pack(reply); }

std::optional<letters::StatusT> DecodeStatus(const Message& message) {
  return Unpack<letters::StatusT>(message);
}

std::optional<letters::ReplyT> DecodeSchedulersReply(const Message& message) {
  return Unpack<letters::ReplyT>(message);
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

std::vector<std::string> ToLetter(const Settings& settings) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : settings) texts.insert(texts.end(), {name, value});
  return texts;
}

Settings FromLetter(const std::vector<std::string>& texts) {
  Settings settings;
  for (size_t i = 0; i + 1 < texts.size(); i += 2) settings.push_back({texts[i], texts[i + 1]});
  return settings;
}

}  // namespace rowhouse
