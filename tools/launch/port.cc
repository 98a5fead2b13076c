#include "tools/launch/port.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include "ps/base/fail.h"

namespace rowhouse {

ReservedPort::ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  const int on = 1;
  // Reuse is allowed only after the bind, so that the port picked is one that nobody else holds.
  if (!socket_.valid() || bind(socket_.get(), generic, size) != 0 ||
      setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) != 0 ||
      getsockname(socket_.get(), generic, &size) != 0) {
    Fail("cannot get a free port on 127.0.0.1: {}", LastSystemError());
  }
  endpoint_ = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
}

}  // namespace rowhouse
