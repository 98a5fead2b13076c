// Between messages and the structures of scheduler_messages.fbs.
#ifndef WORKER_FEDERATED_SCHEDULER_MESSAGES_H_
#define WORKER_FEDERATED_SCHEDULER_MESSAGES_H_

#include <optional>

#include "models/shape.h"
#include "ps/base/settings.h"
#include "ps/wire/packing.h"
#include "ps/wire/transport.h"
#include "worker/federated/scheduler_messages_generated.h"

namespace rowhouse {

using Instruction = scheduling::InstructionT;
using InstructionKind = scheduling::Kind;
using Result = scheduling::ResultT;
using Registration = scheduling::RegistrationT;

Message Encode(const scheduling::StatusT& status);
Message Encode(const scheduling::ReplyT& reply);

// Nothing if the message is malformed or of another protocol.
std::optional<scheduling::StatusT> DecodeStatus(const Message& message);
std::optional<scheduling::ReplyT> DecodeSchedulersReply(const Message& message);

scheduling::Shape ToMessage(const DataShape& shape);
DataShape FromMessage(const scheduling::Shape& shape);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_SCHEDULER_MESSAGES_H_
