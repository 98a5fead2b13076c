#include "worker/reader/local_readers.h"

#include <fmt/format.h>

#include <utility>

#include "ps/base/interrupt.h"

namespace rowhouse {

LocalReaders::LocalReaders(ReadingOptions options, uint32_t readers, uint32_t trainers,
                           PageSource& source)
    : options_(std::move(options)), trainers_(trainers), readers_(readers) {
  for (size_t index = 0; index < readers; ++index) Restart(index).Open(source);
}

Reader& LocalReaders::Restart(size_t index) {
  Outbox& outbox = *this;
  return *(readers_[index] = std::make_unique<Reader>(options_, trainers_, outbox));
}

ReaderConnection& LocalReaders::Dial(uint32_t trainer) {
  ReaderClientOptions options{
      .reading = options_, .trainer = trainer, .incarnation = connections_.size() + 1};
  for (size_t index = 0; index < readers_.size(); ++index)
    options.readers.push_back(fmt::format("simulated:{}", index + 1));
  return connections_.emplace_back(*this, connections_.size(), options);
}

void LocalReaders::Carry(Peer connection, Envelope request) {
  const size_t index = request.peer;
  request.peer += connection * readers_.size();
  for (int copies = tap ? tap(index, false, request.message) : 1; copies > 0; --copies)
    readers_[index]->Handle(request);
}

void LocalReaders::Send(Peer to, const Message& message) {
  Envelope reply{to % readers_.size(), message};
  for (int copies = tap ? tap(reply.peer, true, reply.message) : 1; copies > 0; --copies)
    connections_[to / readers_.size()].Receive(reply);
}

void LocalReaders::Connection::Until(const std::function<bool(ReaderClient&)>& condition) {
  while (!condition(client_)) {
    ThrowIfInterrupted();
    std::deque<Envelope>& queue = replies_.empty() ? requests_ : replies_;
    if (queue.empty()) {
      client_.Tick();
      continue;
    }
    const Envelope next = std::move(queue.front());
    queue.pop_front();
    &queue == &replies_ ? client_.Handle(next) : network_.Carry(own_, next);
  }
}

}  // namespace rowhouse
