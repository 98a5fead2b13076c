#ifndef PS_CLIENT_SESSION_STATE_H_
#define PS_CLIENT_SESSION_STATE_H_

#include <cstdint>

namespace rowhouse {

// How a session stands with its servers, once all have answered.
struct SessionState {
  // They keep snapshots: in a job all of them, and otherwise any.
  bool durable = false;
  uint64_t generation = 0;
  // The job was under way, and this trainer replaced its own earlier process.
  bool rejoined = false;
  // Whether any server had tables when the session began.
  bool found_tables = false;
  // By its own choice, or because its key allows no more.
  bool read_only = false;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_SESSION_STATE_H_
