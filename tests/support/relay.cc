#include "tests/support/relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Binds or connects a new socket. It is invalid if that fails.
Descriptor Open(const std::string& endpoint, int (*attach)(int, const sockaddr*, socklen_t)) {
  Descriptor socket_fd(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  setsockopt(socket_fd.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(socket_fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(std::stoi(endpoint.substr(endpoint.find(':') + 1)));
  const bool attached =
      attach(socket_fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  return attached ? std::move(socket_fd) : Descriptor();
}

}  // namespace

Relay::Relay(const std::string& from, const std::string& to) : listener_(Open(from, bind)) {
  if (listen(listener_.get(), SOMAXCONN) != 0) Fail("cannot listen on {}", from);
  thread_ = std::jthread([this, to](const std::stop_token& stop) { Run(stop, to); });
}

void Relay::Run(const std::stop_token& stop, const std::string& to) {
  // Connection i has the ends 2i and 2i + 1.
  std::vector<Descriptor> ends;
  std::array<char, 1 << 16> bytes{};
  while (!stop.stop_requested()) {
    std::vector<pollfd> polled(ends.size() + 1, {-1, POLLIN, 0});
    for (size_t i = 2 * silenced_; i < ends.size(); ++i) polled[i].fd = ends[i].get();
    polled.back().fd = listener_.get();
    poll(polled.data(), polled.size(), 20);
    for (size_t i = 2 * silenced_; i < ends.size(); ++i) {
      if (polled[i].revents == 0) continue;
      const ssize_t size = recv(ends[i].get(), bytes.data(), bytes.size(), 0);
      if (size > 0 && send(ends[i ^ 1].get(), bytes.data(), size, MSG_NOSIGNAL) == size) continue;
      ends[i] = Descriptor();
      ends[i ^ 1] = Descriptor();
    }
    if (polled.back().revents == 0) continue;
    Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    Descriptor server = Open(to, connect);
    if (!server.valid()) continue;
    ends.push_back(std::move(client));
    ends.push_back(std::move(server));
    ++accepted_;
  }
}

}  // namespace rowhouse
