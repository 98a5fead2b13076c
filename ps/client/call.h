#ifndef PS_CLIENT_CALL_H_
#define PS_CLIENT_CALL_H_

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "ps/wire/transport.h"

namespace rowhouse {

struct RequestId;
namespace wire {
struct Answer;
}

// Something asked of the servers, as any number of requests to each.
class Call {
 public:
  struct Request {
    Message message;
    size_t reply_bytes = 0;
  };

  // What one of its requests does to the tables.
  enum class Changing : uint8_t { kNothing, kPart, kLastPart };

  virtual ~Call() = default;

  // Once it is done, the call touches nothing that it borrowed.
  bool done() const { return unanswered_ == 0; }
  void ThrowIfFailed() const {
    if (error_) std::rethrow_exception(error_);
  }

  // What each member said at the call's rendezvous; nothing if none said anything.
  const std::vector<std::string>& payloads() const { return payloads_; }

  // Of its requests and replies, without repeats.
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;

  // Its place among the session's calls, from 1. Servers use it to agree on a checkpoint's point.
  uint64_t number = 0;

  // The rest is for the Link, which encodes a request only when the window has room for it.
  virtual size_t Requests(uint32_t /*shard*/) const { return 1; }
  // Whether a server that forgets the call has lost something.
  virtual bool Changes() const { return false; }
  virtual Changing ChangingOf(uint32_t /*shard*/, size_t /*request*/) const {
    return Changing::kNothing;
  }
  virtual Request Encode(uint32_t shard, size_t request, const RequestId& id) const = 0;
  virtual void Deliver(uint32_t /*shard*/, size_t /*request*/, const wire::Answer& /*answer*/) {}

  void Expect(size_t requests) { unanswered_ += requests; }
  void Complete(size_t requests, const std::exception_ptr& error) {
    unanswered_ -= requests;
    if (!error_) error_ = error;
  }

 protected:
  std::vector<std::string> payloads_;

 private:
  size_t unanswered_ = 0;
  std::exception_ptr error_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_CALL_H_
