#include "ps/wire/gatekeeper.h"

#include <string_view>
#include <zmq_addon.hpp>

namespace rowhouse {

// ZeroMQ attaches a user's name to every message of the connection.
constexpr const char* kWriter = "writer";
constexpr const char* kReader = "reader";

bool Gatekeeper::IsReadOnly(const zmq::message_t& frame) {
  const char* user = zmq_msg_gets(frame.handle(), "User-Id");
  return user == nullptr || std::string_view(user) != kWriter;
}

Gatekeeper::Gatekeeper(zmq::context_t& context, const ServerKeys& keys)
    : allowed_(keys.allowed),
      read_only_(keys.read_only),
      socket_(context, zmq::socket_type::router) {
  socket_.set(zmq::sockopt::linger, 0);
  socket_.bind("inproc://zeromq.zap.01");
  thread_.emplace(context, [this] { AnswerOne(); });
}

void Gatekeeper::AnswerOne() {
  // The frames of a request. The first four go back as they came.
  enum Frame : uint8_t {
    kRoute,
    kGap,
    kVersion,
    kId,
    kDomain,
    kAddress,
    kPeer,
    kMechanism,
    kKey,
    kFrames
  };
  zmq::multipart_t frames(socket_);
  if (frames.size() != kFrames) return;
  const std::string key = KeyToText(frames.peekstr(kKey));
  const bool only_reads = read_only_.contains(key);
  const bool admitted =
      frames.peekstr(kMechanism) == "CURVE" && (only_reads || allowed_.contains(key));
  while (frames.size() > kDomain) frames.remove();
  // The status, its text, a user's name and metadata.
  for (const char* field : {admitted ? "200" : "400", "", only_reads ? kReader : kWriter, ""})
    frames.addstr(field);
  frames.send(socket_);
}

}  // namespace rowhouse
