#include "ps/wire/endpoint.h"

#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <memory>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool IsHost(std::string_view host, std::string_view punctuation) {
  return !host.empty() && std::all_of(host.begin(), host.end(), [&](unsigned char c) {
    return std::isalnum(c) != 0 || punctuation.find(static_cast<char>(c)) != std::string::npos;
  });
}

}  // namespace

std::string Endpoint::ToString() const {
  return is_ipv6() ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Endpoint ParseEndpoint(std::string_view text) {
  text = Trim(text);
  const size_t colon = std::min(text.rfind(':'), text.size());
  std::string_view host = text.substr(0, colon);
  const std::string_view digits = text.substr(std::min(colon + 1, text.size()));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (host == "*") host = "0.0.0.0";
  uint16_t port = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), port).ptr;
  if (!IsHost(host, bracketed ? ":.%" : ".-_") || port == 0 || end != digits.end()) {
    Fail<InputError>("{} is not an endpoint; write host:port, with a port from 1 to 65535",
                     Quote(text));
  }
  return {std::string(host), port};
}

std::vector<Endpoint> ParseEndpoints(std::string_view text) {
  std::vector<Endpoint> endpoints;
  do {
    const size_t comma = std::min(text.find(','), text.size());
    const Endpoint endpoint = ParseEndpoint(text.substr(0, comma));
    if (std::find(endpoints.begin(), endpoints.end(), endpoint) != endpoints.end()) {
      Fail<InputError>("{} is listed twice; give each server once", endpoint.ToString());
    }
    endpoints.push_back(endpoint);
    text = Trim(text.substr(std::min(comma + 1, text.size())));
  } while (!text.empty());
  return endpoints;
}

std::string JoinEndpoints(const std::vector<Endpoint>& endpoints) {
  std::string list;
  for (const Endpoint& endpoint : endpoints)
    list += (list.empty() ? "" : ",") + endpoint.ToString();
  return list;
}

Endpoint Resolve(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_family = endpoint.is_ipv6() ? AF_INET6 : AF_UNSPEC;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  int status = getaddrinfo(endpoint.host.c_str(), nullptr, &hints, &found);
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
  std::array<char, NI_MAXHOST> address{};
  if (status == 0) {
    const addrinfo* best = found;
    while (best != nullptr && best->ai_family != AF_INET) best = best->ai_next;
    if (best == nullptr) best = found;
    status = getnameinfo(best->ai_addr, best->ai_addrlen, address.data(), address.size(), nullptr,
                         0, NI_NUMERICHOST);
  }
  if (status != 0) {
    Fail<InputError>("cannot find the address of {}: {}; check the host's name",
                     endpoint.ToString(), gai_strerror(status));
  }
  return {address.data(), endpoint.port};
}

std::optional<std::string> ResolverError(const Endpoint& endpoint) {
  try {
    Resolve(endpoint);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

bool NeedsIpv6(const Endpoint& endpoint) {
  std::array<char, NI_MAXHOST> own_name{};
  gethostname(own_name.data(), own_name.size() - 1);
  for (const Endpoint& known : {endpoint, Endpoint{own_name.data()}}) {
    try {
      return Resolve(known).is_ipv6();
    } catch (const InputError&) {
      continue;
    }
  }
  return false;
}

bool IsLoopback(const Endpoint& resolved) {
  return resolved.host.starts_with("127.") || resolved.host == "::1";
}

}  // namespace rowhouse
