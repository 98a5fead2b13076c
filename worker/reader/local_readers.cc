#include "worker/reader/local_readers.h"

#include <fmt/core.h>

#include <utility>

#include "ps/base/interrupt.h"

namespace rowhouse {

LocalReaders::LocalReaders(ReadingOptions options, uint32_t readers, uint32_t trainers,
                           Stock& stock)
    : options_(std::move(options)), trainers_(trainers), readers_(readers) {
  for (size_t index = 0; index < readers; ++index) Restart(index).Open(stock);
}

Reader& LocalReaders::Restart(size_t index) {
  Outbox& outbox = *this;
  return *(readers_[index] = std::make_unique<Reader>(options_, trainers_, outbox));
}

ReaderLine& LocalReaders::Dial(uint32_t trainer) {
  SubscriptionOptions options{
      .reading = options_, .trainer = trainer, .incarnation = lines_.size() + 1};
  for (size_t index = 0; index < readers_.size(); ++index)
    options.readers.push_back(fmt::format("simulated:{}", index + 1));
  return lines_.emplace_back(*this, lines_.size(), options);
}

void LocalReaders::Carry(Peer line, Envelope request) {
  const size_t index = request.peer;
  request.peer += line * readers_.size();
  for (int copies = tap ? tap(index, false, request.message) : 1; copies > 0; --copies)
    readers_[index]->Handle(request);
}

void LocalReaders::Send(Peer to, const Message& message) {
  Envelope reply{to % readers_.size(), message};
  for (int copies = tap ? tap(reply.peer, true, reply.message) : 1; copies > 0; --copies)
    lines_[to / readers_.size()].Receive(reply);
}

void LocalReaders::Line::Until(const std::function<bool(Subscription&)>& condition) {
  while (!condition(subscription_)) {
    ThrowIfInterrupted();
    std::deque<Envelope>& queue = replies_.empty() ? requests_ : replies_;
    if (queue.empty()) {
      subscription_.Tick();
      continue;
    }
    const Envelope next = std::move(queue.front());
    queue.pop_front();
    &queue == &replies_ ? subscription_.Handle(next) : network_.Carry(own_, next);
  }
}

}  // namespace rowhouse
