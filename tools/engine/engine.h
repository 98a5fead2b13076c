// An engine starts copies of one command on some machines, and numbers them: mpirun, srun, a
// Kubernetes Indexed Job or Paddle's launcher. It knows nothing of roles.
#ifndef TOOLS_ENGINE_ENGINE_H_
#define TOOLS_ENGINE_ENGINE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ps/base/clock.h"
#include "ps/wire/endpoint.h"

namespace rowhouse {

class Engine {
 public:
  struct Facts {
    // For messages, as in "mpirun".
    std::string_view name;
    // This copy's number, from 0.
    uint32_t rank = 0;
    // The number of copies, and of the first ones that are to be servers, if the engine tells.
    std::optional<uint32_t> size = {};
    std::optional<uint32_t> pservers = {};
    // If not, each copy has an address to itself.
    bool shares_hosts = true;
  };

  struct Addresses {
    std::vector<Endpoint> endpoints = {};
    // To listen on all interfaces, since a machine's own name often means loopback to itself.
    bool bind_all = false;
  };

  explicit Engine(const Facts& facts) : facts_(facts) {}
  virtual ~Engine() = default;

  const Facts& facts() const { return facts_; }

  // A place to listen for each of these ranks, which may repeat. Every copy must ask the same, and
  // gets the same. This copy's ports stay its own while the engine lives.
  virtual Addresses Locate(std::span<const uint32_t> ranks, Duration patience) = 0;

 private:
  Facts facts_;
};

// The one that started this process, or null. Throws InputError if its variables are wrong.
std::unique_ptr<Engine> FindEngine();

}  // namespace rowhouse

#endif  // TOOLS_ENGINE_ENGINE_H_
