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

// Whether the server's greeting (ZMTP 3, ZeroMQ's RFC 23) names CURVE; nothing if none comes. We
// send just enough of our greeting to get all of the server's, so it has no cause to hang up.
std::optional<bool> UsesKeys(zmq::context_t& context, const Endpoint& server) {
  constexpr std::string_view kSignatureAndVersion = "\xFF\0\0\0\0\0\0\0\x01\x7F\x03"sv;
  constexpr size_t kMechanismAt = 12;
  constexpr size_t kGreetingBytes = 64;
  constexpr int kPatienceMs = 2000;
  zmq::socket_t stream(context, zmq::socket_type::stream);
  stream.set(zmq::sockopt::ipv6, NeedsIpv6(server));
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

template <typename Kind = InputError>
std::exception_ptr HandshakeError(ServerRole role, const Endpoint& server, std::string_view cause) {
  return std::make_exception_ptr(
      Kind(fmt::format("{} {} {}", role.name, server.ToString(), cause)));
}

}  // namespace

HandshakeWatch::HandshakeWatch(zmq::context_t& context, std::span<zmq::socket_t> sockets,
                               std::span<const Endpoint> servers,
                               const std::optional<ClientKeys>& keys, ServerRole role)
    : context_(context), role_(role), key_folder_(keys ? keys->folder : Path()) {
  constexpr int kEvents = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                          ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                          ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL;
  for (size_t i = 0; i < sockets.size(); ++i) {
    const std::string address = fmt::format("inproc://handshakes.{}", i);
    if (zmq_socket_monitor(sockets[i].handle(), address.c_str(), kEvents) != 0) {
      throw zmq::error_t();
    }
    lines_.push_back({servers[i], keys ? keys->server(i).file : Path(),
                      zmq::socket_t(context, zmq::socket_type::pair)});
    lines_.back().events.connect(address);
  }
  thread_.emplace(context, [this] { AwaitEvents(); });
}

void HandshakeWatch::ThrowIfRefused() const {
  const std::lock_guard lock(mutex_);
  if (refusal_) std::rethrow_exception(refusal_);
}

void HandshakeWatch::AwaitEvents() {
  std::vector<zmq_pollitem_t> polled;
  polled.reserve(lines_.size());
  for (Line& line : lines_) polled.push_back({line.events.handle(), 0, ZMQ_POLLIN, 0});
  zmq::poll(polled);
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (polled[i].revents == 0) continue;
    const std::exception_ptr refusal = FindRefusal(lines_[i]);
    const std::lock_guard lock(mutex_);
    if (!refusal_) refusal_ = refusal;
  }
}

std::exception_ptr HandshakeWatch::FindRefusal(Line& line) {
  const auto [kind, detail] = LastEvent(line.events);
  if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
    return HandshakeError(role_, line.server,
                          fmt::format("does not allow the key in {0}; add its .public file to "
                                      "the {1}'s allowed/ folder, and restart the {1}",
                                      key_folder_.string(), role_.name));
  }
  if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL &&
      detail == ZMQ_PROTOCOL_ERROR_ZMTP_MECHANISM_MISMATCH) {
    return Mismatch(line);
  }
  if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL) return ExplainHangUp(line);
  line.hang_ups = 0;
  return nullptr;
}

std::exception_ptr HandshakeWatch::ExplainHangUp(Line& line) {
  // A restart accounts for two at most: the old server's, and one that was under way.
  constexpr int kDeliberate = 5;
  const std::optional<bool> uses_keys = UsesKeys(context_, line.server);
  if (uses_keys && *uses_keys == key_folder_.empty()) return Mismatch(line);
  line.hang_ups = uses_keys.value_or(false) ? line.hang_ups + 1 : 0;
  if (line.hang_ups < kDeliberate) return nullptr;
  return HandshakeError<WrongServerKey>(
      role_, line.server,
      fmt::format(
          "has another key than {}; check the address, and give both sides keys from the same "
          "`rowhouse keygen` or `rowhouse job`",
          line.key_file.string()));
}

std::exception_ptr HandshakeWatch::Mismatch(const Line& line) const {
  const std::string setting = SpellSettings(role_.key_setting);
  return HandshakeError(
      role_, line.server,
      key_folder_.empty()
          ? "admits only clients with a key; give one with " + setting
          : Spell("uses no keys, but this client does; give $key_dir to both, or to neither"));
}

}  // namespace rowhouse
