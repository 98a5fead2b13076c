#ifndef PS_SERVER_SEQUENCE_H_
#define PS_SERVER_SEQUENCE_H_

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ps/snapshot/checkpoint_command.h"
#include "ps/snapshot/command.h"
#include "ps/wire/codec.h"
#include "ps/wire/limits.h"

namespace rowhouse {

// The result of a request, without the rows that it pulled.
struct Outcome {
  std::optional<Refusal> refusal{};
  std::shared_ptr<const std::vector<std::string>> payloads{};
  std::shared_ptr<const SnapshotList> list{};
  std::shared_ptr<const CheckpointReply> checkpoint{};
};

// The order of one client's requests. Each is carried out once and in turn: a repeat is answered
// from its outcome, and one that overtakes a lost request is dropped, to be sent again.
class Sequence {
 public:
  uint64_t answered() const { return answered_; }
  uint64_t received() const { return answered_ + backlog_.size(); }

  // Queues the request if it is the next, and within the window.
  void Offer(uint64_t number, const Message& request) {
    const bool room = backlog_.size() < kWindowRequests && backlog_bytes_ <= 2 * kWindowBytes;
    if (number != received() + 1 || !room) return;
    backlog_.push_back(request);
    backlog_bytes_ += request.bytes.size();
  }

  // The request whose turn it is, or null.
  const Message* Current() const { return backlog_.empty() ? nullptr : &backlog_.front(); }

  void Finish(Outcome outcome) {
    backlog_bytes_ -= backlog_.front().bytes.size();
    backlog_.pop_front();
    ++answered_;
    outcomes_.push_front(std::move(outcome));
    if (outcomes_.size() > kWindowRequests) outcomes_.pop_back();
  }

  // Counts all requests up to `number` as carried out, as those of a restored client were.
  void SkipTo(uint64_t number, const Outcome& outcome = {}) {
    const uint64_t skipped = std::min<uint64_t>(number - answered_, kWindowRequests);
    outcomes_.insert(outcomes_.begin(), skipped, outcome);
    outcomes_.resize(std::min(outcomes_.size(), kWindowRequests));
    answered_ = number;
    backlog_.clear();
    backlog_bytes_ = 0;
  }

  // Null unless the request was answered so lately that the client may still be waiting.
  const Outcome* OutcomeOf(uint64_t number) const {
    if (number > answered_ || answered_ - number >= outcomes_.size()) return nullptr;
    return &outcomes_[answered_ - number];
  }

 private:
  uint64_t answered_ = 0;
  std::deque<Message> backlog_;
  size_t backlog_bytes_ = 0;
  std::deque<Outcome> outcomes_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SEQUENCE_H_
