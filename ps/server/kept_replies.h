#ifndef PS_SERVER_KEPT_REPLIES_H_
#define PS_SERVER_KEPT_REPLIES_H_

#include <cstdint>
#include <map>

#include "ps/wire/limits.h"
#include "ps/wire/transport.h"

namespace rowhouse {

// The replies with rows that one client has not acknowledged, by their requests' numbers. A lost
// one must be sent again as it was: reading the rows anew would show the client's later pushes.
class KeptReplies {
 public:
  void Keep(uint64_t number, const Message& reply) {
    if (replies_.emplace(number, reply).second) bytes_ += reply.bytes.size();
    // Only a client that ignores its window gets this far.
    while (bytes_ > kLongestMessage || replies_.size() > kWindowRequests) DropFirst();
  }

  void Acknowledge(uint64_t number) {
    while (!replies_.empty() && replies_.begin()->first <= number) DropFirst();
  }

  // Rows have been erased, and a snapshot must not keep them by way of the replies so far.
  void BarFromSnapshots() {
    if (!replies_.empty()) last_barred_ = replies_.rbegin()->first;
  }
  bool IsBarred(uint64_t number) const { return number <= last_barred_; }

  const std::map<uint64_t, Message>& all() const { return replies_; }

 private:
  void DropFirst() { bytes_ -= replies_.extract(replies_.begin()).mapped().bytes.size(); }

  std::map<uint64_t, Message> replies_;
  size_t bytes_ = 0;
  uint64_t last_barred_ = 0;
};

}  // namespace rowhouse

#endif  // PS_SERVER_KEPT_REPLIES_H_
