// Between messages and the structures of letters.fbs.
#ifndef WORKER_FEDERATED_LETTERS_H_
#define WORKER_FEDERATED_LETTERS_H_

#include <optional>

#include "ps/base/settings.h"
#include "ps/wire/transport.h"
#include "worker/data/shape.h"
#include "worker/federated/letters_generated.h"
#include "worker/site/packing.h"

namespace rowhouse {

using Order = letters::OrderT;
using OrderKind = letters::Kind;
using Answer = letters::AnswerT;
using Enrolment = letters::EnrolmentT;

Message Encode(const letters::StatusT& status);
Message Encode(const letters::ReplyT& reply);

// Nothing if the message is malformed or of another protocol.
std::optional<letters::StatusT> DecodeStatus(const Message& message);
std::optional<letters::ReplyT> DecodeSchedulersReply(const Message& message);

letters::Shape ToLetter(const DataShape& shape);
DataShape FromLetter(const letters::Shape& shape);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_LETTERS_H_
