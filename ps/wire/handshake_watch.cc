#include "ps/wire/handshake_watch.h"

#include <cstring>
#include <zmq_addon.hpp>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

using namespace std::string_view_literals;

struct Event {
  uint16_t kind = 0;
  uint32_t detail = 0;
};

// The latest of the events that wait on a monitor's socket.
Event LastEvent(zmq::socket_t& events) {
  Event event;
  for (zmq::multipart_t frames; frames.recv(events, ZMQ_DONTWAIT);) {
    const char* bytes = frames.front().data<char>();
    std::memcpy(&event.kind, bytes, sizeof(event.kind));
    std::memcpy(&event.detail, bytes + sizeof(event.kind), sizeof(event.detail));
  }
  return event;
}

// Whether the server's greeting (ZMTP 3, ZeroMQ's RFC 23) names CURVE; nothing if none comes. It is
// sent only as much of ours as draws all of its own, so it has no cause to hang up.
std::optional<bool> UsesKeys(zmq::context_t& context, const Endpoint& server) {
  constexpr std::string_view kSignatureAndVersion = "\xFF\0\0\0\0\0\0\0\x01\x7F\x03"sv;
  constexpr size_t kMechanismAt = 12;
  constexpr size_t kGreetingBytes = 64;
  constexpr int kPatienceMs = 2000;
  zmq::socket_t stream(context, zmq::socket_type::stream);
  stream.set(zmq::sockopt::ipv6, server.is_ipv6());
  stream.set(zmq::sockopt::linger, 0);
  stream.set(zmq::sockopt::rcvtimeo, kPatienceMs);
  stream.connect("tcp://" + server.ToString());

  // Each message is the connection's name and some bytes; none when it opens or closes.
  zmq::multipart_t frames;
  if (!frames.recv(stream)) return std::nullopt;
  frames[1].rebuild(kSignatureAndVersion.data(), kSignatureAndVersion.size());
  frames.send(stream, ZMQ_DONTWAIT);
  std::string greeting;
  while (greeting.size() < kGreetingBytes) {
    if (!frames.recv(stream) || frames.back().empty()) return std::nullopt;
    greeting += frames.back().to_string_view();
  }
  const std::string_view mechanism = greeting.c_str() + kMechanismAt;
  if (mechanism != "CURVE" && mechanism != "NULL") return std::nullopt;
  return mechanism == "CURVE";
}

}  // namespace

HandshakeWatch::HandshakeWatch(zmq::context_t& context, std::span<zmq::socket_t> sockets,
                               std::span<const Endpoint> servers,
                               const std::optional<ClientKeys>& keys)
    : context_(context), key_folder_(keys ? keys->folder : Path()) {
  constexpr int kEvents = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                          ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                          ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL;
  for (size_t i = 0; i < sockets.size(); ++i) {
    const std::string address = fmt::format("inproc://handshakes.{}", i);
    if (zmq_socket_monitor(sockets[i].handle(), address.c_str(), kEvents) != 0) {
      throw zmq::error_t();
    }
    lines_.push_back({servers[i], zmq::socket_t(context, zmq::socket_type::pair)});
    lines_.back().events.connect(address);
  }
  thread_.emplace(context, [this] { AwaitEvents(); });
}

void HandshakeWatch::ThrowIfRefused() const {
  const std::lock_guard lock(mutex_);
  if (!refusal_.empty()) throw InputError(refusal_);
}

void HandshakeWatch::AwaitEvents() {
  std::vector<zmq_pollitem_t> polled;
  polled.reserve(lines_.size());
  for (Line& line : lines_) polled.push_back({line.events.handle(), 0, ZMQ_POLLIN, 0});
  zmq::poll(polled);
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (polled[i].revents == 0) continue;
    const std::optional<std::string> refusal = FindRefusal(lines_[i]);
    const std::lock_guard lock(mutex_);
    if (refusal && refusal_.empty()) {
      refusal_ = fmt::format("server {} {}", lines_[i].server.ToString(), *refusal);
    }
  }
}

std::optional<std::string> HandshakeWatch::FindRefusal(Line& line) {
  const auto [kind, detail] = LastEvent(line.events);
  if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
    return fmt::format(
        "does not allow the key in {}; add its .public file to the server's allowed/ folder, and "
        "restart the server",
        key_folder_.string());
  }
  if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL &&
      detail == ZMQ_PROTOCOL_ERROR_ZMTP_MECHANISM_MISMATCH) {
    return Mismatch();
  }
  if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL) return ExplainHangUp(line);
  line.hang_ups = 0;
  return std::nullopt;
}

std::optional<std::string> HandshakeWatch::ExplainHangUp(Line& line) {
  // A restart accounts for two at most: the old server's, and one that was under way.
  constexpr int kDeliberate = 5;
  const std::optional<bool> uses_keys = UsesKeys(context_, line.server);
  if (uses_keys && *uses_keys == key_folder_.empty()) return Mismatch();
  line.hang_ups = uses_keys.value_or(false) ? line.hang_ups + 1 : 0;
  if (line.hang_ups < kDeliberate) return std::nullopt;
  return fmt::format(
      "has another key than the server.public in {}; give both sides keys from the same "
      "`rowhouse keygen`",
      key_folder_.string());
}

std::string HandshakeWatch::Mismatch() const {
  if (key_folder_.empty()) return "admits only clients with a key; give one with --key_dir";
  return "uses no keys, but this client does; give --key_dir to both, or to neither";
}

}  // namespace rowhouse
