#include "ps/client/inspect.h"

#include <algorithm>
#include <functional>
#include <thread>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/wire/liveness.h"
#include "ps/wire/report_codec.h"
#include "ps/wire/zmq_transport.h"

namespace rowhouse {
namespace {

// Sends the request again and again, until `take` returns true for a reply. Its errors, and the
// server's, name the server.
void AskWithoutSession(const Endpoint& server, Duration timeout,
                       const std::optional<ClientKeys>& keys, const Message& request,
                       const std::function<bool(const wire::Reply&)>& take) {
  const std::unique_ptr<Transport> transport = Dial({&server, 1}, keys);
  const Time deadline = SystemClock().Now() + timeout;
  for (Duration left = timeout; left > Duration::zero(); left = deadline - SystemClock().Now()) {
    transport->Send(0, request);
    const auto reply = transport->Receive(std::min<Duration>(left, TickInterval(timeout)));
    ThrowIfInterrupted();
    try {
      if (reply && take(DecodeReply(reply->message))) return;
    } catch (const InputError& error) {
      Fail<InputError>("server {}: {}", server.ToString(), error.what());
    } catch (const Error& error) {
      Fail("server {}: {}", server.ToString(), error.what());
    }
  }
  Fail<TimeoutError>("server {} did not answer within {} s; {}", server.ToString(),
                     ToSeconds(timeout), transport->ExplainSilence(0));
}

}  // namespace

ServerReport InspectServer(const Endpoint& server, Duration timeout,
                           const std::optional<ClientKeys>& keys) {
  ServerReport report;
  Builder builder;
  AskWithoutSession(server, timeout, keys, EncodeRequest(builder, {}, wire::CreateInspect(builder)),
                    [&](const wire::Reply& reply) {
                      if (const wire::Refusal* refusal = reply.body_as_Refusal())
                        throw Error(refusal->text()->str());
                      if (reply.body_as_Report() == nullptr)
                        Fail("malformed reply: it is not a report");
                      report = Decode(*reply.body_as_Report());
                      return true;
                    });
  return report;
}

void PromoteServer(const Endpoint& server, Duration timeout,
                   const std::optional<ClientKeys>& keys) {
  // A follower takes a second to miss a leader that has just been stopped.
  const Time patient_until = SystemClock().Now() + std::chrono::seconds(3);
  Builder builder;
  AskWithoutSession(
      server, timeout, keys, EncodeRequest(builder, {}, wire::CreatePromote(builder)),
      [&](const wire::Reply& reply) {
        const wire::Refusal* refusal = reply.body_as_Refusal();
        if (refusal == nullptr) return true;
        if (refusal->fault() != wire::Fault::Timeout || SystemClock().Now() > patient_until)
          std::rethrow_exception(ToException({refusal->fault(), refusal->text()->str()}));
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return false;
      });
}

}  // namespace rowhouse
