// Paddle's launcher numbers servers and trainers apart. Here its trainers follow its servers.
#include <algorithm>

#include "ps/base/fail.h"
#include "tools/engine/engines.h"
#include "tools/engine/environment.h"

namespace rowhouse {
namespace {

constexpr const char* kServers = "PADDLE_PSERVERS_IP_PORT_LIST";
constexpr const char* kTrainers = "PADDLE_TRAINER_ENDPOINTS";

std::vector<Endpoint> EndpointsIn(const std::string& variable) {
  const std::string list = NeededVariable(variable);
  try {
    return ParseEndpoints(list);
  } catch (const InputError& error) {
    Fail<InputError>("{}: {}", variable, error.what());
  }
}

uint32_t OwnServer(const std::vector<Endpoint>& servers) {
  if (servers.size() == 1) return 0;
  const std::string host = NeededVariable("POD_IP");
  const uint32_t port = NumberVariable("PADDLE_PORT");
  auto own = std::ranges::find_if(
      servers, [&](const Endpoint& server) { return server.host == host && server.port == port; });
  // Given loopback servers, the launcher still sets POD_IP to the machine's outer address.
  if (own == servers.end()) {
    own = std::ranges::find_if(servers, [&](const Endpoint& server) {
      return server.port == port && (IsLoopback(server) || server.host == "localhost");
    });
  }
  if (own == servers.end()) {
    Fail<InputError>("POD_IP={} and PADDLE_PORT={} are no entry of {}; spell them as there",
                     Quote(host), port, kServers);
  }
  return own - servers.begin();
}

uint32_t OwnTrainer(uint32_t trainers) {
  const uint32_t id = NumberVariable("PADDLE_TRAINER_ID");
  if (id >= trainers) {
    Fail<InputError>("PADDLE_TRAINER_ID is {}; it must be below PADDLE_TRAINERS_NUM, {}", id,
                     trainers);
  }
  return id;
}

class Paddle : public Engine {
 public:
  using Engine::Engine;

  Addresses Locate(std::span<const uint32_t> ranks, Duration /*patience*/) override {
    // The launcher has one port for each copy. A second is where PaddleFL has its scheduler.
    constexpr uint16_t kSecondPort = 9091;
    const std::vector<Endpoint> servers = EndpointsIn(kServers);
    Addresses found;
    for (const uint32_t rank : ranks) {
      Endpoint endpoint = rank < servers.size() ? servers[rank] : Trainer(rank - servers.size());
      if (std::ranges::count(found.endpoints, endpoint) > 0) endpoint.port = kSecondPort;
      found.endpoints.push_back(endpoint);
    }
    return found;
  }

 private:
  static Endpoint Trainer(size_t id) {
    const std::vector<Endpoint> trainers = EndpointsIn(kTrainers);
    if (id >= trainers.size()) {
      Fail<InputError>("{} has no entry for trainer {}; list them all", kTrainers, id);
    }
    return trainers[id];
  }
};

}  // namespace

std::unique_ptr<Engine> FindPaddle() {
  const std::string role = Variable("TRAINING_ROLE");
  if (role.empty()) return nullptr;
  if (role != "PSERVER" && role != "TRAINER") {
    Fail<InputError>("TRAINING_ROLE is {}; it must be PSERVER or TRAINER", Quote(role));
  }
  const std::vector<Endpoint> servers = EndpointsIn(kServers);
  const auto pservers = static_cast<uint32_t>(servers.size());
  const uint32_t trainers = NumberVariable("PADDLE_TRAINERS_NUM");
  return std::make_unique<Paddle>(Engine::Facts{
      .name = "Paddle's launcher",
      .rank = role == "PSERVER" ? OwnServer(servers) : pservers + OwnTrainer(trainers),
      .size = pservers + trainers,
      .pservers = pservers});
}

}  // namespace rowhouse
