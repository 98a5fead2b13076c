#include "worker/reader/pages.h"

namespace rowhouse {
namespace {

template <typename Native>
Message Pack(const Native& native, size_t expected_bytes) {
  constexpr size_t kSpareBytes = 256;
  flatbuffers::FlatBufferBuilder builder(expected_bytes + kSpareBytes);
  const auto root = Native::TableType::Pack(builder, &native);
  builder.TrackMinAlign(alignof(uint64_t));
  builder.Finish(root, pages::RequestIdentifier());
  const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder.Release());
  return {buffer, {buffer->data(), buffer->size()}};
}

template <typename Native>
std::optional<Native> Unpack(const Message& message) {
  using Table = typename Native::TableType;
  constexpr size_t kHeaderBytes = 16;
  if (message.bytes.size() < kHeaderBytes) return std::nullopt;
  flatbuffers::Verifier verifier(message.bytes.data(), message.bytes.size());
  if (!verifier.VerifyBuffer<Table>(pages::RequestIdentifier())) return std::nullopt;
  Native native;
  flatbuffers::GetRoot<Table>(message.bytes.data())->UnPackTo(&native);
  return native;
}

}  // namespace

Message Encode(const pages::RequestT& request) { return Pack(request, 0); }

Message Encode(const pages::ReplyT& reply) {
  const pages::PageT* page = reply.page.get();
  return Pack(reply, page == nullptr
                         ? 0
                         : page->text.size() + 4 * page->cells.size() + 8 * page->seeds.size());
}

std::optional<pages::RequestT> DecodeReadersRequest(const Message& message) {
  return Unpack<pages::RequestT>(message);
}

std::optional<pages::ReplyT> DecodeReadersReply(const Message& message) {
  return Unpack<pages::ReplyT>(message);
}

std::vector<std::string> InTurn(const Settings& settings) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : settings) texts.insert(texts.end(), {name, value});
  return texts;
}

Settings InPairs(const std::vector<std::string>& texts) {
  Settings settings;
  for (size_t i = 0; i + 1 < texts.size(); i += 2) settings.push_back({texts[i], texts[i + 1]});
  return settings;
}

}  // namespace rowhouse
