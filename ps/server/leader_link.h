#ifndef PS_SERVER_LEADER_LINK_H_
#define PS_SERVER_LEADER_LINK_H_

#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "ps/wire/transport.h"

namespace rowhouse {

// A follower's connection to its leader. A thread of its own waits on it, since the server's thread
// waits for clients.
class LeaderLink final : public Outbox {
 public:
  // `wake` is called from that thread when there are messages to take.
  LeaderLink(std::unique_ptr<Transport> transport, std::function<void()> wake);

  // It takes the place of any request that has not yet left.
  void Send(Peer to, const Message& message) override;
  // Throws what the transport has thrown, such as a refusal of the keys.
  std::vector<Message> Take();

 private:
  void Run(const std::stop_token& stop);
  void Exchange(const Message& request, const std::stop_token& stop);
  bool has_request();

  const std::unique_ptr<Transport> transport_;
  const std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable_any sent_;
  std::optional<Message> request_;
  std::vector<Message> received_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_LEADER_LINK_H_
