#ifndef PS_WIRE_ENDPOINT_H_
#define PS_WIRE_ENDPOINT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// Where a server is reached.
struct Endpoint {
  // A name, or an IPv4 or IPv6 address.
  std::string host;
  uint16_t port = 0;

  // "host:port", or "[host]:port" for IPv6.
  std::string ToString() const;
  bool is_ipv6() const { return host.find(':') != std::string::npos; }
  bool operator==(const Endpoint&) const = default;
};

// These throw InputError. Spaces around an endpoint are ignored. A list is separated by commas and
// repeats no endpoint.
Endpoint ParseEndpoint(std::string_view text);
std::vector<Endpoint> ParseEndpoints(std::string_view text);

// As ParseEndpoints takes them.
std::string JoinEndpoints(const std::vector<Endpoint>& endpoints);

// The endpoint with an address for its host. A name stands for its IPv4 address, or else for its
// IPv6 address; throws InputError if it has neither.
Endpoint Resolve(const Endpoint& endpoint);

// What Resolve would throw, if anything.
std::optional<std::string> ResolverError(const Endpoint& endpoint);

// Whether Resolve gives an IPv6 address. A name that is not known yet, as that of a pod which is
// still starting, is taken to be like this machine's.
bool NeedsIpv6(const Endpoint& endpoint);

// Whether only this machine can reach a resolved endpoint.
bool IsLoopback(const Endpoint& resolved);

}  // namespace rowhouse

#endif  // PS_WIRE_ENDPOINT_H_
