#include "worker/reader/reader_connection.h"

#include <utility>

#include "ps/base/error.h"

namespace rowhouse {

void ReaderConnection::Leave(const std::string& failure) {
  bool said = false;
  try {
    Until([&](ReaderClient& readers) {
      if (!std::exchange(said, true)) readers.Leave(failure);
      return readers.has_left();
    });
  } catch (const Error&) {
    // They will notice the silence instead.
  }
}

}  // namespace rowhouse
