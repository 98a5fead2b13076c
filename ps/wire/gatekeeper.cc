#include "ps/wire/gatekeeper.h"

#include <zmq_addon.hpp>

#include "ps/wire/keys.h"

namespace rowhouse {

Gatekeeper::Gatekeeper(zmq::context_t& context, std::set<std::string> allowed)
    : allowed_(std::move(allowed)), socket_(context, zmq::socket_type::router) {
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
  const bool admitted =
      frames.peekstr(kMechanism) == "CURVE" && allowed_.contains(KeyToText(frames.peekstr(kKey)));
  while (frames.size() > kDomain) frames.remove();
  // The status, its text, a user's name and metadata.
  for (const char* field : {admitted ? "200" : "400", "", "", ""}) frames.addstr(field);
  frames.send(socket_);
}

}  // namespace rowhouse
