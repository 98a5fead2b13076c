// The transport's floor for a pull followed by a push: the same bytes cross loopback TCP between
// two processes, on the same kinds of socket as Rowhouse's, and nobody copies or reads them.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <zmq.hpp>

#include "ps/table/spec.h"
#include "tools/bench/meter.h"
#include "tools/bench/peer_main.h"
#include "tools/launch/port.h"

namespace rowhouse {
namespace {

constexpr std::string_view kUsage =
    "zmq_floor sparse|latency DIM BATCH SECONDS, or zmq_floor dense MEGABYTES PIECES SECONDS";
constexpr size_t kAcknowledgementBytes = 8;
constexpr size_t kPiecesInFlight = 4;

// A pull or a push is `pieces` requests. These are the sizes for one.
struct Traffic {
  size_t key_bytes = 0;
  size_t row_bytes = 0;
  size_t pieces = 1;
};

// One end of the connection. It sends each piece from a place of its own, as from a real table.
class End {
 public:
  End(zmq::socket_type type, const Traffic& traffic)
      : traffic_(traffic),
        bytes_(traffic.key_bytes + traffic.pieces * traffic.row_bytes, 1),
        socket_(context_, type) {
    socket_.set(zmq::sockopt::rcvtimeo, 30'000);
    socket_.set(zmq::sockopt::linger, 0);
  }

  zmq::socket_t& socket() { return socket_; }

  void Send(size_t size) {
    char* piece = &bytes_[sent_++ % traffic_.pieces * traffic_.row_bytes];
    const auto keep = [](void* /*bytes*/, void* /*hint*/) {};
    socket_.send(zmq::message_t(piece, size, keep), zmq::send_flags::none);
  }

  zmq::message_t Receive() {
    zmq::message_t message;
    if (!socket_.recv(message)) Fail("the other process is silent");
    return message;
  }

 private:
  Traffic traffic_;
  std::vector<char> bytes_;
  size_t sent_ = 0;
  zmq::context_t context_;
  zmq::socket_t socket_;
};

[[noreturn]] void AnswerForEver(const std::string& address, const Traffic& traffic) noexcept {
  End server(zmq::socket_type::router, traffic);
  server.socket().bind(address);
  while (true) {
    zmq::message_t peer = server.Receive();
    const bool pull = server.Receive().size() == traffic.key_bytes;
    server.socket().send(peer, zmq::send_flags::sndmore);
    server.Send(pull ? traffic.row_bytes : kAcknowledgementBytes);
  }
}

// The server's process, which never outlives this one.
class Server {
 public:
  explicit Server(const Traffic& traffic) : pid_(fork()) {
    if (pid_ < 0) Fail("cannot start the server: {}", LastSystemError());
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    AnswerForEver(address(), traffic);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  pid_t pid() const { return pid_; }
  std::string address() const { return "tcp://" + port_.endpoint(); }

 private:
  ReservedPort port_;
  pid_t pid_;
};

// Adds the time of each pull and push to `waits`, if given.
Usage PullAndPush(const Traffic& traffic, double seconds, std::vector<Duration>* waits = nullptr) {
  const Server server(traffic);
  End client(zmq::socket_type::dealer, traffic);
  client.socket().connect(server.address());
  return Repeat(server.pid(), seconds, [&] {
    for (const size_t size : {traffic.key_bytes, traffic.key_bytes + traffic.row_bytes}) {
      const Time start = SystemClock().Now();
      for (size_t sent = 0, answered = 0; answered < traffic.pieces; ++answered) {
        for (; sent < std::min(answered + kPiecesInFlight, traffic.pieces); ++sent)
          client.Send(size);
        client.Receive();
      }
      if (waits != nullptr) waits->push_back(SystemClock().Now() - start);
    }
  });
}

Figures MeasureDense(size_t megabytes, size_t pieces, double seconds) {
  const Traffic traffic{sizeof(Key), (megabytes << 20) / pieces, pieces};
  const Usage usage = PullAndPush(traffic, seconds);
  const auto bytes = static_cast<double>(traffic.row_bytes * pieces);
  return {{"bytes_per_cpu_second", usage.rounds * bytes / usage.cpu_seconds()}};
}

Figures Measure(const PeerArguments& arguments) {
  const auto& [mode, sizes, seconds] = arguments;
  if (sizes.size() != 2) Fail<InputError>("usage: {}", kUsage);
  if (mode == "dense") return MeasureDense(sizes[0], sizes[1], seconds);
  const uint32_t batch = sizes[1];
  const Traffic traffic{sizeof(Key) * batch, sizeof(float) * sizes[0] * batch};
  if (mode == "sparse") {
    const Usage usage = PullAndPush(traffic, seconds);
    return {{"keys_per_cpu_second", usage.rounds * batch / usage.cpu_seconds()}};
  }
  if (mode != "latency") Fail<InputError>("usage: {}", kUsage);
  std::vector<Duration> waits;
  PullAndPush(traffic, seconds, &waits);
  return LatencyFigures(std::move(waits));
}

}  // namespace
}  // namespace rowhouse

int main(int argc, char** argv) {
  return rowhouse::PeerMain({argv, argv + argc}, rowhouse::kUsage, rowhouse::Measure);
}
