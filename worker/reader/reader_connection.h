#ifndef WORKER_READER_READER_CONNECTION_H_
#define WORKER_READER_READER_CONNECTION_H_

#include <functional>
#include <string>

#include "worker/reader/reader_client.h"

namespace rowhouse {

// A ReaderClient, and whatever carries its messages.
class ReaderConnection {
 public:
  virtual ~ReaderConnection() = default;

  // Blocks until the condition holds or throws. It is tried at once, and after each message and
  // tick.
  virtual void Until(const std::function<bool(ReaderClient&)>& condition) = 0;

  // Tells the readers, and gives that a moment to arrive. `failure` is empty if all went well.
  void Leave(const std::string& failure);
};

}  // namespace rowhouse

#endif  // WORKER_READER_READER_CONNECTION_H_
