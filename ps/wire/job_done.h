#ifndef PS_WIRE_JOB_DONE_H_
#define PS_WIRE_JOB_DONE_H_

#include "ps/base/error.h"

namespace rowhouse {

// A trainer came back to a job whose work is all done and saved.
class JobDoneError : public Error {
 public:
  using Error::Error;
};

}  // namespace rowhouse

#endif  // PS_WIRE_JOB_DONE_H_
