// Between bytes and the structures that flatc's object API makes of a schema.
#ifndef PS_WIRE_PACKING_H_
#define PS_WIRE_PACKING_H_

#include <flatbuffers/flatbuffers.h>

#include <optional>
#include <string>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/base/error.h"
#include "ps/base/settings.h"
#include "ps/wire/transport.h"

namespace rowhouse {

template <typename Native>
Message Pack(const Native& native, const char* identifier, size_t expected_bytes = 0) {
  constexpr size_t kSpareBytes = 256;
  flatbuffers::FlatBufferBuilder builder(expected_bytes + kSpareBytes);
  const auto root = Native::TableType::Pack(builder, &native);
  builder.TrackMinAlign(alignof(uint64_t));
  builder.Finish(root, identifier);
  const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder.Release());
  return {buffer, {buffer->data(), buffer->size()}};
}

// Nothing if the message is malformed, or has another identifier.
template <typename Native>
std::optional<Native> Unpack(const Message& message, const char* identifier) {
  using Table = typename Native::TableType;
  constexpr size_t kHeaderBytes = 16;
  if (identifier != nullptr && message.bytes.size() < kHeaderBytes) return std::nullopt;
  if (message.bytes.empty()) return std::nullopt;
  flatbuffers::Verifier verifier(message.bytes.data(), message.bytes.size());
  if (!verifier.VerifyBuffer<Table>(identifier)) return std::nullopt;
  Native native;
  flatbuffers::GetRoot<Table>(message.bytes.data())->UnPackTo(&native);
  return native;
}

// The same, for bytes that a label or a payload holds.
template <typename Native>
std::string PackToString(const Native& native) {
  return std::string(AsBytes(Pack(native, /*identifier=*/nullptr).bytes));
}

// Throws Error if they are malformed.
template <typename Native>
Native UnpackString(const std::string& bytes) {
  // A copy, which is aligned.
  const std::vector<uint8_t> copy(bytes.begin(), bytes.end());
  std::optional<Native> native = Unpack<Native>({nullptr, copy}, /*identifier=*/nullptr);
  if (!native) throw Error("a snapshot's state or a trainer's message is malformed");
  return std::move(*native);
}

// Settings travel as names and values in turn.
inline std::vector<std::string> InTurn(const Settings& settings) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : settings) texts.insert(texts.end(), {name, value});
  return texts;
}

inline Settings InPairs(const std::vector<std::string>& texts) {
  Settings settings;
  for (size_t i = 0; i + 1 < texts.size(); i += 2) settings.push_back({texts[i], texts[i + 1]});
  return settings;
}

}  // namespace rowhouse

#endif  // PS_WIRE_PACKING_H_
