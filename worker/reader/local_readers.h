#ifndef WORKER_READER_LOCAL_READERS_H_
#define WORKER_READER_LOCAL_READERS_H_

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "worker/reader/remote_rows.h"

namespace rowhouse {

// Real readers in this thread, whose messages go through queues. Time passes only for a trainer
// that waits with no message left.
class LocalReaders final : private Outbox {
 public:
  // All of them serve the one page source, which must outlive them.
  LocalReaders(ReadingOptions options, uint32_t readers, uint32_t trainers, PageSource& source);

  // A new connection, which lasts as long as the readers.
  ReaderConnection& Dial(uint32_t trainer);

  Reader& reader(size_t index) { return *readers_[index]; }
  // Puts another in its place, which has yet to be opened.
  Reader& Restart(size_t index);

  // If set, it sees each message to or from a reader, may replace it, and says how many copies
  // arrive.
  std::function<int(size_t reader, bool is_reply, Message& message)> tap;

 private:
  class Connection final : public ReaderConnection, private Outbox {
   public:
    Connection(LocalReaders& network, Peer own, const ReaderClientOptions& options)
        : network_(network), own_(own), client_(options, *this) {}

    void Until(const std::function<bool(ReaderClient&)>& condition) override;
    void Receive(Envelope reply) { replies_.push_back(std::move(reply)); }

   private:
    void Send(Peer to, const Message& message) override { requests_.push_back({to, message}); }

    LocalReaders& network_;
    const Peer own_;
    std::deque<Envelope> requests_;
    std::deque<Envelope> replies_;
    ReaderClient client_;
  };

  // The peer that a reader sees encodes both ends: connection * readers + reader.
  void Carry(Peer connection, Envelope request);
  void Send(Peer to, const Message& message) override;

  const ReadingOptions options_;
  const uint32_t trainers_;
  std::vector<std::unique_ptr<Reader>> readers_;
  std::deque<Connection> connections_;
};

}  // namespace rowhouse

#endif  // WORKER_READER_LOCAL_READERS_H_
