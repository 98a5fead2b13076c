// Kubernetes calls the pods of an Indexed Job NAME-INDEX.SUBDOMAIN, so a pod's own name gives those
// of the others. It does not tell how many there are.
#include <netdb.h>

#include <map>

#include "ps/base/fail.h"
#include "tools/engine/engines.h"
#include "tools/engine/environment.h"

namespace rowhouse {
namespace {

// With the domain, which a pod finds in its /etc/hosts.
std::string FullHostName() {
  std::string name = Variable("HOSTNAME").empty() ? HostName() : Variable("HOSTNAME");
  if (name.find('.') != std::string::npos) return name;
  addrinfo hints{};
  hints.ai_flags = AI_CANONNAME;
  addrinfo* found = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, &hints, &found) != 0) return name;
  name = found->ai_canonname;
  freeaddrinfo(found);
  return name;
}

class IndexedJob : public Engine {
 public:
  using Engine::Engine;

  Addresses Locate(std::span<const uint32_t> ranks, Duration /*patience*/) override {
    constexpr uint16_t kFirstPort = 6000;
    const std::string own = FullHostName();
    const size_t dot = own.find('.');
    const std::string index = fmt::format("-{}", facts().rank);
    if (dot == std::string::npos || !own.substr(0, dot).ends_with(index)) {
      Fail<InputError>(
          "this pod is {}, not NAME{}.SUBDOMAIN, so the others have no known names; make the pods' "
          "subdomain a headless service, or give --endpoints",
          Quote(own), index);
    }
    Addresses found;
    std::map<uint32_t, uint16_t> ports_taken;
    for (const uint32_t rank : ranks) {
      found.endpoints.push_back(
          {fmt::format("{}-{}{}", own.substr(0, dot - index.size()), rank, own.substr(dot)),
           static_cast<uint16_t>(kFirstPort + ports_taken[rank]++)});
    }
    return found;
  }
};

}  // namespace

std::unique_ptr<Engine> FindIndexedJob() {
  if (Variable("JOB_COMPLETION_INDEX").empty()) return nullptr;
  return std::make_unique<IndexedJob>(Engine::Facts{.name = "an Indexed Job",
                                                    .rank = NumberVariable("JOB_COMPLETION_INDEX"),
                                                    .shares_hosts = false});
}

}  // namespace rowhouse
