#include "ps/server/reply.h"

#include "ps/base/error.h"
#include "ps/server/request_kinds.h"
#include "ps/wire/checkpoint_codec.h"
#include "ps/wire/limits.h"
#include "ps/wire/snapshot_codec.h"

namespace rowhouse {
namespace {

Message EncodeAnswer(const wire::Request& request, const Outcome& outcome, ShardTables& tables,
                     bool stopping) {
  constexpr size_t kFrameBytes = 256;
  if (const wire::Scan* scan = request.body_as_Scan()) {
    Builder builder(kFrameBytes + kChunkBytes);
    return EncodeReply(builder, IdOf(request), tables.Scan(*scan, builder));
  }
  const wire::Exchange* exchange = request.body_as_Exchange();
  Builder builder(kFrameBytes + (exchange != nullptr ? tables.CheckPulls(*exchange) : 0));
  if (const wire::Search* search = request.body_as_Search())
    return EncodeReply(builder, IdOf(request), tables.Search(*search, builder));
  if (const wire::Describe* describe = request.body_as_Describe())
    return EncodeReply(builder, IdOf(request), tables.Describe(*describe, builder));
  Offset<flatbuffers::Vector<Offset<wire::Values>>> pulled;
  Offset<flatbuffers::Vector<Offset<flatbuffers::String>>> payloads;
  if (outcome.payloads && !outcome.payloads->empty() && Listens(request)) {
    payloads = builder.CreateVectorOfStrings(*outcome.payloads);
  }
  if (exchange != nullptr) pulled = builder.CreateVector(tables.Pull(*exchange, builder));
  const auto list = outcome.list ? Encode(builder, *outcome.list) : 0;
  const auto checkpoint = outcome.checkpoint ? Encode(builder, *outcome.checkpoint) : 0;
  wire::AnswerBuilder answer(builder);
  answer.add_pulled(pulled);
  answer.add_payloads(payloads);
  answer.add_list(list);
  answer.add_checkpoint(checkpoint);
  answer.add_stopping(stopping);
  return EncodeReply(builder, IdOf(request), answer.Finish());
}

}  // namespace

Message MakeReply(const wire::Request& request, const Outcome& outcome, ShardTables& tables,
                  bool stopping) {
  if (outcome.refusal) return EncodeRefusal(IdOf(request), *outcome.refusal, /*fatal=*/false);
  try {
    return EncodeAnswer(request, outcome, tables, stopping);
  } catch (const Error& error) {
    return EncodeRefusal(IdOf(request), ToRefusal(error), /*fatal=*/false);
  }
}

}  // namespace rowhouse
