// Between messages and the structures of pages.fbs.
#ifndef WORKER_READER_PAGES_H_
#define WORKER_READER_PAGES_H_

#include <optional>

#include "ps/base/settings.h"
#include "ps/wire/packing.h"
#include "ps/wire/transport.h"
#include "worker/reader/pages_generated.h"

namespace rowhouse {

// In place of a trainer's number: a scheduler, which only wants the test rows and names.
inline constexpr uint32_t kVisitor = UINT32_MAX;

// A page ends with the row, or the block of test rows, that brings it to this size.
inline constexpr size_t kFullPageBytes = 256 << 10;

Message Encode(const pages::RequestT& request);
Message Encode(const pages::ReplyT& reply);

// Nothing if the message is malformed or of another protocol.
std::optional<pages::RequestT> DecodeReadersRequest(const Message& message);
std::optional<pages::ReplyT> DecodeReadersReply(const Message& message);

}  // namespace rowhouse

#endif  // WORKER_READER_PAGES_H_
