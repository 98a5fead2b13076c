// Free loopback ports, without the race between finding one and listening on it.
#ifndef TOOLS_LAUNCH_PORT_H_
#define TOOLS_LAUNCH_PORT_H_

#include <string>

#include "ps/base/descriptor.h"

namespace rowhouse {

// Holds a port with a socket that is bound but never listens. While it lives the kernel gives that
// port to nobody who asks for any free one, yet a server that names it may listen on it, again and
// again, because ZeroMQ sets SO_REUSEADDR as we do.
class ReservedPort {
 public:
  ReservedPort();

  // "127.0.0.1:PORT".
  const std::string& endpoint() const { return endpoint_; }

 private:
  Descriptor socket_;
  std::string endpoint_;
};

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_PORT_H_
