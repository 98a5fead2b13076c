#ifndef WORKER_DRIVER_SOCKET_DRIVER_H_
#define WORKER_DRIVER_SOCKET_DRIVER_H_

#include <mutex>
#include <optional>
#include <thread>

#include "ps/client/connection.h"
#include "ps/wire/pump.h"
#include "worker/driver/driver.h"

namespace rowhouse {

// A driver in a process of its own. Whenever the task does not wait for the machine, another thread
// attends to that, so a slow process is not taken for dead.
class SocketDriver final : public Driver {
 public:
  SocketDriver() = default;
  // Both must outlive the driver.
  SocketDriver(StateMachine& machine, Transport& transport);

  RemoteStore& Open(const SessionOptions& options) override;
  void Close(const std::optional<std::string>& failure) override;
  RemoteStore* store() override { return store_ ? &*store_ : nullptr; }

  // Drives the task to its end, and throws what it failed with.
  void Run(const Task& task);

 private:
  void Attend(const std::stop_token& stop);
  void AwaitMachine();
  void AwaitServers();
  bool Cancelled();

  std::optional<Connection> connection_;
  std::optional<RemoteStore> store_;
  Duration startup_timeout_{};
  Time remark_at_;

  StateMachine* machine_ = nullptr;
  // For the machine, its transport and the next two.
  std::mutex mutex_;
  std::optional<Pump> pump_;
  std::exception_ptr transport_error_;
  std::jthread attendant_;
};

}  // namespace rowhouse

#endif  // WORKER_DRIVER_SOCKET_DRIVER_H_
