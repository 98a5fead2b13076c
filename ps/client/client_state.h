// What is behind a Client and a Future.
#ifndef PS_CLIENT_CLIENT_STATE_H_
#define PS_CLIENT_CLIENT_STATE_H_

#include <sys/types.h>

#include <exception>
#include <map>
#include <memory>
#include <string>

#include "ps/client/backend.h"
#include "ps/client/pooled_step.h"

namespace rowhouse {

// What a client shares with its futures.
struct Client::Shared {
  Shared(std::unique_ptr<Backend> tables, Precision wire_precision);
  ~Shared();

  // The backend at the start of a wait. Throws in any process but the one that made the client.
  Backend& Waiting();
  // The same, but first throws the error of any call that nobody waited for.
  Backend& Ready();
  // The same, for a call that changes something. `verb` says what it does.
  Backend& ReadyTo(std::string_view verb);

  // The handle's spec, which this keeps alive for calls that outlast the handle. Throws InputError
  // if the handle is another client's.
  const TableSpec& Own(const TableHandle& table) const;
  std::shared_ptr<const TableSpec> Keep(const TableSpec& spec);

  // A name has several if its table was dropped or restored, and came back changed.
  std::multimap<std::string, std::shared_ptr<const TableSpec>, std::less<>> specs;
  std::unique_ptr<Backend> backend;
  const Precision precision;
  const pid_t process;
  StepMemory memory;
  // The error of a future that was destroyed without a wait. The next call throws it.
  std::exception_ptr unheard;
};

struct Future::Impl {
  static Future Start(const std::shared_ptr<Client::Shared>& shared, Exchange exchange,
                      std::unique_ptr<PooledStep> step = nullptr);
  // Returns false if the call is still under way at that time.
  bool WaitUntil(Time until);

  std::shared_ptr<Client::Shared> shared;
  // Each is null once it has been waited for, or if there is none.
  std::unique_ptr<PooledStep> step;
  std::shared_ptr<const Call> call;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_CLIENT_STATE_H_
