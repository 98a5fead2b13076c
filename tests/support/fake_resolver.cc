// For LD_PRELOAD: answers for the names under .test, so that no test asks a real name server.
#include <dlfcn.h>
#include <netdb.h>

#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char* node, const char* service, const addrinfo* hints,
                           addrinfo** found) {
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  const std::string_view name = node != nullptr ? node : "";
  if (!name.ends_with(".test")) return real(node, service, hints, found);
  // As Debian names a machine itself.
  if (name == "own.test") return real("127.0.1.1", service, hints, found);
  const bool takes_ipv6 = hints == nullptr || hints->ai_family != AF_INET;
  if (name == "ipv6-localhost.test" && takes_ipv6) return real("::1", service, hints, found);
  return EAI_NONAME;
}
