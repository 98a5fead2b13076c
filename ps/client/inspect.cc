#include "ps/client/inspect.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/wire/report_codec.h"
#include "ps/wire/ticks.h"
#include "ps/wire/zmq_transport.h"

namespace rowhouse {
namespace {

ServerReport ReportIn(const wire::Reply& reply) {
  if (const wire::Refusal* refusal = reply.body_as_Refusal()) throw Error(refusal->text()->str());
  const wire::Report* sent = reply.body_as_Report();
  if (sent == nullptr) Fail("malformed reply: it is not a report");
  return Decode(*sent);
}

}  // namespace

ServerReport InspectServer(const Endpoint& server, Duration timeout,
                           const std::optional<ClientKeys>& keys) {
  const std::unique_ptr<Transport> transport = Dial({&server, 1}, keys);
  const Time deadline = SystemClock().Now() + timeout;
  for (Duration left = timeout; left > Duration::zero(); left = deadline - SystemClock().Now()) {
    Builder builder;
    transport->Send(0, EncodeRequest(builder, {}, wire::CreateInspect(builder)));
    const auto reply = transport->Receive(std::min<Duration>(left, TickInterval(timeout)));
    ThrowIfInterrupted();
    try {
      if (reply) return ReportIn(DecodeReply(reply->message));
    } catch (const Error& error) {
      Fail("server {}: {}", server.ToString(), error.what());
    }
  }
  Fail<TimeoutError>("server {} did not answer within {} s; {}", server.ToString(),
                     ToSeconds(timeout), transport->ExplainSilence(0));
}

}  // namespace rowhouse
