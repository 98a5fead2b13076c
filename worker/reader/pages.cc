#include "worker/reader/pages.h"

namespace rowhouse {

Message Encode(const pages::RequestT& request) { return Pack(request, pages::RequestIdentifier()); }

Message Encode(const pages::ReplyT& reply) {
  const pages::PageT* page = reply.page.get();
  return Pack(
      reply, pages::RequestIdentifier(),
      page == nullptr ? 0 : page->text.size() + 4 * page->cells.size() + 8 * page->seeds.size());
}

std::optional<pages::RequestT> DecodeReadersRequest(const Message& message) {
  return Unpack<pages::RequestT>(message, pages::RequestIdentifier());
}

std::optional<pages::ReplyT> DecodeReadersReply(const Message& message) {
  return Unpack<pages::ReplyT>(message, pages::RequestIdentifier());
}

}  // namespace rowhouse
